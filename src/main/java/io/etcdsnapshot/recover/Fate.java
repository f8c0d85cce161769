package io.etcdsnapshot.recover;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What became of one object, or would in a dry run.
 *
 * @param notes clauses about this object
 * @param advice sentences for the operator, which other objects may share
 * @param fault why it is not as the operator wanted it. One that is lacking has that, and one that is there may.
 */
public record Fate(Subject subject, Result result, List<String> notes, List<String> advice, Optional<String> fault) {
    public enum Result {
        CREATED,
        OVERWRITTEN,
        EXPORTED,
        REVERTED,
        DELETED,
        /** It has been changed again since the window, and is left alone. */
        CONFLICT,
        /** It is there, and was not touched. */
        EXISTS,
        /** It is for the cluster to make again, or not to be made at all. */
        SKIPPED,
        /** It takes a flag or a name that was not given, and the operator should know. */
        LEFT,
        /** It is wanted, but writing it might do harm. */
        HELD,
        FAILED
    }

    static Fate of(Subject subject, Result result, String... notes) {
        return new Fate(subject, result, List.of(notes), List.of(), Optional.empty());
    }

    static Fate failed(Subject subject, Failure cause) {
        return of(subject, Result.FAILED).despite(cause);
    }

    static Fate held(Subject subject, Failure reason) {
        return of(subject, Result.HELD).despite(reason);
    }

    /** Whether it was wanted, and has not been written. */
    public boolean isLacking() {
        return result == Result.HELD || result == Result.FAILED;
    }

    public boolean isWritten() {
        return switch (result) {
            case CREATED, OVERWRITTEN, EXPORTED, REVERTED, DELETED -> true;
            case CONFLICT, EXISTS, SKIPPED, LEFT, HELD, FAILED -> false;
        };
    }

    Fate as(Result other) {
        return new Fate(subject, other, notes, advice, fault);
    }

    Fate noting(List<String> more) {
        return new Fate(
                subject, result, Stream.concat(notes.stream(), more.stream()).toList(), advice, fault);
    }

    Fate advising(List<String> more) {
        return new Fate(
                subject,
                result,
                notes,
                Stream.concat(advice.stream(), more.stream()).toList(),
                fault);
    }

    Fate despite(Failure cause) {
        return new Fate(subject, result, notes, advice, fault.or(() -> Optional.of(cause.sentence())));
    }

    Fate reworded(UnaryOperator<String> wording) {
        return new Fate(subject, result, notes.stream().map(wording).toList(), advice, fault.map(wording));
    }

    /** The notes, and then the fault. */
    public List<String> remarks() {
        return Stream.concat(notes.stream(), fault.stream()).toList();
    }
}
