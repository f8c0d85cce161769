package io.etcdsnapshot.recover;

import io.etcdsnapshot.base.Failure;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What became of one object, or would in a dry run. Each note is a clause.
 *
 * @param fault why it is not as the operator wanted it. One that failed has that, and one that is there may.
 */
public record Fate(Subject subject, Result result, List<String> notes, Optional<String> fault) {
    public enum Result {
        CREATED,
        OVERWRITTEN,
        /** It is there, and was not touched. */
        EXISTS,
        /** It is for the cluster to make again, or not to be made at all. */
        SKIPPED,
        FAILED
    }

    static Fate of(Subject subject, Result result, String... notes) {
        return new Fate(subject, result, List.of(notes), Optional.empty());
    }

    static Fate failed(Subject subject, Failure cause) {
        return of(subject, Result.FAILED).despite(cause);
    }

    Fate as(Result other) {
        return new Fate(subject, other, notes, fault);
    }

    Fate noting(List<String> more) {
        return new Fate(
                subject, result, Stream.concat(notes.stream(), more.stream()).toList(), fault);
    }

    Fate despite(Failure cause) {
        return new Fate(subject, result, notes, fault.or(() -> Optional.of(cause.sentence())));
    }

    Fate reworded(UnaryOperator<String> wording) {
        return new Fate(subject, result, notes.stream().map(wording).toList(), fault.map(wording));
    }

    /** The notes, and then the fault. */
    public List<String> remarks() {
        return Stream.concat(notes.stream(), fault.stream()).toList();
    }
}
