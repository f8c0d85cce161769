package io.etcdsnapshot.testbed;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.function.Predicate;

/** For tests with a journal that runs. */
public final class Journals {
    /** Returns once it has all that has been written so far. */
    public static void awaitCatchUp(Tool tool, EtcdServer etcd) {
        long revision = etcd.revision();
        Instant now = Instant.now();
        // A base is dated to the next whole second, and a window cannot begin before that.
        Predicate<JsonNode> hasCaughtUp = span -> span.path("toRevision").asLong() >= revision
                && Instant.parse(span.path("to").asText()).isAfter(now)
                && Instant.parse(span.path("from").asText()).isBefore(Instant.now());
        Programs.await(
                "the journal",
                () -> tool.inProcess()
                        .run("status", "-o=json")
                        .json()
                        .at("/journal/0/spans")
                        .valueStream()
                        .anyMatch(hasCaughtUp));
    }

    private Journals() {}
}
