package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a back end does: it keeps bytes under paths, and knows nothing of snapshots. A path starts at the store's folder, and
 * that of a folder is empty or ends in a slash.
 *
 * <p>Each method makes one attempt, and throws {@link Failure}; a {@link Transient} cause asks for another. One that takes
 * long keeps up the {@link Heartbeat}. The rest is up to {@link StoreLink}.
 */
public interface Blobs extends AutoCloseable {
    /** No copy is this far behind its summary, and no staged file grows this slowly. */
    Duration ABANDONED_AFTER = Duration.ofHours(1);

    /** A length that reaches the end of any blob. */
    long ALL = 1_000_000_000_000_000L;

    /** A back end that cannot stream may end a {@link #read} after exactly so many bytes. */
    int RANGE = 4 << 20;

    /**
     * What is known without asking it.
     *
     * @param parallelism how many requests are worth having under way at once
     * @param folderKey the setting that says where the store's folder is
     */
    record Traits(String scheme, boolean isOnDisk, int parallelism, String folderKey) {}

    enum Right {
        LIST,
        PUT,
        GET,
        DELETE
    }

    enum Removal {
        FREED,
        /** The store keeps versions, so the bytes are still there and still paid for. */
        HIDDEN
    }

    /** A blob that is put together from parts, and that nobody sees before it is committed. */
    interface Staged {
        /** Parts count from 1, and all but the last have one size. Putting one again replaces it. */
        void put(int number, Payload part);

        /** As {@link #create}. */
        boolean commit();

        /** Lets go of it, and of its parts unless it was committed. */
        void release();
    }

    /** The whole name of a path in a bucket's folder. Only a search for neighbours goes up from that. */
    static String key(String folder, String path) {
        return path.startsWith("../") ? folder.replaceFirst("[^/]*/$", "") + path.substring(3) : folder + path;
    }

    Traits traits();

    /** That of the folder, ending in a slash. It fails if the settings are unusable. */
    String location();

    /** As {@link #location}, with whatever else tells it from all other places. */
    default String address() {
        return location();
    }

    /** What lies directly in a folder. It may stop once it has found {@code enough}. */
    List<Blob> list(String folder, int enough);

    Optional<Blob> stat(String path);

    /** Those of its {@link Label}, as far as the back end keeps them. Empty if it is not there. */
    Optional<Map<String, String>> tags(String path);

    /** Its bytes from the offset on, and perhaps more than were asked for. Empty if it is not there. */
    Optional<InputStream> read(String path, long offset, long length);

    /** It appears whole, or not at all. Returns false, and changes nothing, if the path is taken. */
    boolean create(String path, Payload content, Label label);

    Staged stage(String path, long largestSize, Label label);

    /** {@link #create}, by way of {@link #stage}. */
    default boolean createInOnePart(String path, Payload content, Label label) {
        Staged staged = stage(path, content.size(), label);
        try {
            staged.put(1, content);
            return staged.commit();
        } finally {
            Interrupted.despite(staged::release);
        }
    }

    /** A reader sees the old content or the new. */
    void replace(String path, Payload content, Label label);

    /** One that has gone already is no error. On a disk it also takes a folder, with all that is in it. */
    Removal delete(String path);

    /** Gives up what this node's crashed runs have staged in a folder. None of its runs may be staging there now. */
    default void abortLeftovers(String folder) {}

    /** Whether whoever may read this blob could also read one that we put beside it. */
    default boolean isOwn(String path) {
        return true;
    }

    /** Fails as a real request would for want of the right, but leaves nothing at the path, where there is nothing. */
    default void rehearse(Right right, String path, Label label) {
        if (right == Right.PUT) {
            Staged staged = stage(path, 1, label);
            try {
                staged.put(1, Payload.of(new byte[1]));
            } finally {
                staged.release();
            }
        } else {
            var _ = read(path, 0, 1);
        }
    }

    /** Every version of the blobs in a folder, of each name the newest first, and its subfolders. */
    default List<Blob> versions(String folder) {
        throw Failure.of("--deleted works only in S3 buckets", "leave it out, or choose other stores with --store");
    }

    /** A view in which {@link #read} and {@link #tags} find that version. */
    default Blobs at(String version) {
        return this;
    }

    /** Whether a new blob may be locked against deletion. */
    default boolean mayLock() {
        return false;
    }

    /** Fails unless the blob is shown to have the lock that the settings ask for. */
    default void confirmLock(String path, Label label) {}

    @Override
    default void close() {}
}
