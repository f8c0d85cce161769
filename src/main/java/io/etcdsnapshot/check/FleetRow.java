package io.etcdsnapshot.check;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.ClusterNotes;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One cluster in one folder of a store.
 *
 * @param folder below the store's own, which is empty
 * @param cluster its label, unless there are no copies, or they do not tell
 * @param verdict on its very last copy, which may be later than the newest good one
 * @param replaced whether its nodes have since been reinstalled, and now save another cluster here
 * @param lastTrace the location of its note, if that is all that is left of it
 * @param journal absent if the cluster has none here
 * @param breaches of the limit on the journal's lag
 */
public record FleetRow(
        String folder,
        Optional<String> cluster,
        List<String> nodes,
        Freshness freshness,
        Optional<Verdict> verdict,
        boolean replaced,
        Optional<String> lastTrace,
        Optional<Coverage> journal,
        List<Failure> breaches) {

    /** The worst first. */
    public enum Standing {
        UNREADABLE,
        STALE,
        /** Its snapshots are fresh, but its journal is not. */
        BEHIND,
        OK,
        REPLACED
    }

    static final Comparator<FleetRow> WORST_FIRST = comparing(FleetRow::standing)
            .thenComparing(row -> row.verdict().map(Verdict::isGood).orElse(false))
            .thenComparing(
                    row -> !row.freshness().checks().map(LastChecks::hasFailed).orElse(false))
            .thenComparing(row -> row.freshness().newest().map(Copy::created).orElse(Instant.MIN))
            .thenComparing(row -> row.freshness().store())
            .thenComparing(FleetRow::folder);

    /** Of a folder in which no cluster can be seen. */
    public static FleetRow bare(String folder, Freshness freshness) {
        return new FleetRow(
                folder,
                Optional.empty(),
                List.of(),
                freshness,
                Optional.empty(),
                false,
                Optional.empty(),
                Optional.empty(),
                List.of());
    }

    static FleetRow vanished(String folder, ClusterNotes.Content note, Freshness nothing) {
        return new FleetRow(
                folder,
                Optional.of(note.cluster()).filter(not(String::isEmpty)),
                Stream.of(note.node()).filter(not(String::isEmpty)).toList(),
                nothing,
                Optional.empty(),
                false,
                Optional.of(note.location()),
                Optional.empty(),
                List.of());
    }

    public Standing standing() {
        if (freshness.failure().isPresent()) {
            return Standing.UNREADABLE;
        } else if (replaced) {
            return Standing.REPLACED;
        }
        return freshness.stale() ? Standing.STALE : breaches.isEmpty() ? Standing.OK : Standing.BEHIND;
    }

    public Optional<Duration> lag() {
        return journal.flatMap(Coverage::lag);
    }
}
