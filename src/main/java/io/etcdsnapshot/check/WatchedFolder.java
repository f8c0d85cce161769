package io.etcdsnapshot.check;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.ClusterCopies;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.journal.read.JournalCatalog;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.ClusterNotes;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One folder of a store, and the clusters in it. It is read apart from all others, so that it can be forgotten once it has its rows.
 *
 * @param path below the store's own folder, which is empty
 */
public record WatchedFolder(String path, Store store, Catalog catalog, Examiner examiner, JournalCatalog journals) {
    /** The files that have a snapshot's name, oldest first. */
    private List<StoredCopy> copies() {
        return catalog.in(store).stream()
                .filter(copy -> copy.name().hasALikelyTime())
                .toList();
    }

    /** Makes most of the requests that {@link #rows} needs, but reads no snapshot, so that many folders can do this at once. */
    void askAhead() {
        List<StoredCopy> copies = copies();
        if (!copies.isEmpty()) {
            StoredCopy.askAbout(ClusterCopies.worthAsking(store, copies));
        }
        copies.reversed().stream().findFirst().ifPresent(last -> {
            var _ = last.verdict();
        });
        if (hasJournal()) {
            var _ = journals.highestRevision();
        }
    }

    private boolean hasJournal() {
        return store.folders().contains(JournalFolder.NAME) || store.id().equals(StoreId.LOCAL);
    }

    List<String> subfolders() {
        return store.folders().stream()
                .filter(Store::mayBeAStore)
                .map(name -> path + name + "/")
                .toList();
    }

    /** None if it has never held snapshots. */
    List<FleetRow> rows(Fleet.Request request, Instant now, Reporter reporter) {
        var rule = new FreshnessRule(examiner, now, request.maxAge(), reporter);
        List<ClusterCopies> clusters = ClusterCopies.allIn(store, copies(), examiner);
        if (clusters.isEmpty()) {
            // A lifecycle rule may have removed the last copies of a cluster that has stopped.
            return store.wasWrittenTo() ? List.of(emptyRow(request, now, reporter)) : List.of();
        }
        return Stream.concat(
                        clusters.stream().map(each -> row(each, clusters, request, rule)), vanished(clusters, rule))
                .filter(row -> request.wanted()
                        .cluster()
                        .map(start -> row.cluster().orElse(ClusterId.NONE).startsWith(start))
                        .orElse(true))
                .toList();
    }

    private List<ClusterNotes.Note> notes() {
        return store.clusterNotes().map(ClusterNotes::all).orElse(List.of());
    }

    private Stream<ClusterNotes.Note> notesOf(ClusterCopies cluster) {
        return notes().stream().filter(note -> note.isOfAny(cluster.cluster().labels()));
    }

    /** The clusters that have a note and no copy, unless their node has gone on to save another. */
    private Stream<FleetRow> vanished(List<ClusterCopies> clusters, FreshnessRule rule) {
        return store.clusterNotes().stream()
                .flatMap(notes -> notes.all().stream()
                        .filter(note -> clusters.stream().flatMap(this::notesOf).noneMatch(note::equals))
                        .filter(note -> !notes.hasSuccessor(note)
                                && clusters.stream().noneMatch(later -> tookOver(later, notes.read(note), note)))
                        .map(note -> FleetRow.vanished(path, notes.read(note), rule.ofNoCopies(store))));
    }

    private boolean tookOver(ClusterCopies later, ClusterNotes.Content content, ClusterNotes.Note earlier) {
        return beganAfter(later, earlier.since().orElse(Instant.EPOCH))
                && nodesOf(later).stream()
                        .anyMatch(node ->
                                content.isOf(node, later.cluster().id().etcd().clientPort()));
    }

    /** Pruning moves the first copy, but not the note. */
    private boolean beganAfter(ClusterCopies cluster, Instant time) {
        return cluster.newestFirst().getLast().created().isAfter(time)
                && notesOf(cluster).allMatch(note -> note.mayBeAfter(time));
    }

    FleetRow emptyRow(Fleet.Request request, Instant now, Reporter reporter) {
        return FleetRow.bare(path, new FreshnessRule(examiner, now, request.maxAge(), reporter).ofNoCopies(store));
    }

    private FleetRow row(ClusterCopies own, List<ClusterCopies> all, Fleet.Request request, FreshnessRule rule) {
        List<StoredCopy> watched =
                catalog.narrow(own.newestFirst().reversed(), request.wanted().filter());
        boolean replaced = all.stream().anyMatch(other -> replaces(other, own, request.maxAge()));
        // Not every cluster of a fleet keeps one.
        Optional<Coverage> journal = hasJournal()
                ? Coverage.of(journals, examiner, own.cluster())
                        .filter(kept ->
                                !kept.periods().isEmpty() || kept.failure().isPresent())
                : Optional.empty();
        return new FleetRow(
                path,
                own.cluster().id().label(),
                nodesAtTheEndsOf(own).stream().sorted().toList(),
                rule.of(store, watched, own::cluster, false),
                watched.reversed().stream().findFirst().map(StoredCopy::verdict),
                replaced,
                Optional.empty(),
                journal,
                journal.filter(kept -> !replaced)
                        .map(kept -> request.lagLimit().breaches(List.of(kept)))
                        .orElse(List.of()));
    }

    /** A reinstall keeps the nodes and their schedule, and one cluster's snapshots end before the other's begin. */
    private boolean replaces(ClusterCopies later, ClusterCopies earlier, Duration maxAge) {
        Instant end = earlier.newestFirst().getFirst().created();
        Stream<StoredCopy> last =
                earlier.newestFirst().stream().takeWhile(copy -> !copy.created().isBefore(end.minus(maxAge)));
        ClusterId before = earlier.cluster().id();
        ClusterId after = later.cluster().id();
        return beganAfter(later, end)
                && nodesOf(later).containsAll(nodesOf(last))
                && !Collections.disjoint(seriesOf(later), seriesOf(earlier))
                && (after.isKubernetes() || !before.isKubernetes())
                && !(after.isKubernetes() && before instanceof ClusterId.Plain)
                && !after.etcd().hasOtherPortsThan(before.etcd())
                && later.cluster().isKnown()
                && later.newestFirst().stream().anyMatch(examiner::isGood);
    }

    private static Set<String> seriesOf(ClusterCopies cluster) {
        return cluster.newestFirst().stream()
                .map(copy -> copy.name()
                        .seriesOn(copy.originIfTold().node())
                        .orElse(copy.name().seriesAndNode()))
                .collect(toSet());
    }

    /** With the one that saved it first, which may have left since. */
    private Set<String> nodesOf(ClusterCopies cluster) {
        Set<String> nodes = new HashSet<>(nodesAtTheEndsOf(cluster));
        notesOf(cluster)
                .forEach(note ->
                        nodes.add(store.clusterNotes().orElseThrow().read(note).node()));
        return nodes;
    }

    private static Set<String> nodesAtTheEndsOf(ClusterCopies cluster) {
        return nodesOf(ClusterCopies.ends(cluster.newestFirst().reversed()).stream());
    }

    private static Set<String> nodesOf(Stream<StoredCopy> copies) {
        return copies.map(copy -> copy.originIfTold().node()).collect(toSet());
    }
}
