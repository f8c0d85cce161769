package io.etcdsnapshot.store;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.blob.Archived;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The copies in one folder of any back end. Every request that matters stays inside the folder, so rights that are limited to it are enough. */
public class BlobStore implements Store {
    protected final StoreSite site;
    protected final BlobFolder folder;
    protected final Reporter reporter;
    protected final Sidecars sidecars;
    private final ClusterNotes clusterNotes;

    private final Map<SnapshotName, Path> links = new ConcurrentHashMap<>();

    private final Map<Copy, Optional<Origin>> origins = new ConcurrentHashMap<>();
    private final Set<String> badLinks = ConcurrentHashMap.newKeySet();
    private volatile List<String> folders = List.of();

    public BlobStore(StoreSite site) {
        this.site = site;
        this.folder = site.folder();
        this.reporter = site.reporter();
        this.sidecars = new Sidecars(folder, site.layout(), site.clock(), reporter);
        this.clusterNotes = new ClusterNotes(site, sidecars);
    }

    @Override
    public StoreId id() {
        return site.id();
    }

    @Override
    public String scheme() {
        return folder.traits().scheme();
    }

    @Override
    public String prefix() {
        return folder.location("");
    }

    @Override
    public String address() {
        return folder.address();
    }

    @Override
    public boolean isOnDisk() {
        return folder.traits().isOnDisk();
    }

    @Override
    public int parallelism() {
        return folder.traits().parallelism();
    }

    @Override
    public List<Copy> list() {
        site.place().admit(PlaceCheck.Use.READ);
        sidecars.forget();
        origins.clear();
        List<Blob> entries = folder.list("");
        folders = entries.stream()
                .filter(Blob::isRealFolder)
                .map(Blob::name)
                .sorted()
                .toList();
        return entries.stream()
                .filter(this::counts)
                .flatMap(blob -> copyOf(blob).stream())
                .sorted(Copy.OLDEST_FIRST)
                .toList();
    }

    @Override
    public List<String> folders() {
        return folders;
    }

    @Override
    public boolean wasWrittenTo() {
        return (isOnDisk() || folders.contains(Layout.METADATA))
                && sidecars.has(site.layout().marker());
    }

    @Override
    public Optional<ClusterNotes> clusterNotes() {
        return Optional.of(clusterNotes);
    }

    @Override
    public Optional<CheckLog> checks() {
        return Optional.of(new CheckLog(site, sidecars));
    }

    /** In a bucket, an empty object stands for a folder. */
    boolean counts(Blob blob) {
        return SnapshotName.parse(blob.name()).isListed() && (blob.size() > 0 || isOnDisk());
    }

    private Optional<Copy> copyOf(Blob blob) {
        SnapshotName name = SnapshotName.parse(blob.name());
        if (blob.linkTarget().isEmpty()) {
            links.remove(name);
        } else {
            links.put(name, Path.of(blob.linkTarget()));
        }
        if (blob.kind() == Blob.Kind.LINK_THAT_CANNOT_BE_FOLLOWED && badLinks.add(blob.name())) {
            reporter.warn("Passing over a link: cannot follow the link " + location(name));
        }
        return blob.isFile()
                ? Optional.of(Copy.found(id(), name, location(name), blob.size(), blob.modified()))
                : Optional.empty();
    }

    @Override
    public Optional<Copy> find(SnapshotName name) {
        site.place().admit(PlaceCheck.Use.READ);
        return folder.stat(name.toString()).flatMap(this::copyOf);
    }

    @Override
    public Optional<Path> linkTarget(Copy copy) {
        return Optional.ofNullable(links.get(copy.name()));
    }

    /** The folder in which a copy's name leads to that copy. */
    BlobFolder holding(Copy copy) {
        return folder;
    }

    @Override
    public Optional<Origin> origin(Copy copy) {
        Optional<Origin> origin = origins.get(copy);
        if (origin == null) {
            origin = holding(copy).tags(copy.name().toString()).map(OriginTags::read);
            origins.put(copy, origin);
        }
        return origin;
    }

