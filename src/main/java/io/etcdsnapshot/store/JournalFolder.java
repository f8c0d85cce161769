package io.etcdsnapshot.store;

import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where one store keeps the journal. Paths start at this folder. Every method throws {@link Failure} when the store cannot answer. */
public interface JournalFolder {
    /** Its name within a store. Neither a server nor a listing takes it for a snapshot. */
    String NAME = ".journal";

    /** The subfolder of {@link #bases}. */
    String BASES = "bases";

    StoreId id();

    String location(String path);

    /** Whether it lies on a disk, so that reading it costs little. */
    boolean isOnDisk();

    /** The size of each file directly in a subfolder, or in this folder if that is empty, by its name. */
    Map<String, Long> list(String subfolder);

    /** Its first bytes, up to the limit. Empty if it is not there. */
    Optional<byte[]> read(String path, int limit);

    /** The file appears whole, or not at all. */
    void put(String path, byte[] content);

    /** One that has gone already is no error. */
    void remove(String path);

    void removeSubfolder(String subfolder);

    /** They are ordinary copies, with summaries and keys. */
    Store bases();

    default List<Copy> listBases() {
        return bases().list();
    }

    /** Has the next request go out, even if the store has just failed to answer. */
    default void tryAgain() {}
}
