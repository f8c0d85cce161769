package io.etcdsnapshot.database;

import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Suspicion;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.LongConsumer;

/** A datastore that can give its state as an etcd snapshot. Its {@code toString} tells where it is. */
public interface SnapshotSource {
    /** One snapshot on its way. */
    interface Stream extends AutoCloseable {
        /** With the checksum that follows the database. */
        long size();

        /** Writes the whole snapshot, and returns only if its checksum holds. */
        Fingerprint transferTo(OutputStream out, LongConsumer progress) throws IOException;

        /** What speaks against it, and cannot be seen in its pages. */
        default List<Suspicion> suspicions() {
            return List.of();
        }

        /** The {@link Revision#digest} of its revision, where its pages do not tell that. */
        default long digest() {
            return Revision.UNKNOWN;
        }

        @Override
        void close();
    }

    /** What it says of itself, as against what the pages of its snapshot will. */
    record Sender(DatastoreKind datastore, String member, String version, EtcdIdentity etcd) {}

    Stream snapshot();

    Sender sender();

    /** What it is and where, to begin a sentence with. */
    default String description() {
        return "etcd at " + this;
    }

    List<Alarm> alarms();
}
