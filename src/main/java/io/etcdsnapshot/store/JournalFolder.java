package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Label;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Where one store keeps the journal. Paths start at this folder. Every method throws {@link Failure} when the store cannot answer. */
public class JournalFolder {
    /** Its name within a store. Neither a server nor a listing takes it for a snapshot. */
    public static final String NAME = ".journal";

    /** The subfolder of {@link #bases}. */
    protected static final String BASES = "bases/";

    private final StoreSite site;
    private final BlobFolder folder;
    private final Store bases;

    /** Of each name that was listed with the hidden ones, its first: we never change a file, so any later one is not ours. */
    private final Map<String, Blob> versions = new ConcurrentHashMap<>();

    protected JournalFolder(StoreSite site, Store bases) {
        this.site = site;
        this.folder = site.folder();
        this.bases = bases;
    }

    public static JournalFolder in(StoreSite store) {
        StoreSite site = store.within(NAME + "/");
        return new JournalFolder(site, site.within(BASES).store());
    }

    public StoreId id() {
        return site.id();
    }

    public String location(String path) {
        return folder.location(path);
    }

    /** Whether it lies on a disk, so that reading it costs little. */
    public boolean isOnDisk() {
        return folder.traits().isOnDisk();
    }

    /** Without the right to look, a directory counts as absent: whoever has never run a journal must not need that right. */
    public boolean exists() {
        try {
            site.place().admit(PlaceCheck.Use.READ);
            return !isOnDisk() || directory().isPresent();
        } catch (Failure e) {
            if (Causes.include(e, AccessDeniedException.class)) {
                return false;
            }
            throw e;
        }
    }

    /** Of a directory, when a file was last made or removed directly in it. Empty if it is not there, or is closed to us. */
    public Optional<Instant> lastChanged() {
        return Attempt.of(this::directory).value().orElseGet(Optional::empty).map(Blob::modified);
    }

    private Optional<Blob> directory() {
        return folder.stat("").filter(blob -> blob.kind() == Blob.Kind.FOLDER);
    }

    /**
     * What lies directly in a folder.
     *
     * @param files the size of each, by its name
     */
    public record Entries(Map<String, Long> files, Set<String> folders) {}

    /** Of a subfolder, or of this folder if that is empty. */
    public Entries list(String subfolder) {
        String within = subfolder.isEmpty() ? "" : subfolder + "/";
        var entries = new Entries(new HashMap<>(), new HashSet<>());
        List<Blob> found =
                showsHidden() ? folder.ask(within, Blobs::versions) : exists() ? folder.list(within) : List.of();
        for (Blob newestFirst : found) {
            if (newestFirst.isFile()) {
                entries.files().put(newestFirst.name(), newestFirst.size());
                if (showsHidden()) {
                    versions.put(within + newestFirst.name(), newestFirst);
                }
            } else if (newestFirst.kind() == Blob.Kind.FOLDER) {
                entries.folders().add(newestFirst.name());
            }
        }
        return entries;
    }

    /** Whether it is read with what was deleted or overwritten. */
    public boolean showsHidden() {
        return site.withHidden();
    }

    /** How many requests are worth having under way at once. */
    public int parallelism() {
        return folder.traits().parallelism();
    }

    /** Its first bytes, up to the limit. Empty if it is not there. */
    public Optional<byte[]> read(String path, int limit) {
        return holding(path).read(path, 0, limit);
    }

    /** Empty if it is not there. */
    public Optional<InputStream> open(String path) {
        return holding(path).open(path);
    }

    private BlobFolder holding(String path) {
        return Optional.ofNullable(versions.get(path)).map(folder::at).orElse(folder);
    }

    /** The file appears whole, or not at all. */
    public void put(String path, byte[] content) {
        site.place().admit(PlaceCheck.Use.WRITE);
        folder.write(
                path,
                content,
                new Label(
                        Label.Kind.JOURNAL, Label.BYTES, Map.of(), site.clock().instant()));
    }

    /** One that has gone already is no error. */
    public void remove(String path) {
        site.place().admit(PlaceCheck.Use.DELETE);
        var _ = folder.delete(path);
    }

    public void removeAll(List<String> paths) {
        site.place().admit(PlaceCheck.Use.DELETE);
        var _ = Task.map(paths, parallelism(), folder::delete);
    }

    public void removeSubfolder(String subfolder) {
        if (isOnDisk()) {
            remove(subfolder + "/");
            return;
        }
        Entries entries = list(subfolder);
        entries.folders().forEach(inner -> removeSubfolder(subfolder + "/" + inner));
        removeAll(entries.files().keySet().stream()
                .map(file -> subfolder + "/" + file)
                .toList());
    }

    /** In a bucket, a folder goes with its last file. */
    public void removeIfEmpty(String subfolder) {
        if (isOnDisk()) {
            var _ = Attempt.failureOf(() -> remove(subfolder));
        }
    }

    /** They are ordinary copies, with summaries and keys. */
    public Store bases() {
        return bases;
    }

    public List<Copy> listBases() {
        return exists() ? bases.list() : List.of();
    }

    /** Has the next request go out, even if the store has just failed to answer. */
    public void tryAgain() {
        folder.tryAgain();
    }
}