    @Override
    public Map<String, String> metadata(Copy copy) {
        return sidecars.metadata(copy.name());
    }

    @Override
    public Optional<Summary> summary(Copy copy) {
        return sidecars.summary(copy.name());
    }

    @Override
    public void describe(Copy copy, Summary summary) {
        sidecars.requireOwn(copy);
        sidecars.putSummary(copy.name(), summary.withOrigin(site.asStored(summary.origin())));
    }

    @Override
    public Optional<KeysFile> keys(Copy copy) {
        return sidecars.keys(copy.name());
    }

    @Override
    public <T> T read(Copy copy, Format.Reader<T> reader) {
        try (InputStream content = holding(copy)
                .open(copy.name().toString())
                .orElseThrow(() -> new NoSuchFileException(copy.location()))) {
            return reader.read(content);
        } catch (IOException e) {
            throw Failure.cannot("read", file(copy).map(Path::toString).orElse(copy.location()), e);
        }
    }

    @Override
    public byte[] readRange(Copy copy, long offset, int length) {
        return holding(copy).read(copy.name().toString(), offset, length).orElse(new byte[0]);
    }

    @Override
    public boolean looksWhole(Copy copy) {
        try {
            return Store.super.looksWhole(copy);
        } catch (Failure e) {
            if (Archived.caused(e)) {
                return true; // It cannot be read, and it was only ever stored complete.
            }
            throw e;
        }
    }

    @Override
    public Copy put(SnapshotName name, GrowingFile content, Marks marks) {
        long size = new StoreWriter(site, sidecars, name, content, marks).write();
        return Copy.found(id(), name, location(name), size, site.clock().instant());
    }

    @Override
    public Blobs.Removal remove(Copy copy) {
        site.place().admit(PlaceCheck.Use.DELETE);
        Blobs.Removal removal = folder.delete(copy.name().toString());
        origins.remove(copy);
        sidecars.remove(copy.name());
        return removal;
    }

    @Override
    public void sweep(Orphans orphans) {
        folder.abortLeftovers();
        if (site.terms().appendOnly()) {
            return;
        }
        Set<String> listed = folder.list("").stream().map(Blob::name).collect(toSet());
        sidecars.summariesWritten().forEach((name, written) -> {
            // Metadata is named as its snapshot, and that may end in anything. And a listing may be late, or
            // incomplete.
            if (!listed.contains(name.toString())
                    && !listed.contains(name + SummaryJson.SUFFIX)
                    && orphans.mayGo(written, () -> sidecars.summary(name).orElse(Summary.illegible("it has gone")))
                    && folder.tags(name.toString()).isEmpty()
                    && !holds(name)) {
                site.place().admit(PlaceCheck.Use.DELETE);
                sidecars.removeSummary(name);
            }
        });
    }

    @Override
    public Map<Blobs.Right, Failure> lackingRights(Set<Blobs.Right> needed) {
        return new RightsProbe(site).lacking(needed, needed.contains(Blobs.Right.DELETE) && !isLocked());
    }

    @Override
    public Optional<String> hintAtNeighbours() {
        List<String> places = FolderSearch.around(folder, looksAbove(), reporter);
        return places.isEmpty()
                ? Optional.empty()
                : Optional.of("The store " + id() + " has no snapshots in " + prefix() + ", but there are some in "
                        + Text.some(places) + ". " + (id().isBuiltIn() ? "--" : "Its key ")
                        + folder.traits().folderKey() + " says where to look.");
    }

    protected boolean looksAbove() {
        return true;
    }

    @Override
    public List<Copy> hidden() {
        return isOnDisk() ? List.of() : new AllVersions(site).onlyHidden();
    }

    @Override
    public boolean isLocked() {
        // A store that will not say may be.
        return reporter.attempt("the store's locks", () -> folder.ask("", (blobs, _) -> blobs.mayLock()))
                .orElse(true);
    }
}
