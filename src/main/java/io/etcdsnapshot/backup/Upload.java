package io.etcdsnapshot.backup;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.GrowingFile;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
import io.etcdsnapshot.store.local.LocalStore;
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
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Sends the local snapshots that other stores lack. */
public final class Upload {
    private final Stores stores;
    private final List<Destination> destinations;
    private final NodeIdentity self;
    private final OwnCluster own;
    private final CopyChecker checker;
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
        this.checker = checker;
        this.change = change;
        this.clock = clock;
        this.reporter = reporter;
    }

    /** Sends the named snapshots, or without names all that retention would keep. */
    public Outcome run(List<String> arguments, boolean dryRun) {
        if (destinations.isEmpty()) {
            throw Failure.usage("upload needs S3, which is off", "add --s3 and its options");
        }
        List<SnapshotOperand.Stored> operands = SnapshotOperand.parseStored(arguments, stores);
        return change.run(dryRun, changes -> {
            List<Copy> local = stores.local().list();
            List<Copy> chosen = operands.isEmpty() ? local : pick(operands, local, changes);
            for (Destination destination : destinations) {
                switch (Attempt.of(() -> missing(destination, chosen, !operands.isEmpty()))) {
                    case Attempt.Failed<List<Copy>>(var failure) -> changes.failed(destination.store(), failure);
                    case Attempt.Succeeded<List<Copy>>(var missing) -> sendAll(missing, destination.store(), changes);
                }
            }
        });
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
    private List<Copy> missing(Destination destination, List<Copy> chosen, boolean named) {
        List<Copy> stored = destination.store().list();
        Map<SnapshotName, Copy> byName = stored.stream().collect(toMap(Copy::name, copy -> copy));
        var missing = new LinkedHashMap<Copy, Boolean>();
        for (Copy copy : chosen) {
            Copy there = byName.get(copy.name());
            if (there != null) {
                if (differ(copy, destination.store(), there)) {
                    reporter.report(new BackupEvent.NameTaken(there));
                }
                continue;
            }
            Verdict verdict = stores.local().verdict(copy);
            if (named || !(verdict instanceof Verdict.Damaged || isAlias(copy, verdict))) {
                missing.put(copy, verdict.isGood());
            } else {
                reporter.report(new BackupEvent.SkippedAsBad(copy, verdict.objection()));
            }
        }
        if (!named) {
            dropSurplus(destination, stored, missing);
        }
        return List.copyOf(missing.keySet());
    }

    /** In another store, a link to an older snapshot would be a copy in its own right. */
    private boolean isAlias(Copy copy, Verdict verdict) {
        return !verdict.isGood() && stores.local().linkTarget(copy).isPresent();
    }

    private boolean differ(Copy local, Store store, Copy there) {
        return there.size() != local.size()
                || stores.local()
                        .summary(local)
                        .filter(Summary::isLegible)
                        .flatMap(ours -> reporter.attempt(
                                        "the summary of " + there.location(), () -> store.summary(there))
                                .flatMap(found -> found)
                                .map(theirs -> !theirs.fingerprint().equals(ours.fingerprint())))
                        .orElse(false);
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
                    if (own.owns(own.id(), stores.local().takenBy(copy))) {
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
    private void sendAll(List<Copy> missing, Store store, ChangeLog changes) {
        if (missing.isEmpty()) {
            reporter.report(new BackupEvent.NothingToUpload());
        }
        for (Copy copy : missing.reversed()) {
            if (changes.isDryRun()) {
                changes.wouldSave(
                        new Copy(store.id(), copy.name(), store.location(copy.name()), copy.size(), copy.created()));
            } else if (!changes.hasFailed(store)) {
                Attempt.failureOf(() -> send(copy, store, changes)).ifPresent(changes::failed);
            }
        }
    }

    /** A suspect copy goes too, and its summary with it. */
    private void send(Copy copy, Store store, ChangeLog changes) {
        LocalStore local = stores.local();
        Verification.Intact intact = switch (checker.verify(local, copy, Database.Depth.PAGES)) {
            case Verification.Intact verified -> verified;
            case Verification.Damaged(var _, var problem) ->
                throw Failure.of(copy.name() + " was not uploaded, because " + problem, "delete it");
            case Verification.Unsealed _ ->
                throw Failure.of(
                        copy.name() + " was not uploaded, because it is a member's own database file",
                        "make a snapshot of it with `etcd-snapshot download`");
            case Verification.Unreadable(var _, var cause) -> throw cause;
        };
        Summary summary = compared(copy, intact.summary(), changes);
        Origin origin = self.origin(intact.likelyTokenHash())
                .withCluster(summary.origin().clusterId());
        var marks = new Marks(origin, local.metadata(copy));
        GrowingFile file = GrowingFile.whole(local.path(copy.name()), summary.withOrigin(origin));
        changes.upload(store, copy.name(), marks, clock.instant(), () -> store.put(copy.name(), file, marks));
    }

    /** Makes up for a comparison that an outage prevented, before the copy can push anything out of the store. */
    private Summary compared(Copy copy, Summary summary, ChangeLog changes) {
        Optional<String> series = copy.name().seriesOn(summary.origin().node());
        if (summary.compared()
                || !summary.suspicions().isEmpty()
                || summary.state().isEmpty()
                || series.isEmpty()) {
            return summary;
        }
        Summary.State state = summary.state().get();
        Predicate<Copy> isEarlier = other -> other.created().isBefore(copy.created());
        try (var search = new BaselineSearch(
                series.get(), self.name(), isEarlier, BaselineSearch.UNHURRIED, stores, checker, reporter)) {
            Optional<Suspicion> loss =
                    Judgement.lossOfKeys(state, search.find(summary.origin().uid(), state.keys(), copy.size()));
            if (loss.isEmpty()) {
                return summary;
            }
            Summary amended = summary.shrunk(loss.get());
            stores.local().amend(copy, amended);
            changes.suspect(copy.name(), amended.suspicions());
            return amended;
        }
    }
}
