package io.etcdsnapshot.store;

import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.ZipDirectory;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotNames;
import io.etcdsnapshot.snapshot.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;

/** A directory or a bucket folder. Every method throws {@link Failure} when the store cannot answer. */
public interface Store {
    /** How many requests are worth having under way at once. */
    int WIDTH = 8;

    @FunctionalInterface
    interface Reader<T> {
        T read(InputStream content) throws IOException;
    }

    enum Removal {
        FREED,
        /** The bucket keeps versions, so the bytes are still there and still paid for. */
        HIDDEN
    }

    Storage storage();

    /** The start of every location here, ending in a slash. */
    String prefix();

    /** The snapshots directly in the store, oldest first. */
    List<Copy> list();

    /** Looks one name up afresh, even one that {@link #list} hides. */
    Optional<Copy> find(String name);

    /** Who took it, or empty if it has gone since it was listed. */
    Optional<Origin> origin(Copy snapshot);

    /** The extra metadata that was stored beside it. */
    Map<String, String> metadata(Copy snapshot);

    <T> T read(Copy snapshot, Reader<T> reader);

    /** Removes it and its metadata. One that has gone already is no error. */
    Removal remove(Copy snapshot);

    /** A cheap guess, by etcd's size rule or the zip directory. Only reading it all is proof. */
    boolean looksWhole(Copy snapshot);

    /** Whether a server that lists this store would find the name. */
    default boolean holds(String name) {
        return find(name).isPresent();
    }

    default String location(String name) {
        return prefix() + name;
    }

    /** The name in a location, if that lies directly in this store. */
    default Optional<String> nameAt(String location) {
        return nameBehind(prefix(), location);
    }

    static Optional<String> nameBehind(String prefix, String location) {
        return Optional.of(location)
                .filter(text -> text.startsWith(prefix))
                .map(text -> text.substring(prefix.length()))
                .filter(SnapshotNames::isBare);
    }

    /** The rule behind {@link #looksWhole}, given a way to fetch so many of the last bytes. */
    static boolean looksWhole(Copy snapshot, IntFunction<byte[]> tail) {
        if (!snapshot.compressed() || snapshot.size() == 0) {
            return Checksum.isPlausibleSize(snapshot.size());
        }
        try {
            byte[] end = tail.apply((int) Math.min(snapshot.size(), ZipDirectory.TAIL));
            return Checksum.isPlausibleSize(
                    ZipDirectory.read(end, snapshot.size()).size());
        } catch (Damaged e) {
            return false;
        }
    }
}
