package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.PageCheck;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.etcd.SnapshotStream;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.Tee;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.local.DirectoryStore;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Takes the snapshots that chains start from. They are no part of any series, and take no lock. */
public record Bases(
        JournalDisk journal,
        ScratchSpace scratch,
        Distro distro,
        Supplier<String> tokenHash,
        Clock clock,
        Reporter reporter) {
    /** One that is whole and checked, and that nobody sees yet. */
    record Taken(ScratchFile file, Summary summary, DatabaseHead head, Instant time) implements AutoCloseable {
        @Override
        public void close() {
            file.close();
        }
    }

    /** Leaves room for etcd to go on, and for a save as well. */
    public static Headroom headroomIn(Path directory, Headroom usual, long databaseSize) {
        return new Headroom(Optional.of(usual.on(directory) + databaseSize));
    }

    private Headroom headroomBeside(long databaseSize) {
        return headroomIn(journal.folder().path(""), scratch.headroom(), databaseSize);
    }

    ScratchSpace scratchBeside(long databaseSize) {
        return new ScratchSpace(scratch.directories(), headroomBeside(databaseSize));
    }

    void requireRoom(long databaseSize) {
        Path directory = journal.folder().path("");
        Headroom headroom = headroomBeside(databaseSize);
        if (!headroom.allows(directory, 0)) {
            throw Failure.of(
                    "only " + Text.bytes(directory.toFile().getUsableSpace()) + " is free in " + directory + ", and "
                            + Text.bytes(headroom.on(directory)) + " must stay free for etcd and for a save",
                    "free some space, lower --keep, or use another disk with --journal-dir");
        }
    }

    /** A fault of the member's is a failure like any other, so that it too is tried again only after a pause. */
    Taken take(EtcdConnection etcd) {
        return etcd.alone(() -> stream(etcd));
    }

    private Taken stream(EtcdConnection etcd) {
        DirectoryStore store = journal.folder().bases();
        store.create();
        store.abortLeftovers();
        try (SnapshotStream stream = etcd.snapshot()) {
            Instant time = clock.instant();
            Headroom headroom = headroomBeside(stream.size());
            SnapshotName draft = SnapshotName.of("draft", journal.node(), time, List.of(Suffix.ZSTD));
            Format format = Format.of(draft);
            var file = ScratchFile.toBecome(store.path(draft), format.largestSize(stream.size()), headroom);
            try (ExpendableCopy plain = scratchBeside(stream.size()).expendable(stream.size(), reporter)) {
                Supplier<Database> database = () -> plain.kept()
                        .map(ScratchFile::snapshot)
                        .orElseThrow(() -> Failure.of(
                                "there is no room for a scratch file of " + Text.bytes(stream.size())
                                        + ", beside that for a save",
                                "free some, or name a directory that has room as TMPDIR"));
                var _ = database.get(); // Before etcd is made to send it all.
                Fingerprint fingerprint =
                        format.write(file, stream.size(), out -> stream.transferTo(new Tee(plain, out), _ -> {}));
                return new Taken(
                        file,
                        summaryOf(database.get(), fingerprint, etcd),
                        DatabaseHead.of(database.get().source(), database.get().size()),
                        time);
            } catch (IOException | RuntimeException e) {
                file.close();
                throw e;
            }
        } catch (IOException e) {
            throw Failure.cannot("write in", store.directory(), e);
        }
    }

    private Summary summaryOf(Database database, Fingerprint fingerprint, EtcdConnection etcd) {
        PageReport pageReport = PageCheck.of(database);
        Contents contents = switch (pageReport) {
            case PageReport.Sound sound -> sound.read();
            case PageReport.Unchecked(var why, var guess) -> guess.orElseThrow(() -> unfit(etcd, why));
            case PageReport.Broken(var problem) -> throw unfit(etcd, problem);
        };
        if (contents.alarms().contains(Alarm.CORRUPT)) {
            throw unfit(etcd, Suspicion.CORRUPT_ALARM.why());
        }
        var node = new Origin(
                distro.id(), journal.node(), distro == Distro.ETCD ? Origin.NO_CLUSTER : "", tokenHash.get());
        return new Summary(
                node.withCluster(contents.clusterId()),
                Long.toHexString(etcd.status().id()),
                etcd.status().version(),
                Optional.of(new Summary.State(contents.revision(), contents.keys())),
                pageReport instanceof PageReport.Sound,
                true,
                fingerprint,
                List.of());
    }

    private static Failure unfit(EtcdConnection etcd, String why) {
        return Failure.of(
                "the snapshot from " + etcd.endpoint() + " will not do as a base, because " + why,
                "run `etcd-snapshot doctor`");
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
        return new Chain.Base(copy, revision, origin, true);
    }
}
