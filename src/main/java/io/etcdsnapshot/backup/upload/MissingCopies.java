package io.etcdsnapshot.backup.upload;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.prune.RetentionCheck;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Works out what a store lacks and its retention would keep. */
record MissingCopies(Stores stores, NodeIdentity self, OwnCluster own, Clock clock, Reporter reporter) {
    /**
     * One source for each copy that is to be sent, oldest first.
     *
     * @param snapshots the copies of each, the best source first
     * @param named whether the operator asked for these by name, which overrides retention
     */
    List<Copy> in(Destination destination, List<Copy> stored, Collection<List<Copy>> snapshots, boolean named) {
        Store store = destination.store();
        Map<String, List<Copy>> byStem =
                stored.stream().collect(groupingBy(copy -> copy.name().stem()));
        var missing = new LinkedHashMap<Copy, Boolean>();
        for (List<Copy> twins : snapshots) {
            for (Copy copy : sourcesFor(store, twins)) {
                Optional<Copy> there = byStem.getOrDefault(copy.name().stem(), List.of()).stream()
                        .filter(other -> !isServersFile(copy, store)
                                || !other.name().isServersFormat()
                                || other.name().equals(copy.name()))
                        .findFirst();
                if (there.isPresent()) {
                    there.filter(other -> differ(copy, other))
                            .map(BackupEvent.NameTaken::new)
                            .ifPresent(reporter::report);
                } else {
                    firstUsable(copy, twins, named)
                            .ifPresent(usable -> missing.put(
                                    usable.getKey(), usable.getValue().isGood()));
                }
            }
        }
        if (!named) {
            dropSurplus(destination, stored, missing);
        }
        return List.copyOf(missing.keySet());
    }

    /** One copy stands for its snapshot, except that to a server {@code a} and {@code a.zip} are two files. */
    private List<Copy> sourcesFor(Store store, List<Copy> twins) {
        List<Copy> files =
                twins.stream().filter(copy -> isServersFile(copy, store)).toList();
        return files.isEmpty()
                ? twins.stream()
                        .filter(copy -> !copy.store().equals(store.id()))
                        .limit(1)
                        .toList()
                : files;
    }

    private boolean isServersFile(Copy copy, Store to) {
        return copy.store().equals(stores.local().id())
                && copy.name().isServersFormat()
                && stores.formatOf(to).isVerbatim();
    }

    /** The copy, or else a twin in another store, with its verdict. */
    private Optional<Map.Entry<Copy, Verdict>> firstUsable(Copy first, List<Copy> twins, boolean named) {
        for (Copy copy : withStandIns(first, twins)) {
            Verdict verdict = stores.holding(copy).verdict(copy);
            if (named || !(verdict instanceof Verdict.Damaged || isAlias(copy, verdict))) {
                return Optional.of(Map.entry(copy, verdict));
            }
            reporter.report(new BackupEvent.SkippedAsBad(copy, verdict.objection()));
        }
        return Optional.empty();
    }

    /** The copy, and then its twins in the stores that come after. */
    static List<Copy> withStandIns(Copy first, List<Copy> twins) {
        return twins.stream()
                .dropWhile(not(first::equals))
                .filter(copy -> copy.equals(first) || !copy.store().equals(first.store()))
                .toList();
    }

    /** In another store, a link to an older snapshot would be a copy in its own right. */
    private boolean isAlias(Copy copy, Verdict verdict) {
        return !verdict.isGood() && stores.holding(copy).linkTarget(copy).isPresent();
    }

    /** Only plain files and zips are the same bytes wherever they lie. */
    private boolean differ(Copy source, Copy there) {
        boolean sameBytes =
                isServersFile(source, stores.holding(there)) && source.name().equals(there.name());
        Function<Copy, Optional<Fingerprint.Digest>> database = copy -> reporter.attempt(
                        "the summary of " + copy.location(),
                        () -> stores.holding(copy).summary(copy))
                .flatMap(found -> found)
                .map(summary -> summary.fingerprint().database());
        boolean cut = reporter.attempt(
                        "the summary of " + there.location(),
                        () -> stores.holding(there).summary(there))
                .flatMap(found -> found)
                .filter(summary -> summary.isLegible() && !summary.describes(there))
                .isPresent();
        return cut
                || (sameBytes && source.name().suffixes().isEmpty() && there.size() != source.size())
                || database.apply(source)
                        .filter(not(Fingerprint.UNKNOWN.database()::equals))
                        .flatMap(ours -> database.apply(there).map(theirs -> !theirs.equals(ours)))
                        .orElse(sameBytes && there.size() != source.size());
    }

    /** Each series is weighed on its own, as the {@code prune} or the server that looks after it will weigh it. */
    private void dropSurplus(Destination destination, List<Copy> stored, Map<Copy, Boolean> missing) {
        Policy policy = destination.policy().get();
        var byName = new TreeMap<String, Copy>();
        Stream.concat(stored.stream(), missing.keySet().stream())
                .forEach(copy -> byName.put(copy.name().toString(), copy));
        for (String series : seriesOf(missing.keySet(), policy.series())) {
            var listed = new ArrayList<Copy>();
            var coming = new HashMap<Copy, Boolean>();
            for (Copy copy : byName.subMap(series, series + Character.MAX_VALUE).values()) {
                if (missing.containsKey(copy)) {
                    // Retention leaves another cluster's copies alone, so those go in any case.
                    if (own.owns(own.id(), stores.holding(copy).takenBy(copy))
                            || !copy.store().equals(stores.local().id())) {
                        coming.put(copy, missing.get(copy));
                    }
                } else if (copy.store().equals(destination.store().id())) {
                    listed.add(copy);
                }
            }
            var check = new RetentionCheck(stores, destination.store(), policy.forSeries(series), self, own, clock);
            for (Decision decision : check.decide(listed, coming)) {
                if (!decision.keep() && missing.remove(decision.copy()) != null) {
                    reporter.report(new BackupEvent.SkippedAsSurplus(decision));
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
                    .seriesOn(self.name())
                    .or(() -> Optional.of(head.substring(0, Math.max(0, head.lastIndexOf('-')))))
                    .filter(not(String::isEmpty))
                    .map(Series::undated)
                    .ifPresent(series::add);
        }
        return series;
    }
}
