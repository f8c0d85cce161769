package io.etcdsnapshot.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.check.StatusCheck;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.Gauges;
import io.etcdsnapshot.cli.output.JournalReport;
import io.etcdsnapshot.cli.output.StatusReport;
import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.journal.read.LagLimit;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.List;

/** What {@code status} finds of one cluster, store by store, and what it advises. */
record ClusterStatus(Invocation call, StatusTerms terms) {
    StatusFindings look(boolean judgeAll) {
        SnapshotFilter wanted = terms.wanted();
        StatusCheck check = call.wiring().status();
        List<Freshness> stores = check.run(wanted, terms.maxAge(), judgeAll);
        var failures = new ArrayList<Failure>();
        stores.stream()
                .filter(Freshness::stale)
                .forEach(each -> failures.add(each.failure().orElseGet(() -> stale(each))));

        List<Coverage> journal = call.wiring().coverage(wanted);
        failures.addAll(new LagLimit(terms.maxLag()).breaches(journal));
        if (journal.isEmpty() && terms.maxLag().isEmpty()) {
            stores.stream()
                    .filter(each -> each.failure().isEmpty())
                    .forEach(each ->
                            call.wiring().troubleWithJournalIn(each.store()).ifPresent(failures::add));
        }
        return new StatusFindings(
                failures,
                Gauges.ofStatus(stores, terms.maxAge()).and(Gauges.ofJournal(journal)),
                terms.since()
                        .map(time -> check.checksSince(time, wanted.filter().stores()))
                        .orElse(List.of()),
                () -> remark(stores, journal),
                () -> StatusReport.table(call.width(), stores)
                        + (journal.isEmpty() ? "" : JournalReport.text(call.width(), journal)),
                () -> {
                    ObjectNode json = Json.object().set("stores", Json.array(stores, StatusReport::json));
                    return journal.isEmpty() ? json : json.set("journal", Json.array(journal, JournalReport::json));
                });
    }

    private Failure stale(Freshness store) {
        String place = store.location() + (store.store().isBuiltIn() ? "" : " (store " + store.store() + ")");
        if (store.count() == 0) {
            boolean onlyWatches = store.store().equals(StoreId.LOCAL)
                    && call.settings().node().snapshotDir().isDefault()
                    && call.settings().etcd().hasNoAddress();
            return Failure.of(
                    "there is no whole snapshot" + terms.named() + " in " + place,
                    onlyWatches
                            ? "this machine has no etcd, so name the stores to watch with --store"
                            : "check the schedule, and run `etcd-snapshot doctor`" + terms.otherSeries());
        }
        return Failure.of(
                store.age()
                        .map(age -> "the newest good snapshot" + terms.named() + " in " + place + terms.tooOld(age))
                        .orElse("there is no good snapshot of this cluster in " + place),
                "check the schedule, and run `etcd-snapshot list --wide` and `etcd-snapshot doctor`");
    }

    private void remark(List<Freshness> stores, List<Coverage> journal) {
        Console console = call.console();
        StatusReport.lastChecks(stores, call.host().clock().instant()).forEach(console::info);
        // On a node's own disk, another cluster is the one that was there before.
        journal.stream()
                .filter(each -> each.store().equals(StoreId.LOCAL))
                .flatMap(each -> each.otherClusters().stream())
                .forEach(id -> console.info(
                        "The journal also has moments of another cluster. --cluster " + id + " shows those."));
        journal.stream()
                .flatMap(each -> each.suspicion().stream())
                .findFirst()
                .ifPresent(why -> console.warn(
                        "The journal's newest base is suspect, because " + why + ". What follows it is not counted."));
    }
}
