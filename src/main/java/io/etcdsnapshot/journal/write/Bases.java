package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Handover;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Judge;
import io.etcdsnapshot.catalog.Received;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.database.ChangeSource;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Takes the snapshots that chains start from. They are no part of any series, and take no lock.
 *
 * @param judge gives one that has yet to look at the stores
 */
public record Bases(
        JournalDisk journal,
        ScratchSpace scratch,
        DiskBudget budget,
        Supplier<Judge> judge,
        ClockWatch clock,
        Reporter reporter) {
    /**
     * One that is whole and checked, and that nobody sees yet.
     *
     * @param digest by which its revision is known again
     */
    record Taken(ScratchFile file, Summary summary, DatabaseHead head, long digest, Instant time)
            implements AutoCloseable {
        @Override
        public void close() {
            file.close();
        }
    }

    ScratchSpace scratchBeside(long databaseSize) {
        return new ScratchSpace(scratch.directories(), budget.headroomBeside(databaseSize));
    }

    /** A fault of the member's is a failure like any other, so that it too is tried again only after a pause. */
    Taken take(ChangeSource etcd) {
        return etcd.alone(() -> stream(etcd));
    }

    private Taken stream(SnapshotSource etcd) {
        LocalStore store = journal.folder().bases();
        store.create();
        store.abortLeftovers();
        try (SnapshotSource.Stream stream = etcd.snapshot();
                ExpendableCopy plain = scratchBeside(stream.size()).expendable(stream.size(), reporter)) {
            Instant time = clock.instant();
            if (clock.hasStepped()) {
                throw Failure.of("this node's clock has just been set");
            }
            Supplier<Database> database = () -> plain.kept()
                    .map(ScratchFile::snapshot)
                    .orElseThrow(() -> Failure.of(
                            "there is no room for a scratch file of " + Text.bytes(stream.size())
                                    + ", beside that for a save",
                            "free some, or name a directory that has room as TMPDIR"));
            var _ = database.get(); // Before etcd is made to send it all.
            SnapshotName draft = SnapshotName.of("draft", journal.node(), time, List.of(Suffix.ZSTD));
            Format format = Format.of(draft);
            var file = ScratchFile.toBecome(
                    store.path(draft), format.largestSize(stream.size()), budget.headroomBeside(stream.size()));
            return Handover.of(file, () -> {
                Received received = Received.into(file, format, plain, stream, _ -> {});
                DatabaseHead head = database.get().head();
                long digest = head.digest() == Revision.UNKNOWN ? stream.digest() : head.digest();
                return new Taken(file, summaryOf(draft, received, etcd), head, digest, time);
            });
        }
    }

    /** One that has lost its keys will do, since what follows it may matter yet. It is marked, and no moment rests on it. */
    private Summary summaryOf(SnapshotName name, Received received, SnapshotSource etcd) {
        if (received.pages() instanceof PageReport.Unchecked(var why, var guess) && guess.isEmpty()) {
            throw unfit(etcd, why);
        }
        Judge fresh = judge.get();
        Judge.Judged judged = fresh.judge(name, received, etcd, true, false);
        Summary summary = (judged.awaitsReading() ? fresh.afterReading(name, judged.summary()) : judged).summary();
        Verdict verdict = Verdict.of(summary);
        if (!Chain.canStartFrom(verdict)) {
            throw unfit(etcd, verdict.objection());
        } else if (!verdict.isGood()) {
            reporter.warn(
                    "The new base is suspect, because " + verdict.objection()
                            + ". Restore the cluster if its data is lost. If the keys were meant to go, run `etcd-snapshot save --accept`, and restart the journal.");
        }
        return summary;
    }

    private static Failure unfit(SnapshotSource etcd, String why) {
        return Failure.of(
                "the snapshot from " + etcd + " will not do as a base, because " + why, "run `etcd-snapshot doctor`");
    }

    Chain.Base publish(Taken taken, ChainId chain) {
        long revision = taken.head().revision();
        Origin origin = taken.summary().origin();
        SnapshotName name = chain.baseName(revision, taken.time());
        Copy copy = journal.folder()
                .bases()
                .publish(taken.file(), name, new Marks(origin, Map.of()), taken.summary())
                .orElseThrow(() -> Failure.of("there is a base named " + name + " already"));
        reporter.info("Took a base at revision " + revision + " (" + Text.bytes(copy.size()) + ").");
        return Chain.Base.of(StoredCopy.alone(journal.folder().bases(), copy), revision);
    }
}
