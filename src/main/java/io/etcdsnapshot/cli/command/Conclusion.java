package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import java.util.List;

/** How a command ended. {@link ExitCode#of} turns it into a number. */
public sealed interface Conclusion {
    static Conclusion of(List<Failure> failures, boolean partlyDone) {
        if (failures.isEmpty()) {
            return new Done();
        }
        return partlyDone ? new PartlyDone(failures) : new Failed(failures);
    }

    /** Of a command whose answer is yes or no. */
    static Conclusion ofCheck(List<Failure> faults) {
        return of(faults, false);
    }

    record Done() implements Conclusion {}

    record PartlyDone(List<Failure> failures) implements Conclusion {}

    /** It ran to its end, and did not succeed. */
    record Failed(List<Failure> failures) implements Conclusion {}

    /** A comparison that was asked to tell by its exit code has found differences. */
    record Differs() implements Conclusion {}

    /** Such a comparison has failed, which must not look like either answer. */
    record Undecided(List<Failure> failures) implements Conclusion {}

    /** It has run another program, whose exit code is to be ours. */
    record Relayed(int code) implements Conclusion {}

    /** It has changed something, and its last line is the command that takes that back. */
    record Undoable(Conclusion conclusion, String command) implements Conclusion {}

    /** A failure ended it before it had a result. */
    record Stopped(Failure failure) implements Conclusion {}

    record Signalled(Interrupted cause) implements Conclusion {}

    /** A fault of this program's own. */
    record Crashed(Throwable cause) implements Conclusion {}
}
