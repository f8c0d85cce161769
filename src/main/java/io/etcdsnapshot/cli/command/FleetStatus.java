package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.check.Fleet;
import io.etcdsnapshot.check.FleetRow;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.cli.output.FleetReport;
import io.etcdsnapshot.cli.output.Gauges;
import io.etcdsnapshot.journal.read.LagLimit;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.stream.Stream;

/** What {@code status} finds of each cluster in each store, and what it advises. */
record FleetStatus(Invocation call, StatusTerms terms) {
    StatusFindings look(List<StoreId> stores, boolean recursive) {
        var request = new Fleet.Request(
                terms.wanted(), recursive, terms.maxAge(), new LagLimit(terms.maxLag()), terms.since());
        Fleet.Survey survey = call.wiring().fleet().survey(stores, request);
        List<FleetRow> rows = survey.rows();
        return new StatusFindings(
                rows.isEmpty()
                        ? List.of(Failure.of(
                                "there is no snapshot of cluster "
                                        + terms.wanted().cluster().orElseThrow(),
                                "leave out --cluster to see all that there are"))
                        : rows.stream().flatMap(this::faultsOf).toList(),
                Gauges.ofFleet(rows, terms.maxAge()),
                survey.checks(),
                () -> {},
                () -> FleetReport.text(call.width(), rows, call.host().clock().instant()),
                () -> Json.object().set("stores", Json.array(rows, FleetReport::json)));
    }

    private Stream<Failure> faultsOf(FleetRow row) {
        Freshness store = row.freshness();
        String whose = row.cluster()
                        .map(id -> "cluster " + id + " of " + Text.some(row.nodes()) + " in ")
                        .orElse("")
                + store.location();
        return switch (row.standing()) {
            case UNREADABLE -> store.failure().stream();
            case STALE ->
                Stream.of(Failure.of(
                        store.age()
                                .map(age -> "the newest good snapshot of " + whose + terms.tooOld(age))
                                .orElse("there is no good snapshot" + terms.named()
                                        + (row.cluster().isPresent() ? " of " : " in ") + whose),
                        cure(row)));
            case BEHIND ->
                row.breaches().stream()
                        .map(breach -> Failure.of(
                                whose + ": " + breach.problem(),
                                "check the journal on its nodes, or if it was stopped for good, remove its files from "
                                        + store.location() + JournalFolder.NAME));
            case OK, REPLACED -> Stream.empty();
        };
    }

    private String cure(FleetRow row) {
        String retired = "if the cluster is retired, "
                + row.lastTrace()
                        .map("remove "::concat)
                        .orElse(
                                row.nodes().isEmpty()
                                        ? "remove the folder with its hidden files"
                                        : "move its snapshots away");
        if (row.nodes().isEmpty()) {
            return "check that this is the right folder, or " + retired;
        }
        return terms.isScheduled()
                        && row.freshness().count() == 0
                        && row.lastTrace().isEmpty()
                ? "it has snapshots in other series" + terms.otherSeries()
                : "run `etcd-snapshot doctor` on its nodes, or " + retired;
    }
}
