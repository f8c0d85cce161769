package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.blob.Blobs;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A place that keeps snapshots. Every method throws {@link Failure} when the store cannot answer. */
public interface Store {

    StoreId id();

    /** The scheme of its locations, such as {@code file}. */
    String scheme();

    /** The start of every location here, ending in a slash. It fails if the store's settings are unusable. */
    String prefix();

    /** As {@link #prefix}, with whatever else tells it from all other places. */
    default String address() {
        return prefix();
    }

    /** Whether its copies are files, on this node or on a share. */
    default boolean isOnDisk() {
        return false;
    }

    /** How many requests are worth having under way at once. */
    int parallelism();

    /** The copies directly in the store, oldest first. Whatever was remembered of the store is forgotten. */
    List<Copy> list();

    /** Looks one name up afresh, even one that {@link #list} hides. */
    Optional<Copy> find(SnapshotName name);

    /** Who took it, by the marks on the copy itself. Empty if it has gone since it was listed. */
    Optional<Origin> origin(Copy copy);

    /** The extra metadata that was stored beside it. */
    Map<String, String> metadata(Copy copy);

    /** Empty for a copy that has none, such as a server's. */
    Optional<Summary> summary(Copy copy);

    /** Gives a copy a summary, in place of any that it has. It needs no lock. */
    void describe(Copy copy, Summary summary);

    /** Empty unless the node's keys were stored beside it. */
    Optional<KeysFile> keys(Copy copy);

    <T> T read(Copy copy, Format.Reader<T> reader);

    /** Reads part of a copy. There are fewer bytes if the copy ends sooner, and none if it has gone. */
    byte[] readRange(Copy copy, long offset, int length);

    /**
     * Stores a file, which may still be growing, and fails rather than replace another copy. It appears whole, with its
     * marks and its summary, and only once the file is published. A failure or an interrupt leaves no copy.
     */
    Copy put(SnapshotName name, GrowingFile content, Marks marks);

    /** Removes a copy, then its metadata, its keys and its summary. One that has gone already is no error. */
    Blobs.Removal remove(Copy copy);

    /** Removes what crashed runs have left, and the summaries of copies that have gone some other way. The caller holds its lock. */
    void sweep(Orphans orphans);

    /** Tries these rights where no server looks for snapshots, and tells why any is lacking. It leaves nothing locked. */
    Map<Blobs.Right, Failure> lackingRights(Set<Blobs.Right> needed);

    /** The copies that a delete marker or an overwrite hides, in a store that keeps versions. */
    default List<Copy> hidden() {
        return List.of();
    }

    /** The names of the folders that its last listing showed, hidden ones too, but no links. */
    default List<String> folders() {
        return List.of();
    }

    /** Whether this program has kept copies here, whatever has become of them. */
    default boolean wasWrittenTo() {
        return false;
    }

    /** Whether a folder of this name may hold another store. */
    static boolean mayBeAStore(String folder) {
        return folder.matches("[^.\\x00][^\\x00]*");
    }

    default Optional<ClusterNotes> clusterNotes() {
        return Optional.empty();
    }

    default Optional<CheckLog> checks() {
        return Optional.empty();
    }

    /** Whether it may lock its copies against deletion. */
    default boolean isLocked() {
        return false;
    }

    /** A sentence on the folders next to it, above it or within it that seem to hold snapshots. It takes only a short look. */
    default Optional<String> hintAtNeighbours() {
        return Optional.empty();
    }

    /** The copy's file, if it can be read at random as it lies. */
    default Optional<Path> file(Copy copy) {
        return Optional.empty();
    }

    /** Where a copy of the last listing leads, if it is only a link. */
    default Optional<Path> linkTarget(Copy copy) {
        return Optional.empty();
    }

    /** When the store got it, if the store keeps what was overwritten or deleted, and is being read with that. */
    default Optional<Instant> received(Copy copy) {
        return Optional.empty();
    }

    /** A cheap guess. Only reading it all is proof. */
    default boolean looksWhole(Copy copy) {
        return Format.of(copy.name()).looksWhole(copy.size(), (offset, length) -> readRange(copy, offset, length));
    }

    /** Whether a server that lists this store would find the name. */
    default boolean holds(SnapshotName name) {
        return find(name).isPresent();
    }

    default String location(SnapshotName name) {
        return prefix() + name;
    }

    /** The name in a location, if that lies directly in this store. */
    default Optional<SnapshotName> nameAt(String location) {
        return nameBehind(prefix(), location);
    }

    static Optional<SnapshotName> nameBehind(String prefix, String location) {
        String name = location.startsWith(prefix) ? location.substring(prefix.length()) : "";
        return SnapshotName.isFileName(name) ? Optional.of(SnapshotName.parse(name)) : Optional.empty();
    }
}
