package io.etcdsnapshot.inspect.recover;

import java.util.List;
import java.util.stream.Stream;

/** What became of one object, or would in a dry run. Each note is a clause. */
public record Fate(Subject subject, Result result, List<String> notes) {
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
        return new Fate(subject, result, List.of(notes));
    }

    Fate noting(List<String> more) {
        return new Fate(
                subject, result, Stream.concat(notes.stream(), more.stream()).toList());
    }
}
