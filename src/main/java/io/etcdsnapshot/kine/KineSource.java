package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Handover;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.ChangeSource;
import io.etcdsnapshot.database.ClusterStanding;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.database.Watch;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Suspicion;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;

/**
 * A server's SQLite file, whether the server runs or not.
 *
 * @param doubts what speaks against its being the cluster's state
 * @param requireInUse fails if the server has moved to another datastore
 */
public record KineSource(
        SqliteFiles files,
        ScratchSpace scratch,
        Supplier<List<Suspicion>> doubts,
        Runnable requireInUse,
        Reporter reporter)
        implements ChangeSource {

    /** Of a file that need be no server's. */
    public static SnapshotSource.Stream snapshotOf(SqliteFiles files, ScratchSpace scratch, Reporter reporter)
            throws Damaged {
        return Export.of(files, scratch, reporter);
    }

    /** Says so of a server's file. */
    static Failure damaged(SqliteFiles files, Damaged how) {
        return Failure.of(
                files + " cannot be read, because " + Causes.message(how),
                "bring the cluster back with `etcd-snapshot restore latest`",
                how);
    }

    @Override
    public SnapshotSource.Stream snapshot() {
        try {
            Export export = Export.of(files, scratch, reporter);
            return Handover.of(export, () -> export.with(doubts.get()));
        } catch (Damaged e) {
            throw damaged(files, e);
        }
    }

    @Override
    public Sender sender() {
        return new Sender(DatastoreKind.SQLITE, "", "", EtcdIdentity.UNKNOWN);
    }

    @Override
    public List<Alarm> alarms() {
        return List.of();
    }

    @Override
    public long databaseSize() {
        return files.size();
    }

    /** With no raft log, the revision stands for its index. */
    @Override
    public ClusterStanding standing() {
        KineTable.Head head = head();
        return new ClusterStanding(head.markerRow(), head.revision(), head.revision(), databaseSize());
    }

    @Override
    public boolean hasCompacted(long revision) {
        return head().compacted() >= revision;
    }

    private KineTable.Head head() {
        try {
            return KineTable.head(files);
        } catch (Damaged e) {
            throw damaged(files, e);
        }
    }

    @Override
    public Watch watchBehind(long held, boolean again, long present, InstantSource clock) {
        return new KineWatch(this, held, again, clock);
    }

    @Override
    public String description() {
        return "SQLite in " + files;
    }

    @Override
    public String toString() {
        return files.toString();
    }
}
