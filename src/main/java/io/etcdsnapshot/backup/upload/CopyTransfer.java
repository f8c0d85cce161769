package io.etcdsnapshot.backup.upload;

import io.etcdsnapshot.backup.ChangeLog;
import io.etcdsnapshot.backup.IncludedKeys;
import io.etcdsnapshot.backup.Shipment;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.PageCheck;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.format.Tally;
import io.etcdsnapshot.format.Tee;
import io.etcdsnapshot.read.StoredKeys;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreFormat;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks one stored copy and gives it to another store, in that store's format. */
record CopyTransfer(
        Stores stores, OwnCluster own, Examiner examiner, CopyChecker checker, Clock clock, Reporter reporter) {

    /** The name that the store's copy would have. It fails if that copy could not be made for want of an identity. */
    SnapshotName nameIn(Store to, StoredCopy copy) {
        if (fitsAsItIs(copy, to)) {
            return copy.name();
        } else if (copy.name().isEncrypted() && checker.identities().isEmpty()) {
            throw needsIdentity(new Verification.Encrypted(copy.copy(), copy.summary(), false), to);
        }
        return stores.formatOf(to)
                .nameFor(isAtHand(copy) ? copy.name() : copy.name().plain());
    }

    /**
     * A suspect copy goes too, and its summary with it. The log hears of a store that will not take it.
     *
     * @throws Failure if the copy itself is no use
     */
    void send(StoredCopy copy, Store to, ChangeLog changes) {
        if (fitsAsItIs(copy, to)) {
            passOn(copy, to, changes);
        } else if (isAtHand(copy)) {
            Summary summary = summaryOf(copy, checker.verify(copy, Database.Depth.PAGES), to, changes);
            ship(copy, copy.name(), GrowingFile.whole(copy.file().orElseThrow(), summary), to, changes);
        } else {
            long size = CopyChecker.plainSize(copy).orElse(Format.LARGEST);
            try (ScratchFile plain = checker.scratch().spool(size, Optional.empty(), reporter)) {
                var tally = new Tally();
                Verification read =
                        checker.decode(copy, new Tee(plain, tally), () -> PageCheck.of(plain, Database.Depth.PAGES));
                plain.finishUnnamed(summaryOf(copy, read, to, changes).storedAs(tally.digest(), List.of()));
                ship(copy, copy.name().plain(), plain.growing(), to, changes);
            }
        }
    }

    /** Whether its own file can be read for an upload. */
    private static boolean isAtHand(StoredCopy copy) {
        return copy.name().isServersFormat() && copy.file().isPresent();
    }

    /** A copy that was encrypted to the very same keys needs no identity. */
    private boolean fitsAsItIs(StoredCopy copy, Store to) {
        return copy.name().isEncrypted()
                && stores.formatOf(to)
                        .recipients()
                        .flatMap(wanted -> copy.claimed()
                                .filter(summary -> summary.envelope()
                                        .recipients()
                                        .equals(wanted.get().keys())))
                        .isPresent();
    }

    private void passOn(StoredCopy copy, Store to, ChangeLog changes) {
        var _ = examiner.compare(copy);
        Summary summary = copy.claimed().orElseThrow();
        StoreFormat format = stores.formatOf(to);
        try (ScratchFile raw = checker.scratch().spool(copy.copy().size(), Optional.empty(), reporter)) {
            // Nothing but its first bytes and its summary can vouch that it is encrypted at all.
            Verification read = copy.store().looksWhole(copy.copy())
                    ? checker.checkStoredBytes(
                            copy, new Verification.Encrypted(copy.copy(), Optional.of(summary), false), raw)
                    : new Verification.Damaged(copy.copy(), "it does not start as an age file does");
            if (read instanceof Verification.Damaged(var _, var problem)) {
                throw damaged(copy.copy(), problem);
            }
            raw.finishUnnamed(summary);
            Optional<KeysFile> stored = format.includesKeys()
                    ? reporter.attempt("its keys", () -> StoredKeys.fileOf(copy))
                            .orElse(Optional.empty())
                    : Optional.empty();
            boolean needsTodays = format.includesKeys() && stored.isEmpty();
            var todays = IncludedKeys.of(needsTodays, () -> todaysKeys(copy, summary.origin()));
            var marks = new Marks(
                    summary.origin(),
                    Map.of(),
                    stored.or(() -> todays.bundle()
                            .map(keys -> keys.encryptTo(
                                    format.recipients().orElseThrow().get()))));
            changes.upload(to, copy.name(), marks, clock.instant(), () -> to.put(copy.name(), raw.growing(), marks))
                    .filter(_ -> needsTodays)
                    .ifPresent(sent -> todays.account(to, format, sent, changes, reporter));
        }
    }

    private void ship(StoredCopy copy, SnapshotName name, GrowingFile file, Store to, ChangeLog changes) {
        Summary summary = file.summary();
        boolean withKeys = stores.formatOf(to).includesKeys();
        var keys = IncludedKeys.of(
                withKeys,
                () -> StoredKeys.open(copy, checker.identities()).or(() -> todaysKeys(copy, summary.origin())));
        var marks = new Marks(summary.origin(), copy.store().metadata(copy.copy()));
        long size = summary.fingerprint().database().size() + Checksum.LENGTH;
        try (var shipment = new Shipment(name, file, size, stores, checker.scratch(), reporter)) {
            changes.upload(
                            to,
                            shipment.nameIn(to),
                            marks,
                            clock.instant(),
                            () -> shipment.sendTo(to, marks, keys.bundle()))
                    .ifPresent(sent -> keys.account(to, stores.formatOf(to), sent, changes, reporter));
        }
    }

    /** They must not be passed off as those of another cluster, or of the time before the token was changed. */
    private Optional<KeyBundle> todaysKeys(StoredCopy copy, Origin taker) {
        Lineage ours = own.among(List.of(copy));
        // An encrypted store does not say under which token its copies were taken.
        boolean tokenIsHidden = copy.name().isEncrypted()
                && taker.tokenHash().isEmpty()
                && !ours.origin().tokenHash().isEmpty();
        return ours.ownerOf(copy) == Ownership.OURS && ours.origin().mayShareToken(taker) && !tokenIsHidden
                ? checker.self().keys().get()
                : Optional.empty();
    }

    /** It is judged before it can push anything out of the store. What lies on this node's disk is uploaded as this node's. */
    private Summary summaryOf(StoredCopy copy, Verification read, Store to, ChangeLog changes) {
        boolean wasGood = copy.verdict().isGood();
        var intact = (Verification.Intact) examiner.judge(copy, requireIntact(read, to));
        Summary summary = intact.summary();
        if (wasGood && summary.suspicions().stream().anyMatch(each -> each.kind() == Suspicion.Kind.SHRUNK)) {
            changes.suspect(copy.name(), summary.suspicions());
        }
        if (!copy.store().equals(stores.local())) {
            return summary;
        }
        ClusterId id = summary.origin().cluster();
        ClusterId served = checker.self().served(id.etcd());
        boolean isServed = id instanceof ClusterId.Unknown
                && served.isKubernetes()
                && own.lineage().ownerOf(copy) == Ownership.OURS;
        return summary.withOrigin(new Origin(
                checker.self().distro().id(), checker.self().name(), isServed ? served : id, intact.likelyTokenHash()));
    }

    private static Verification.Intact requireIntact(Verification read, Store to) {
        Copy copy = read.copy();
        return switch (read) {
            case Verification.Intact intact when !CopyChecker.wasSealed(intact) -> intact;
            case Verification.Intact _, Verification.Unsealed _ ->
                throw Failure.of(
                        copy.name() + " was not uploaded, because it is a datastore's own file",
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
}
