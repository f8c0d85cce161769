package io.etcdsnapshot.backup.upload;

import io.etcdsnapshot.backup.ChangeLog;
import io.etcdsnapshot.backup.IncludedKeys;
import io.etcdsnapshot.backup.Shipment;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.BaselineSearch;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Judgement;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.PageCheck;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.format.Tally;
import io.etcdsnapshot.format.Tee;
import io.etcdsnapshot.read.StoredKeys;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreFormat;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Checks one stored copy and gives it to another store, in that store's format. */
final class CopyTransfer {
    /** Stands in where nothing tells a snapshot's size beforehand. etcd itself holds far less. */
    private static final long ANY_SIZE = 128L << 30;

    private final Stores stores;
    private final NodeIdentity self;
    private final OwnCluster own;
    private final CopyChecker checker;
    private final Clock clock;
    private final Reporter reporter;

    CopyTransfer(
            Stores stores, NodeIdentity self, OwnCluster own, CopyChecker checker, Clock clock, Reporter reporter) {
        this.stores = stores;
        this.self = self;
        this.own = own;
        this.checker = checker;
        this.clock = clock;
        this.reporter = reporter;
    }

    /** The name that the store's copy would have. It fails if that copy could not be made for want of an identity. */
    SnapshotName nameIn(Store to, Copy copy) {
        if (fitsAsItIs(copy, to)) {
            return copy.name();
        } else if (copy.name().isEncrypted() && checker.identities().isEmpty()) {
            throw needsIdentity(
                    new Verification.Encrypted(copy, stores.holding(copy).summary(copy), false), to);
        }
        return stores.formatOf(to)
                .nameFor(isAtHand(copy) ? copy.name() : copy.name().plain());
    }

    /**
     * A suspect copy goes too, and its summary with it. The log hears of a store that will not take it.
     *
     * @throws Failure if the copy itself is no use
     */
    void send(Copy copy, Store to, ChangeLog changes) {
        Store from = stores.holding(copy);
        if (fitsAsItIs(copy, to)) {
            passOn(from, copy, to, changes);
        } else if (isAtHand(copy)) {
            Verification.Intact intact = requireIntact(checker.verify(from, copy, Database.Depth.PAGES), to);
            Summary summary = withOrigin(intact, compared(copy, intact.summary(), changes));
            ship(copy, copy.name(), GrowingFile.whole(from.file(copy).orElseThrow(), summary), to, changes);
        } else {
            long size = CopyChecker.plainSize(from, copy).orElse(ANY_SIZE);
            try (ScratchFile plain = checker.scratch().spool(size, Optional.empty(), reporter)) {
                var tally = new Tally();
                Verification.Intact intact = requireIntact(
                        checker.decode(from, copy, new Tee(plain, tally), () -> PageCheck.of(plain.snapshot())), to);
                plain.finishUnnamed(withOrigin(intact, intact.summary()).storedAs(tally.digest(), List.of()));
                ship(copy, copy.name().plain(), plain.growing(), to, changes);
            }
        }
    }

    /** Whether its own file can be read for an upload. */
    private boolean isAtHand(Copy copy) {
        return copy.name().isServersFormat() && stores.holding(copy).file(copy).isPresent();
    }

    /** A copy that was encrypted to the very same keys needs no identity. */
    private boolean fitsAsItIs(Copy copy, Store to) {
        return copy.name().isEncrypted()
                && stores.formatOf(to)
                        .recipients()
                        .flatMap(wanted -> stores.holding(copy)
                                .summary(copy)
                                .filter(summary -> summary.envelope()
                                        .recipients()
                                        .equals(wanted.get().keys())))
                        .isPresent();
    }

