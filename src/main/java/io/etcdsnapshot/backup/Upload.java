package io.etcdsnapshot.backup;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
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
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sends each remote store the snapshots that it lacks, from the disk or from another store. */
public final class Upload {
    private final Stores stores;
    private final List<Destination> destinations;
    private final NodeIdentity self;
    private final OwnCluster own;
    private final Forwarding forwarding;
    private final LockedChange change;
    private final Clock clock;
    private final Reporter reporter;

    /** @param destinations the stores to send to */
    public Upload(
            Stores stores,
            List<Destination> destinations,
            NodeIdentity self,
            OwnCluster own,
            CopyChecker checker,
            LockedChange change,
            Clock clock,
            Reporter reporter) {
        this.stores = stores;
        this.destinations = destinations;
        this.self = self;
        this.own = own;
        this.forwarding = new Forwarding(stores, self, own, checker, clock, reporter);
        this.change = change;
        this.clock = clock;
        this.reporter = reporter;
    }

    /** Sends the named snapshots, or without names all that retention would keep. */
    public Outcome run(List<String> arguments, boolean dryRun) {
        if (destinations.isEmpty()) {
            throw Failure.usage(
                    "upload needs S3, which is off", "add --s3 and its options, or name a store in the config");
        }
        List<SnapshotOperand.Stored> operands = SnapshotOperand.parseStored(arguments, stores);
        return change.run(dryRun, changes -> {
            Map<Store, List<Copy>> held = listAll(changes);
            List<Copy> chosen = operands.isEmpty()
                    ? held.entrySet().stream()
                            .flatMap(each -> ours(each.getKey(), each.getValue(), changes).stream())
                            .toList()
                    : pick(
                            operands,
                            held.values().stream().flatMap(List::stream).toList(),
                            changes);
            // Of each snapshot the local copy comes first, and the encrypted ones last.
            Map<String, List<Copy>> twins = chosen.stream()
                    .sorted(comparing(Copy::created)
                            .thenComparing(copy -> copy.name().isEncrypted())
                            .thenComparing(Copy::store)
                            .thenComparing(Copy::name))
                    .collect(groupingBy(copy -> copy.name().stem(), LinkedHashMap::new, Collectors.toList()));
            for (Destination destination : destinations) {
                List<Copy> stored = held.get(destination.store());
                if (stored != null) {
                    switch (Attempt.of(() -> missing(destination, stored, twins.values(), !operands.isEmpty()))) {
                        case Attempt.Failed<List<Copy>>(var failure) -> changes.failed(destination.store(), failure);
                        case Attempt.Succeeded<List<Copy>>(var missing) ->
                            sendAll(missing, twins, destination.store(), changes);
                    }
                }
            }
        });
    }

    /** Without the stores that cannot be listed. */
    private Map<Store, List<Copy>> listAll(ChangeLog changes) {
        var held = new LinkedHashMap<Store, List<Copy>>(
                Map.of(stores.local(), stores.local().list()));
        for (Store store : stores.remote()) {
            Attempt.failureOf(() -> held.put(store, store.list())).ifPresent(failure -> changes.failed(store, failure));
        }
        return held;
    }

    /** All that lies on this node's disk is its to send. A remote store may be shared with others. */
    private List<Copy> ours(Store store, List<Copy> copies, ChangeLog changes) {
        if (store.equals(stores.local())) {
            return copies;
        } else if (destinations.stream().map(Destination::store).allMatch(store::equals)) {
            return List.of();
        }
        List<Copy> dated =
                copies.stream().filter(copy -> copy.name().time().isPresent()).toList();
        Attempt<List<Origin>> origins = Attempt.of(() -> Task.map(dated, store.parallelism(), store::takenBy));
        origins.failure().ifPresent(failure -> changes.failed(store.id().blame(failure)));
        return origins.value().map(found -> ours(store, dated, found)).orElse(List.of());
    }

    private List<Copy> ours(Store store, List<Copy> copies, List<Origin> origins) {
        String id = own.id(origins);
        // A machine that only looks after the stores has no cluster of its own, and takes the one that there is.
        boolean all = id.isEmpty()
                && origins.stream()
                                .map(Origin::clusterId)
                                .filter(not(String::isEmpty))
                                .distinct()
                                .count()
                        == 1
                && origins.stream().allMatch(origin -> Ownership.mayShareToken(own.us(), origin));
        List<Copy> ours = IntStream.range(0, copies.size())
                .filter(i -> all || own.owns(id, origins.get(i)))
                .mapToObj(copies::get)
                .toList();
        if (ours.size() < copies.size()) {
            reporter.report(new BackupEvent.SkippedAsForeign(store.id(), copies.size() - ours.size()));
        }
        return ours;
    }

    private static List<Copy> pick(List<SnapshotOperand.Stored> operands, List<Copy> copies, ChangeLog changes) {
        operands.stream()
                .filter(operand -> copies.stream().noneMatch(operand::matches))
                .forEach(operand -> changes.failed(operand.notFound()));
        return copies.stream()
                .filter(copy -> operands.stream().anyMatch(operand -> operand.matches(copy)))
                .toList();
    }

    /** @param named whether the operator asked for these by name, which overrides retention */
    private List<Copy> missing(
            Destination destination, List<Copy> stored, Collection<List<Copy>> snapshots, boolean named) {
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
                && stores.termsOf(to).isVerbatim();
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

    private static List<Copy> withStandIns(Copy first, List<Copy> twins) {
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
        return (sameBytes && source.name().suffixes().isEmpty() && there.size() != source.size())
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

    /** Newest first, since that is the one most missed if the store fails again. */
    private void sendAll(List<Copy> missing, Map<String, List<Copy>> twins, Store store, ChangeLog changes) {
        if (missing.isEmpty()) {
            reporter.report(new BackupEvent.NothingToUpload(store.id()));
        }
        // A store whose keys are unusable is one fault, not one for each snapshot.
        Attempt.failureOf(() -> stores.termsOf(store).recipients().ifPresent(Supplier::get))
                .ifPresent(failure -> changes.failed(store, failure));
        for (Copy first : missing.reversed()) {
            for (Copy copy : withStandIns(first, twins.getOrDefault(first.name().stem(), List.of(first)))) {
                if (changes.hasFailed(store) || copy.store().equals(store.id())) {
                    break;
                }
                Optional<Failure> failure = Attempt.failureOf(() -> send(copy, store, changes));
                if (failure.isEmpty()) {
                    break;
                }
                changes.failed(failure.get());
            }
        }
    }

    private void send(Copy copy, Store store, ChangeLog changes) {
        SnapshotName name = forwarding.nameIn(store, copy);
        if (changes.isDryRun()) {
            changes.wouldSave(new Copy(store.id(), name, store.location(name), copy.size(), copy.created()));
        } else {
            forwarding.send(copy, store, changes);
        }
    }
}
