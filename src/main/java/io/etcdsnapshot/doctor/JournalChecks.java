package io.etcdsnapshot.doctor;

import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.journal.read.LagLimit;
import io.etcdsnapshot.journal.write.DiskReserve;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.text.Text;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Is the journal keeping up, and can it go on? Nothing is said where none has ever been started. */
public record JournalChecks(
        JournalDirectory directory, DiskReserve reserve, Stores stores, Supplier<List<Coverage>> coverage) {

    private static final String SEE_THE_LOG = "check `systemctl status etcd-snapshot-journal` and its log";

    List<Finding> run(Optional<Long> databaseSize) {
        if (!directory.exists()) {
            return List.of();
        }
        List<Coverage> held = coverage.get();
        var findings = new ArrayList<>(held.stream().map(this::lag).toList());
        held.stream().filter(this::isAppendOnly).map(JournalChecks::expiry).forEach(findings::add);
        if (held.size() == 1) {
            findings.add(
                    Finding.warn(
                            "journal-stores",
                            "the journal is only on this node, and would be lost with it; name a store under stores: in the config"));
        }
        findings.add(room(databaseSize.orElse(0L)));
        return findings;
    }

    private Finding lag(Coverage store) {
        String check = "journal-" + store.store();
        if (store.failure().isPresent()) {
            return Finding.fail(check, store.failure().get().sentence());
        }
        String state = store.lag()
                .map(lag -> "it reaches to " + Text.duration(lag.truncatedTo(ChronoUnit.SECONDS)) + " ago")
                .orElse("nothing of this cluster can be recovered from it");
        return store.isBehind(LagLimit.USUAL)
                ? Finding.fail(
                        check,
                        "the journal in " + store.location() + " is not current: " + state + "; " + SEE_THE_LOG
                                + ", or move " + directory.path("") + " away if you have stopped it for good")
                : Finding.ok(
                        check,
                        store.location() + " takes " + Text.bytes(store.size()) + " and has "
                                + Text.count(store.gaps(), "gap") + "; " + state);
    }

    private boolean isAppendOnly(Coverage held) {
        return stores.find(held.store())
                .filter(store -> stores.formatOf(store).appendOnly())
                .isPresent();
    }

    /** The keys of such a store have, as a rule, no right to read its lifecycle rules. */
    private static Finding expiry(Coverage store) {
        String check = "journal-" + store.store() + "-expiry";
        String rule =
                "a lifecycle rule for " + store.location() + " that waits at least two days longer than journal-keep";
        return store.hasFirstChain()
                ? Finding.warn(
                        check,
                        "the journal removes nothing from an append-only store, and nothing else has yet; make sure that there is "
                                + rule)
                : Finding.ok(check, "it no longer has the journal's first chain; it stays small only with " + rule);
    }

    private Finding room(long databaseSize) {
        long needed = reserve.full(databaseSize, databaseSize);
        if (reserve.free() < needed) {
            return Finding.fail(
                    "journal-space",
                    "the journal drops its chains and then pauses, because " + reserve.shortage(databaseSize) + "; "
                            + reserve.cure());
        }
        String state = Text.bytes(reserve.free()) + " is free in " + directory.path("") + ", and the journal leaves "
                + Text.bytes(needed);
        return reserve.free() < needed + databaseSize
                ? Finding.warn(
                        "journal-space", state + ", so it may have to drop chains before their time; " + reserve.cure())
                : Finding.ok("journal-space", state);
    }
}
