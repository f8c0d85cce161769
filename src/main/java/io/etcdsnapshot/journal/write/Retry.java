package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Some work that is tried until it succeeds, with growing pauses, and without filling the log. It is for one thread. */
final class Retry {
    private static final Duration SHORTEST = Duration.ofMillis(200);

    private final String subject;
    private final Duration longest;
    private final Reporter reporter;
    private String told = "";
    private Duration pause = Duration.ZERO;

    Retry(String subject, Duration longest, Reporter reporter) {
        this.subject = subject;
        this.longest = longest;
        this.reporter = reporter;
    }

    /** Returns how long to wait. */
    Duration failed(Failure cause) {
        // Sizes, times and names change from one attempt to the next.
        String gist = cause.sentence().replaceAll("\\S*\\d\\S*", "");
        if (!gist.equals(told)) {
            reporter.warn(subject + " has failed, and will be tried again: " + cause.sentence());
        }
        told = gist;
        return nextPause();
    }

    Duration nextPause() {
        pause = Collections.min(List.of(longest, pause.multipliedBy(2).plus(SHORTEST)));
        return pause;
    }

    void succeeded() {
        if (!told.isEmpty()) {
            reporter.info(subject + " works again.");
        }
        told = "";
        pause = Duration.ZERO;
    }
}
