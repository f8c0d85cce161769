package io.etcdsnapshot.store.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.store.GrowingFile;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreEvent;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The snapshot directory. */
public final class LocalStore implements Store {
    /** A {@code .part} file that has not grown for this long has no writer, on whichever node it began. */
    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    private final SnapshotDir dir;
    private final Headroom headroom;
    private final Reporter reporter;
    private final Sidecars sidecars;
    private final String prefix;
    private @Nullable Set<String> nestedNames;

    public LocalStore(SnapshotDir dir, Headroom headroom, Reporter reporter) {
        this.dir = dir;
        this.headroom = headroom;
        this.reporter = reporter;
        this.sidecars = new Sidecars(dir.sidecars(), reporter);
        String spelled = dir.asConfigured();
        this.prefix = "file://" + (spelled.isEmpty() || spelled.endsWith("/") ? spelled : spelled + "/");
    }

    public Path directory() {
        return dir.path();
    }

    public Path path(SnapshotName name) {
        return dir.path().resolve(name.toString());
    }

    /** Creates the default directory. Any other has to be there. */
    public void create() {
        requireDirectory();
        try {
            PrivateFiles.createDirectories(dir.path());
        } catch (IOException e) {
            throw Failure.cannot("create", dir.path(), e);
        }
    }

    public void requireDirectory() {
        if (!dir.isDefault() && Files.notExists(dir.path())) {
            throw Failure.of(
                    "the snapshot directory " + dir.path() + " does not exist",
                    "create it, or mount the share that holds it");
        }
    }

    @Override
    public StoreId id() {
        return StoreId.LOCAL;
    }

    @Override
    public String scheme() {
        return "file";
    }

    @Override
    public String prefix() {
        return prefix;
    }

    @Override
    public boolean isShared() {
        return false;
    }

    @Override
    public int parallelism() {
        return 1;
    }

    @Override
    public Optional<SnapshotName> nameAt(String location) {
        return Store.super.nameAt(location).or(() -> Store.nameBehind(dir.path() + "/", location));
    }

    @Override
    public List<Copy> list() {
        synchronized (this) {
            nestedNames = null;
        }
        return fileNames().stream()
                .map(SnapshotName::parse)
                .filter(SnapshotName::isListed)
                .flatMap(name -> stat(name).stream())
                .sorted(Copy.OLDEST_FIRST)
                .toList();
    }

    private List<String> fileNames() {
        requireDirectory();
        try (Stream<Path> entries = Files.list(dir.path())) {
            return entries.map(entry -> entry.getFileName().toString()).toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw Failure.cannot("list", dir.path(), e);
        } catch (UncheckedIOException e) {
            throw Failure.cannot("list", dir.path(), requireNonNull(e.getCause()));
        }
    }

    @Override
    public Optional<Copy> find(SnapshotName name) {
        requireDirectory();
        return stat(name);
    }

    private Optional<Copy> stat(SnapshotName name) {
        try {
            var file = Files.readAttributes(path(name), BasicFileAttributes.class);
            return file.isRegularFile()
                    ? Optional.of(Copy.found(
                            id(),
                            name,
                            location(name),
                            file.size(),
                            file.lastModifiedTime().toInstant()))
                    : Optional.empty();
        } catch (NoSuchFileException | InvalidPathException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw Failure.cannot("read", path(name), e);
        }
    }

    /** A server also lists what lies in subdirectories, as if it lay at the top. */
    @Override
    public boolean holds(SnapshotName name) {
        requireDirectory();
        return Files.exists(path(name), NOFOLLOW_LINKS) || nested().contains(name.toString());
    }

    private synchronized Set<String> nested() {
        if (nestedNames == null) {
            try (Stream<Path> below = Files.walk(dir.path().resolve("."))) {
                nestedNames = below.filter(
                                file -> file.getNameCount() > dir.path().getNameCount() + 2)
                        .map(file -> file.getFileName().toString())
                        .collect(toSet());
            } catch (IOException | UncheckedIOException e) {
                reporter.debug("Going on without the subdirectories of " + dir.path() + ": " + e);
                nestedNames = Set.of();
            }
        }
        return nestedNames;
    }

    @Override
    public Optional<Origin> origin(Copy copy) {
        return stat(copy.name()).map(_ -> new Origin("", "", "", TokenMark.read(path(copy.name()), reporter)));
    }

    @Override
    public Map<String, String> metadata(Copy copy) {
        return sidecars.read(copy.name());
    }

