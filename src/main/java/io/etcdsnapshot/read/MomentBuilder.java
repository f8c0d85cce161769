package io.etcdsnapshot.read;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.PageCheck;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Amendment;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.database.Replay;
import io.etcdsnapshot.etcd.Fullness;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.NoIdentity;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Optional;

/** Makes an ordinary snapshot of a moment, and checks it as it would a stored one. */
record MomentBuilder(CopyChecker checker) {

    /** The file gets bad bytes unless the result is intact. */
    Verification build(Moment moment, ScratchFile into) {
        Copy copy = moment.copy();
        // Its pages are checked in the end, with all that has been added.
        return switch (checker.decode(moment.base(), into, () -> ReadableCopy.VOUCHED_FOR)) {
            case Verification.Intact base
            when Chain.canStartFrom(Verdict.of(base.summary())) -> carryForward(moment, base, into);
            case Verification.Intact base ->
                badBase(copy, Suspicion.clause(base.summary().suspicions()));
            case Verification.Damaged damaged -> badBase(copy, damaged.problem());
            case Verification.Unsealed _ -> badBase(copy, "it is not a whole snapshot");
            case Verification.Encrypted closed ->
                new Verification.Encrypted(copy, closed.summary(), closed.triedIdentities());
            case Verification.Unreadable unreadable -> new Verification.Unreadable(copy, unreadable.cause());
        };
    }

    private static Verification badBase(Copy copy, String problem) {
        return new Verification.Damaged(copy, "its base is unusable (" + problem + ")");
    }

    private Verification carryForward(Moment moment, Verification.Intact base, ScratchFile into) {
        long baseSize = into.size();
        try {
            Verification built = into.edit(file -> {
                var replay = new Replay(file);
                Moment.Reached reached = moment.changes().addTo(replay, checker.identities(), into::requireRoom);
                replay.finish();
                return sealed(
                        file,
                        copyOf(moment, reached, file.size() + Checksum.LENGTH),
                        base.summary().origin());
            });
            if (baseSize <= Fullness.USUAL_QUOTA && into.size() > Fullness.USUAL_QUOTA) {
                checker.reporter()
                        .warn(
                                "With its history, this moment takes " + Text.bytes(into.size())
                                        + ", which is above etcd's usual quota. To restore it, raise --quota-backend-bytes, or compact and defragment straight afterwards.");
            }
            return built;
        } catch (NoIdentity _) {
            return new Verification.Encrypted(
                    moment.copy(), Optional.empty(), !checker.identities().isEmpty());
        } catch (Damaged e) {
            return new Verification.Damaged(moment.copy(), Causes.message(e));
        } catch (IOException e) {
            throw Failure.cannot("write", "the snapshot", e);
        } catch (Failure e) {
            return new Verification.Unreadable(moment.copy(), e);
        }
    }

    Verification sealed(FileChannel file, Copy copy, Origin origin) throws IOException {
        try (Task<PageReport> pages = Task.start(() -> PageCheck.of(Database.inSnapshot(file::read, copy.size())))) {
            Fingerprint fingerprint = Amendment.seal(file);
            return switch (pages.join()) {
                case PageReport.Broken(var problem) -> new Verification.Damaged(copy, problem);
                case PageReport pageReport -> checker.intact(copy, origin, Optional.empty(), fingerprint, pageReport);
            };
        }
    }

    private static Copy copyOf(Moment moment, Moment.Reached reached, long size) {
        String revision = "revision-" + reached.revision();
        return new Copy(
                moment.copy().store(),
                SnapshotName.parse(revision + "-" + reached.time().getEpochSecond()),
                moment.copy().location() + "#" + revision,
                size,
                reached.time());
    }
}
