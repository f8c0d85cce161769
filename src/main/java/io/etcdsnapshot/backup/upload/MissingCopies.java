package io.etcdsnapshot.backup.upload;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.prune.RetentionCheck;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Snapshot;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Works out what a store lacks and its retention would keep. */
record MissingCopies(RetentionCheck retention, Reporter reporter) {
    /**
     * The sources of each copy that is to be sent, oldest first.
     *
     * @param named whether the operator asked for these by name, which overrides retention
     */
    List<Snapshot> in(Destination destination, List<StoredCopy> stored, List<Snapshot> snapshots, boolean named) {
        Store store = destination.store();
        Map<String, List<StoredCopy>> byStem =
                stored.stream().collect(groupingBy(copy -> copy.name().stem()));
        var missing = new LinkedHashMap<Copy, Snapshot>();
        for (Snapshot snapshot : snapshots) {
            List<StoredCopy> twins = snapshot.copies().stream()
                    .filter(copy -> !copy.store().equals(store))
                    .toList();
            for (StoredCopy copy : sourcesFor(store, twins)) {
                Optional<StoredCopy> there = byStem.getOrDefault(snapshot.name(), List.of()).stream()
                        .filter(other -> !isServersFile(copy, store)
                                || !other.name().isServersFormat()
                                || other.name().equals(copy.name()))
                        .findFirst();
                there.filter(other -> differ(copy, other))
                        .ifPresent(other -> reporter.report(new BackupEvent.NameTaken(other.copy())));
                List<StoredCopy> sources = there.isPresent()
                        ? List.of()
                        : withStandIns(copy, twins)
                                .dropWhile(source -> !named && isSkipped(source))
                                .toList();
                if (!sources.isEmpty()) {
                    missing.put(sources.getFirst().copy(), new Snapshot(snapshot.name(), sources));
                }
            }
        }
        if (!named) {
            dropSurplus(destination, stored, missing);
        }
        return List.copyOf(missing.values());
    }

    /** One copy stands for its snapshot, except that to a server {@code a} and {@code a.zip} are two files. */
    private List<StoredCopy> sourcesFor(Store store, List<StoredCopy> twins) {
        List<StoredCopy> files =
                twins.stream().filter(copy -> isServersFile(copy, store)).toList();
        return files.isEmpty() ? twins.stream().limit(1).toList() : files;
    }

    private boolean isServersFile(StoredCopy copy, Store to) {
        Stores stores = retention.catalog().stores();
        return copy.store().equals(stores.local())
                && copy.name().isServersFormat()
                && stores.formatOf(to).isVerbatim();
    }

    /** The copy, and then its twins in the stores that come after. */
    private static Stream<StoredCopy> withStandIns(StoredCopy first, List<StoredCopy> twins) {
        return twins.stream()
                .dropWhile(not(first::equals))
                .filter(copy -> copy.equals(first) || !copy.store().equals(first.store()));
    }

    /** In another store, a link to an older snapshot would be a copy in its own right. */
    private boolean isSkipped(StoredCopy copy) {
        Verdict verdict = copy.verdict();
        boolean skipped = verdict instanceof Verdict.Damaged
                || (!verdict.isGood() && copy.store().linkTarget(copy.copy()).isPresent());
        if (skipped) {
            reporter.report(new BackupEvent.SkippedAsBad(copy.copy(), verdict.objection()));
        }
        return skipped;
    }

    /** Only plain files and zips are the same bytes wherever they lie. */
    private boolean differ(StoredCopy source, StoredCopy there) {
        boolean otherBytes = isServersFile(source, there.store())
                && source.name().equals(there.name())
                && there.copy().size() != source.copy().size();
        return (otherBytes && source.name().suffixes().isEmpty())
                || reporter.attempt(
                                "the summary of " + there,
                                () -> (there.summary().isEmpty()
                                                && there.claimed()
                                                        .filter(Summary::isLegible)
                                                        .isPresent())
                                        || source.holdsSameDatabaseAs(there)
                                                .map(same -> !same)
                                                .orElse(otherBytes))
                        .orElse(otherBytes);
    }

    /** Each series is weighed on its own, as the {@code prune} or the server that looks after it will weigh it. */
    private void dropSurplus(Destination destination, List<StoredCopy> stored, Map<Copy, Snapshot> missing) {
        Policy policy = destination.policy().get();
        var byName = new TreeMap<String, StoredCopy>();
        Stream.concat(stored.stream(), missing.values().stream().map(Snapshot::best))
                .forEach(copy -> byName.put(copy.name().toString(), copy));
        try (var ours = new Lazy<>(retention.own()::lineage)) {
            for (String series : seriesOf(missing.keySet(), policy.series())) {
                Collection<StoredCopy> copies =
                        byName.subMap(series, series + Character.MAX_VALUE).values();
                // Retention leaves another cluster's copies alone, so those go in any case.
                List<Copy> coming = copies.stream()
                        .filter(copy -> missing.containsKey(copy.copy())
                                && (!copy.copy().store().equals(StoreId.LOCAL)
                                        || copy.origin().cluster().label().isEmpty()
                                        || ours.get().ownerOf(copy) == Ownership.OURS))
                        .map(StoredCopy::copy)
                        .toList();
                List<Copy> listed = copies.stream()
                        .filter(copy -> copy.store().equals(destination.store()))
                        .map(StoredCopy::copy)
                        .toList();
                for (Decision decision : retention.decide(policy.forSeries(series), listed, coming)) {
                    if (!decision.keep() && missing.remove(decision.copy()) != null) {
                        reporter.report(new BackupEvent.SkippedAsSurplus(decision));
                    }
                }
            }
        }
    }

    /** If the node in a name is not this one, as after a renaming, its last word is taken for it. */
    private SortedSet<String> seriesOf(Collection<Copy> copies, String configured) {
        var series = new TreeSet<>(Set.of(configured));
        for (Copy copy : copies) {
            String head = copy.name().seriesAndNode();
            copy.name()
                    .seriesOn(retention.node())
                    .or(() -> Optional.of(head.substring(0, Math.max(0, head.lastIndexOf('-')))))
                    .filter(not(String::isEmpty))
                    .map(Series::undated)
                    .ifPresent(series::add);
        }
        return series;
    }
}
