package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** What {@code status} was asked to hold the stores to, and the words for it that both of its views use. */
record StatusTerms(
        SnapshotFilter wanted,
        Duration maxAge,
        Optional<Duration> maxLag,
        Optional<Instant> since,
        boolean isScheduled) {
    String named() {
        return wanted.filter().series().map(name -> " named " + name).orElse("");
    }

    String otherSeries() {
        return isScheduled ? "; --name watches another series, or any if it is empty" : "";
    }

    String tooOld(Duration age) {
        return " is stale: " + Text.duration(age) + " old, against a limit of " + Text.duration(maxAge);
    }
}
