package io.etcdsnapshot.records;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.s3.Bucket;
import java.util.Optional;
import java.util.function.Supplier;

/** One of the two stores that a server knows of, and how it records the copies there. */
public sealed interface RecordedStore {
    Store store();

    /** The value of the storage label. */
    String holder();

    /** Describes a listed copy as a server would on finding it. Empty if it has just gone. */
    Optional<SnapshotRecord> discover(Copy copy);

    SnapshotRecord recordOf(RecentChanges.Saved saved);

    SnapshotRecord recordOf(RecentChanges.NotSaved failure);

    record OnDisk(Store store, String node) implements RecordedStore {
        @Override
        public String holder() {
            return node;
        }

        @Override
        public Optional<SnapshotRecord> discover(Copy copy) {
            return Optional.of(SnapshotRecord.of(copy, node, Optional.empty(), store.metadata(copy), ""));
        }

        @Override
        public SnapshotRecord recordOf(RecentChanges.Saved saved) {
            return SnapshotRecord.of(saved, node, Optional.empty());
        }

        @Override
        public SnapshotRecord recordOf(RecentChanges.NotSaved failure) {
            return SnapshotRecord.ofFailure(failure, node, "", Optional.empty());
        }
    }

    /**
     * The folder that all servers share.
     *
     * @param bucket the one in use; it fails if the store cannot be set up
     * @param configured what the flags say, for the record of such a failure
     */
    record InBucket(Store store, String node, Distro distro, Supplier<Bucket> bucket, Supplier<Bucket> configured)
            implements RecordedStore {
        @Override
        public String holder() {
            return SnapshotRecord.S3;
        }

        @Override
        public Optional<SnapshotRecord> discover(Copy copy) {
            return store.origin(copy).map(found -> {
                // A server reads only the headers that bear its own program's name.
                Origin origin = !distro.isRancher() || found.distro().equals(distro.id()) ? found : Origin.UNKNOWN;
                String uploader = origin.node().isEmpty() ? SnapshotRecord.S3 : origin.node();
                return SnapshotRecord.of(
                        copy, uploader, Optional.of(bucket.get()), store.metadata(copy), origin.tokenHash());
            });
        }

        @Override
        public SnapshotRecord recordOf(RecentChanges.Saved saved) {
            return SnapshotRecord.of(saved, node, Optional.of(bucket.get()));
        }

        @Override
        public SnapshotRecord recordOf(RecentChanges.NotSaved failure) {
            return switch (Attempt.of(bucket)) {
                case Attempt.Succeeded<Bucket>(var inUse) ->
                    SnapshotRecord.ofFailure(failure, node, store.location(failure.name()), Optional.of(inUse));
                // A store that could not even be set up has no location, and a server records its node as "s3".
                case Attempt.Failed<Bucket> _ ->
                    SnapshotRecord.ofFailure(
                            failure,
                            SnapshotRecord.S3,
                            "",
                            Optional.of(configured.get().withoutLogin()));
            };
        }
    }
}
