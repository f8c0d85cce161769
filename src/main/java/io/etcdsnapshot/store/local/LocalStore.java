package io.etcdsnapshot.store.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.BlobStore;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreSite;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.directory.DirectoryBlobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A directory on the node's own disk. A server may share it, and a new snapshot is written straight into it. */
public final class LocalStore extends BlobStore {
    /** Ends the name of a suspect copy that could not be given a summary. With no time at its end, it is in no series. */
    private static final String SET_APART = ".suspect";

    private final DirectoryBlobs directory;
    private @Nullable Attempt<Set<String>> nestedNames;

    public LocalStore(
            StoreId id,
            SnapshotDir dir,
            Function<Path, Layout> layout,
            Headroom headroom,
            String node,
            Clock clock,
            Reporter reporter) {
        this(
                id,
                new DirectoryBlobs(dir.path(), dir.asConfigured(), dir.isDefault(), headroom, node, clock),
                layout.apply(dir.path()),
                clock,
                reporter);
    }

    private LocalStore(StoreId id, DirectoryBlobs directory, Layout layout, Clock clock, Reporter reporter) {
        super(new StoreSite(id, BlobFolder.direct(directory), layout, directory.node(), clock, reporter));
        this.directory = directory;
    }

    public StoreSite site() {
        return site;
    }

    public Path directory() {
        return directory.root();
    }

    public Path path(SnapshotName name) {
        return directory.file(name.toString());
    }

    /** Creates the default directory. Any other has to be there. */
    public void create() {
        directory.createFolder(directory());
    }

    public void requireDirectory() {
        directory.requireRoot();
    }

    /** Removes the hidden {@code .part} files that killed runs left. The caller holds this node's lock. */
    public void abortLeftovers() {
        directory.abortLeftovers("");
    }

    @Override
    public Optional<SnapshotName> nameAt(String location) {
        return super.nameAt(location).or(() -> Store.nameBehind(directory() + "/", location));
    }

    @Override
    public List<Copy> list() {
        synchronized (this) {
            nestedNames = null;
        }
        return super.list();
    }

    /** Nobody has mistyped a default, and what lies beside a server's directory is etcd's. */
    @Override
    protected boolean looksAbove() {
        return !directory.mayCreate();
    }

    @Override
    public Optional<Path> file(Copy copy) {
        return Optional.of(path(copy.name()));
    }

    /** A server also lists what lies in subdirectories, as if it lay at the top. What cannot be looked up may be there. */
    @Override
    public boolean holds(SnapshotName name) {
        requireDirectory();
        return !Files.notExists(path(name), NOFOLLOW_LINKS)
                || nested().value()
                        .map(names -> names.contains(name.toString()))
                        .orElse(true);
    }

    private synchronized Attempt<Set<String>> nested() {
        if (nestedNames == null) {
            nestedNames = Attempt.of(this::walk);
            nestedNames.failure().ifPresent(failure -> reporter.debug(failure.sentence()));
        }
        return nestedNames;
    }

    private Set<String> walk() {
        try {
            return Trees.below(directory().resolve(".")).stream()
                    .filter(file -> file.getNameCount() > directory().getNameCount() + 2)
                    .map(file -> file.getFileName().toString())
                    .collect(toSet());
        } catch (NoSuchFileException e) {
            return Set.of();
        } catch (IOException e) {
            throw Failure.cannot("look below", directory(), e);
        }
    }

    /** Whether this second is in use, by a snapshot in either form or by one that the server is downloading. */
    public boolean isTaken(SnapshotName name) {
        return sidecars.has(site.layout().summaries(name).getFirst())
                || Stream.of("", Suffix.ZIP.text(), SnapshotName.PART)
                        .anyMatch(ending -> Files.exists(directory.file(name.stem() + ending), NOFOLLOW_LINKS));
    }

    /** Refuses unless {@code size} more bytes fit. */
    public void requireRoom(long size) {
        directory.headroom().require(directory(), size);
    }

    /** Starts a file, which nobody sees until it is given to {@link #publish}. */
    public ScratchFile stage(SnapshotName name, long largestSize) {
        return ScratchFile.toBecome(path(name), largestSize, directory.headroom());
    }

    /** Makes a staged file a copy. Empty, with nothing replaced, if the name has been taken since. */
    public Optional<Copy> publish(ScratchFile file, SnapshotName wanted, Marks marks, Summary summary) {
        if (Files.exists(path(wanted), NOFOLLOW_LINKS)) {
            return Optional.empty(); // Its summary is not ours to replace either.
        }
        file.growing().describeAs(summary);
        // The summary goes first, so that no crash leaves a suspect copy looking good.
        SnapshotName name = storeSummary(wanted, summary);
        try {
            // So does the sidecar: a server that sees the snapshot records it at once, and never looks again.
            sidecars.putMetadata(name, marks).ifPresent(reporter::warn);
            if (!file.publishAs(path(name))) {
                sidecars.removeSummary(name);
                return Optional.empty();
            }
            Instant modified = Instant.ofEpochMilli(path(name).toFile().lastModified());
            return Optional.of(Copy.found(id(), name, location(name), file.size(), modified));
        } finally {
            if (Files.notExists(path(name), NOFOLLOW_LINKS)) {
                sidecars.remove(name);
            }
        }
    }

    /** Returns the name that the copy may bear. */
    private SnapshotName storeSummary(SnapshotName name, Summary summary) {
        Optional<Failure> failure = Attempt.failureOf(() -> sidecars.putSummary(name, summary));
        if (failure.isEmpty()) {
            return name;
        } else if (summary.suspicions().isEmpty()) {
            reporter.warn(location(name) + " is stored without its summary: "
                    + failure.get().sentence());
            return name;
        }
        var apart = new SnapshotName(name.stem() + SET_APART, name.suffixes());
        reporter.warn("The snapshot is stored as " + location(apart)
                + ", outside its series, because its summary could not be written: "
                + failure.get().sentence());
        return apart;
    }
}