    @Override
    public <T> T read(Copy copy, Format.Reader<T> reader) {
        try (InputStream content = Files.newInputStream(path(copy.name()))) {
            return reader.read(content);
        } catch (IOException e) {
            throw Failure.cannot("read", path(copy.name()), e);
        }
    }

    @Override
    public byte[] readRange(Copy copy, long offset, int length) {
        try (FileChannel file = FileChannel.open(path(copy.name()))) {
            return Channels.newInputStream(file.position(offset)).readNBytes(length);
        } catch (NoSuchFileException e) {
            return new byte[0];
        } catch (IOException e) {
            throw Failure.cannot("read", path(copy.name()), e);
        }
    }

    /** A file that cannot be read does not count as whole. */
    @Override
    public boolean looksWhole(Copy copy) {
        return reporter.attempt("a look at " + copy.name(), () -> Store.super.looksWhole(copy))
                .orElse(false);
    }

    /** Whether this second is in use, by a snapshot in either form or by one that the server is downloading. */
    public boolean isTaken(SnapshotName name) {
        return Stream.of("", Suffix.ZIP.text(), SnapshotName.PART)
                .anyMatch(ending -> Files.exists(dir.path().resolve(name.stem() + ending), NOFOLLOW_LINKS));
    }

    /** Refuses unless {@code size} more bytes fit. */
    public void requireRoom(long size) {
        headroom.require(dir.path(), size);
    }

    /** Starts a file, which nobody sees until it is given to {@link #publish}. */
    public StagedFile stage(SnapshotName name, long largestSize) {
        return StagedFile.create(path(name), largestSize, headroom);
    }

    /** Makes a staged file a copy. Empty, with nothing replaced, if the name has been taken since. */
    public Optional<Copy> publish(StagedFile file, SnapshotName name, Marks marks) {
        if (!marks.origin().tokenHash().isEmpty()) {
            file.markWith(marks.origin().tokenHash(), reporter);
        }
        try {
            // The sidecar goes first: a server that sees the snapshot records it at once, and never looks again.
            if (!marks.metadata().isEmpty()) {
                Attempt.failureOf(() -> sidecars.write(name, marks.metadata()))
                        .ifPresent(
                                failure -> reporter.report(new StoreEvent.MetadataNotStored(location(name), failure)));
            }
            return file.publish()
                    ? Optional.of(Copy.found(
                            id(),
                            name,
                            location(name),
                            file.size(),
                            Instant.ofEpochMilli(path(name).toFile().lastModified())))
                    : Optional.empty();
        } finally {
            removeOrphanedSidecar(name);
        }
    }

    @Override
    public Copy put(SnapshotName name, GrowingFile content, Marks marks) {
        create();
        content.awaitPublished();
        try (FileChannel source = content.open();
                StagedFile file = stage(name, content.largestSize())) {
            Channels.newInputStream(source).transferTo(file);
            return publish(file, name, marks).orElseThrow(() -> Failure.of(path(name) + " exists already"));
        } catch (IOException e) {
            throw Failure.cannot("read", "the snapshot", e);
        }
    }

    @Override
    public Removal remove(Copy copy) {
        try {
            Files.deleteIfExists(path(copy.name()));
        } catch (IOException e) {
            throw Failure.cannot("remove files in", dir.path(), e);
        }
        removeOrphanedSidecar(copy.name());
        return Removal.FREED;
    }

    private void removeOrphanedSidecar(SnapshotName name) {
        if (!path(name).toFile().exists()) {
            sidecars.remove(name);
        }
    }

    /** Removes the hidden {@code .part} files that killed runs left. The caller holds this node's lock. */
    public void sweep(String series, String node, Instant now) {
        for (String name : fileNames()) {
            if (name.startsWith(".") && name.endsWith(SnapshotName.PART)) {
                SnapshotName hidden = SnapshotName.parse(name.substring(0, name.length() - SnapshotName.PART.length()));
                File file = dir.path().resolve(name).toFile();
                // On a shared disk, another node's may still be growing.
                boolean ours = hidden.seriesOn(node).equals(Optional.of("." + series));
                boolean stale = file.lastModified() < now.minus(ABANDONED_AFTER).toEpochMilli();
                if (ours || (stale && hidden.time().isPresent())) {
                    var _ = file.delete(); // One that stays does no harm to this save.
                }
            }
        }
    }
}
