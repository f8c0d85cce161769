package io.etcdsnapshot.doctor;

import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.journal.write.Bases;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Is the journal keeping up, and can it go on? Nothing is said where none has ever been started. */
public record JournalChecks(JournalDirectory directory, Headroom headroom, Supplier<List<Coverage>> coverage) {
    /** The stores hear of an idle cluster only every five minutes. */
    private static final Duration MOST_LAG = Duration.ofMinutes(10);

    private static final String SEE_THE_LOG = "check `systemctl status etcd-snapshot-journal` and its log";

    List<Finding> run(Optional<Long> databaseSize) {
        if (!directory.exists()) {
            return List.of();
        }
        List<Coverage> stores = coverage.get();
        var findings = new ArrayList<>(stores.stream().map(JournalChecks::lag).toList());
        if (stores.isEmpty()) {
            findings.add(Finding.fail(
                    "journal-local", "the journal in " + directory.path("") + " has never got a base; " + SEE_THE_LOG));
        } else if (stores.size() == 1) {
            findings.add(
                    Finding.warn(
                            "journal-stores",
                            "the journal is only on this node, and would be lost with it; name a store under stores: in the config"));
        }
        findings.add(room(databaseSize.orElse(0L)));
        return findings;
    }

    private static Finding lag(Coverage store) {
        String check = "journal-" + store.store();
        if (store.failure().isPresent()) {
            return Finding.fail(check, store.failure().get().sentence());
        }
        String state = store.lag()
                .map(lag -> "it reaches to " + Text.duration(lag.truncatedTo(ChronoUnit.SECONDS)) + " ago")
                .orElse("nothing of this cluster can be recovered from it");
        return store.isBehind(MOST_LAG)
                ? Finding.fail(
                        check, "the journal in " + store.location() + " is not current: " + state + "; " + SEE_THE_LOG)
                : Finding.ok(
                        check,
                        store.location() + " takes " + Text.bytes(store.size()) + " and has "
                                + Text.count(store.gaps(), "gap") + "; " + state);
    }

    private Finding room(long databaseSize) {
        Path path = directory.path("");
        Headroom needed = Bases.headroomIn(path, headroom, databaseSize);
        String free = Text.bytes(path.toFile().getUsableSpace()) + " is free in " + path;
        String cure = "; free some space, lower journal-keep, or use another disk with journal-dir";
        if (!needed.allows(path, 0)) {
            return Finding.fail(
                    "journal-space", free + ", and the journal pauses below " + Text.bytes(needed.on(path)) + cure);
        }
        // A base is written beside a scratch file of the database's size.
        return needed.allows(path, 2 * databaseSize)
                ? Finding.ok("journal-space", free + ", and the journal pauses below " + Text.bytes(needed.on(path)))
                : Finding.warn("journal-space", free + ", which may not be enough for the next base" + cure);
    }
}