    private void passOn(Store from, Copy copy, Store to, ChangeLog changes) {
        Summary summary = from.summary(copy).orElseThrow();
        StoreFormat terms = stores.formatOf(to);
        try (ScratchFile raw = checker.scratch().spool(copy.size(), Optional.empty(), reporter)) {
            // Nothing but its first bytes and its summary can vouch that it is encrypted at all.
            Verification read = from.looksWhole(copy)
                    ? checker.checkStoredBytes(from, new Verification.Encrypted(copy, Optional.of(summary), false), raw)
                    : new Verification.Damaged(copy, "it does not start as an age file does");
            if (read instanceof Verification.Damaged(var _, var problem)) {
                throw damaged(copy, problem);
            }
            raw.finishUnnamed(summary);
            Optional<KeysFile> stored = terms.includesKeys()
                    ? reporter.attempt("its keys", () -> StoredKeys.fileOf(from, copy))
                            .flatMap(found -> found)
                    : Optional.empty();
            var todays = IncludedKeys.of(terms.includesKeys() && stored.isEmpty(), () -> todaysKeys(summary.origin()));
            var marks = new Marks(
                    summary.origin(),
                    Map.of(),
                    stored.or(() -> todays.bundle()
                            .map(keys -> keys.encryptTo(
                                    terms.recipients().orElseThrow().get()))));
            changes.upload(to, copy.name(), marks, clock.instant(), () -> to.put(copy.name(), raw.growing(), marks))
                    .filter(_ -> terms.includesKeys() && stored.isEmpty())
                    .ifPresent(sent -> todays.account(to, sent, changes, reporter));
        }
    }

    private void ship(Copy copy, SnapshotName name, GrowingFile file, Store to, ChangeLog changes) {
        Store from = stores.holding(copy);
        Summary summary = file.summary();
        boolean withKeys = stores.formatOf(to).includesKeys();
        var keys = IncludedKeys.of(
                withKeys,
                () -> StoredKeys.open(from, copy, checker.identities()).or(() -> todaysKeys(summary.origin())));
        var marks = new Marks(summary.origin(), from.metadata(copy));
        long size = summary.fingerprint().database().size() + Checksum.LENGTH;
        try (var shipment = new Shipment(name, file, size, stores, checker.scratch(), reporter)) {
            changes.upload(
                            to,
                            shipment.nameIn(to),
                            marks,
                            clock.instant(),
                            () -> shipment.sendTo(to, marks, keys.bundle()))
                    .filter(_ -> withKeys)
                    .ifPresent(sent -> keys.account(to, sent, changes, reporter));
        }
    }

    /** They must not be passed off as those of another cluster, or of the time before the token was changed. */
    private Optional<KeyBundle> todaysKeys(Origin taker) {
        return own.owns(own.id(List.of(taker)), taker) && Ownership.mayShareToken(own.us(), taker)
                ? self.keys().get()
                : Optional.empty();
    }

    /** What lies on this node's disk is uploaded as this node's. */
    private Summary withOrigin(Verification.Intact intact, Summary summary) {
        return intact.copy().store().equals(stores.local().id())
                ? summary.withOrigin(self.origin(intact.likelyTokenHash())
                        .withCluster(summary.origin().clusterId()))
                : summary;
    }

    private static Verification.Intact requireIntact(Verification read, Store to) {
        Copy copy = read.copy();
        return switch (read) {
            case Verification.Intact intact when !CopyChecker.wasSealed(intact) -> intact;
            case Verification.Intact _, Verification.Unsealed _ ->
                throw Failure.of(
                        copy.name() + " was not uploaded, because it is a member's own database file",
                        "make a snapshot of it with `etcd-snapshot download`");
            case Verification.Damaged(var _, var problem) -> throw damaged(copy, problem);
            case Verification.Encrypted closed -> throw needsIdentity(closed, to);
            case Verification.Unreadable(var _, var cause) -> throw cause;
        };
    }

    private static Failure damaged(Copy copy, String problem) {
        return copy.store().blame(Failure.of(copy.name() + " was not uploaded, because " + problem, "delete it"));
    }

    private static Failure needsIdentity(Verification.Encrypted closed, Store to) {
        return closed.failure().within("the store " + to.id() + " needs its copy for other keys, or for none");
    }

    /** Makes up for a comparison that an outage prevented, before the copy can push anything out of the store. */
    private Summary compared(Copy copy, Summary summary, ChangeLog changes) {
        Optional<String> series = copy.name().seriesOn(summary.origin().node());
        if (summary.compared()
                || !summary.suspicions().isEmpty()
                || summary.state().isEmpty()
                || series.isEmpty()
                || !copy.store().equals(stores.local().id())) {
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
