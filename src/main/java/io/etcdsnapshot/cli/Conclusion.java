package io.etcdsnapshot.cli;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import java.util.List;

/** How a command ended. {@link ExitCode#of} turns it into a number. */
sealed interface Conclusion {
    /** Of a command that does something, which may succeed in part. */
    static Conclusion ofWork(List<Failure> failures, boolean partlyDone) {
        if (failures.isEmpty()) {
            return new Done();
        }
        return partlyDone ? new PartlyDone(failures) : new NotDone(failures);
    }

    /** Of a command whose answer is yes or no. */
    static Conclusion ofCheck(List<Failure> faults) {
        return faults.isEmpty() ? new Done() : new FoundFaults(faults);
    }

    record Done() implements Conclusion {}

    record PartlyDone(List<Failure> failures) implements Conclusion {}

    record NotDone(List<Failure> failures) implements Conclusion {
        boolean isAll(Failure.Kind kind) {
            return failures.stream().allMatch(failure -> failure.kind() == kind);
        }
    }

    record FoundFaults(List<Failure> faults) implements Conclusion {}

    record Signalled(Interrupted cause) implements Conclusion {}

    /** A fault of this program's own. */
    record Crashed(Throwable cause) implements Conclusion {}
}
