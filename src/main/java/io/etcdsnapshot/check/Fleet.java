package io.etcdsnapshot.check;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.journal.read.LagLimit;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Finds how every cluster in some stores stands, for a machine that belongs to none of them.
 *
 * @param folders opens the folder at a path in a store
 */
public record Fleet(BiFunction<StoreId, String, WatchedFolder> folders, Clock clock, Reporter reporter) {
    /** Folders that are asked side by side, and so are in memory together. */
    private static final int AT_ONCE = 8;

    /**
     * What to look at.
     *
     * @param since from when on the results of checks are wanted in full
     */
    public record Request(
            SnapshotFilter wanted, boolean recursive, Duration maxAge, LagLimit lagLimit, Optional<Instant> since) {}

    /** The worst rows come first. Each store has at least one, unless a cluster was named. */
    public record Survey(List<FleetRow> rows, List<Evidence.Item> checks) {}

    public Survey survey(List<StoreId> stores, Request request) {
        var rows = new ArrayList<FleetRow>();
        var checks = new ArrayList<Evidence.Item>();
        for (StoreId store : stores) {
            Survey found = survey(store, request);
            rows.addAll(found.rows());
            checks.addAll(found.checks());
        }
        rows.sort(FleetRow.WORST_FIRST);
        return new Survey(rows, checks);
    }

    private Survey survey(StoreId store, Request request) {
        var found = new Survey(new ArrayList<>(), new ArrayList<>());
        var waiting = new ArrayDeque<>(List.of(""));
        while (!waiting.isEmpty()) {
            Instant now = clock.instant();
            List<WatchedFolder> some = Stream.generate(waiting::remove)
                    .limit(Math.min(AT_ONCE, waiting.size()))
                    .map(path -> folders.apply(store, path))
                    .toList();
            // Each trouble shows again below, without another request.
            var _ = Task.map(some, AT_ONCE, folder -> Attempt.failureOf(folder::askAhead));
            for (WatchedFolder folder : some) {
                Attempt.failureOf(() -> {
                            List<FleetRow> rows = folder.rows(request, now, reporter);
                            request.since()
                                    .filter(_ -> !rows.isEmpty())
                                    .ifPresent(start -> found.checks()
                                            .addAll(Evidence.since(start, folder.store(), folder.path())));
                            found.rows().addAll(rows);
                        })
                        .ifPresent(why -> found.rows()
                                .add(FleetRow.bare(
                                        folder.path(), Freshness.unreadable(folder.store(), store.blame(why)))));
                waiting.addAll(request.recursive() ? folder.subfolders() : List.of());
            }
        }
        if (found.rows().isEmpty() && request.wanted().cluster().isEmpty()) {
            found.rows().add(folders.apply(store, "").emptyRow(request, clock.instant(), reporter));
        }
        return found;
    }
}
