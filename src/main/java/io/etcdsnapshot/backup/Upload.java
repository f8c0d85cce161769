package io.etcdsnapshot.backup;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.GrowingFile;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Sends the local snapshots that other stores lack. */
public final class Upload {
    private final Stores stores;
    private final List<Destination> destinations;
    private final NodeIdentity self;
    private final CopyChecker checker;
    private final LockedChange change;
    private final Clock clock;
    private final Reporter reporter;

    /** @param destinations the stores to send to */
    public Upload(
            Stores stores,
            List<Destination> destinations,
            NodeIdentity self,
            CopyChecker checker,
            LockedChange change,
            Clock clock,
            Reporter reporter) {
        this.stores = stores;
        this.destinations = destinations;
        this.self = self;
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
        List<SnapshotOperand> operands = SnapshotOperand.parseAll(arguments, stores);
        return change.run(dryRun, changes -> {
            List<Copy> local = stores.local().list();
            List<Copy> chosen = operands.isEmpty() ? local : SnapshotOperand.pick(operands, local, changes::failed);
            for (Destination destination : destinations) {
                switch (Attempt.of(() -> missing(destination, chosen, !operands.isEmpty()))) {
                    case Attempt.Failed<List<Copy>>(var failure) -> changes.failed(destination.store(), failure);
                    case Attempt.Succeeded<List<Copy>>(var missing) -> sendAll(missing, destination.store(), changes);
                }
            }
        });
    }

    /** @param named whether the operator asked for these by name, which overrides retention */
    private List<Copy> missing(Destination destination, List<Copy> chosen, boolean named) {
        List<Copy> stored = destination.store().list();
        Map<SnapshotName, Copy> byName = stored.stream().collect(toMap(Copy::name, copy -> copy));
        var missing = new ArrayList<Copy>();
        for (Copy copy : chosen) {
            Copy there = byName.get(copy.name());
            if (there != null) {
                if (there.size() != copy.size()) {
                    reporter.report(new BackupEvent.NameTaken(there));
                }
            } else if (named || stores.local().looksWhole(copy)) {
                missing.add(copy);
            } else {
                reporter.report(new BackupEvent.SkippedAsNotWhole(copy));
            }
        }
        if (!named) {
            dropSurplus(destination, stored, missing);
        }
        return missing;
    }

    /** Each series is weighed on its own, as the {@code prune} or the server that looks after it will weigh it. */
    private void dropSurplus(Destination destination, List<Copy> stored, List<Copy> missing) {
        Policy policy = destination.policy().get();
        var series = new TreeSet<>(Set.of(policy.series()));
        missing.forEach(copy -> copy.name().seriesOn(self.name()).ifPresent(series::add));
        for (String name : series) {
            var check = new RetentionCheck(destination.store(), policy.forSeries(name), self, clock);
            for (Decision decision : check.decide(stored, missing)) {
                if (!decision.keep() && missing.remove(decision.copy())) {
                    reporter.report(new BackupEvent.SkippedAsSurplus(decision));
                }
            }
        }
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

    private void send(Copy copy, Store store, ChangeLog changes) {
        Verification.Good good = switch (checker.verify(copy)) {
            case Verification.Good verified -> verified;
            case Verification.Damaged(var _, var problem) ->
                throw Failure.of(copy.name() + " was not uploaded, because " + problem, "delete it");
            case Verification.Unreadable(var _, var cause) -> throw cause;
        };
        var marks =
                new Marks(self.origin(good.likelyTokenHash()), stores.local().metadata(copy));
        GrowingFile file = GrowingFile.whole(stores.local().path(copy.name()), copy.size());
        changes.upload(store, copy.name(), marks, clock.instant(), () -> store.put(copy.name(), file, marks));
    }
}
