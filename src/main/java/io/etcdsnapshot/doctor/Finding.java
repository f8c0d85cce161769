package io.etcdsnapshot.doctor;

import io.etcdsnapshot.base.Failure;
import java.util.List;
import java.util.function.Function;

/** The result of one check. Where it is not well, the detail gives the cause and then the cure. */
public record Finding(String check, Status status, String detail) {
    public enum Status {
        OK,
        /** It does not apply here, or what it needs has failed already. */
        SKIP,
        WARN,
        FAIL
    }

    static Finding ok(String check, String detail) {
        return new Finding(check, Status.OK, detail);
    }

    static Finding skip(String check, String why) {
        return new Finding(check, Status.SKIP, why);
    }

    static Finding warn(String check, String detail) {
        return new Finding(check, Status.WARN, detail);
    }

    static Finding fail(String check, String detail) {
        return new Finding(check, Status.FAIL, detail);
    }

    /** Fails if there are faults. */
    static Finding of(String check, List<String> faults, String cure, String whenWell) {
        return faults.isEmpty() ? ok(check, whenWell) : fail(check, String.join(", and ", faults) + "; " + cure);
    }

    /** A check that cannot be carried out has failed, and the others go on. */
    static Finding attempt(String check, Function<String, Finding> body) {
        try {
            return body.apply(check);
        } catch (Failure e) {
            return fail(check, e.sentence());
        }
    }
}
