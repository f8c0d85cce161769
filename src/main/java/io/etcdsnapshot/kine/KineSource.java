package io.etcdsnapshot.kine;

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

    /** Of a file that someone has named. Unless a server is using it, it is checked in full. */
    public static SnapshotSource.Stream snapshotOf(SqliteFiles files, ScratchSpace scratch, Reporter reporter)
            throws Damaged {
        return Export.of(files, true, List.of(), scratch, reporter);
    }

    @Override
    public SnapshotSource.Stream snapshot() {
        try {
            return Export.of(files, false, doubts.get(), scratch, reporter);
        } catch (Damaged e) {
            throw KineTable.damaged(files, e);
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
        return KineTable.ask(files, KineTable.Read::head);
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
