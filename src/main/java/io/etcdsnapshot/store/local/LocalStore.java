package io.etcdsnapshot.store.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.distribution.SnapshotDir;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotNames;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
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

/** The snapshot directory, and the sidecars beside it. */
public final class LocalStore implements Store {
    /** A {@code .part} file that has not grown for this long has no writer, on whichever node it began. */
    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    private final SnapshotDir dir;
    private final String prefix;
    private @Nullable Set<String> nestedNames;

    public LocalStore(SnapshotDir dir) {
        this.dir = dir;
        String spelled = dir.asConfigured();
        this.prefix = "file://" + (spelled.isEmpty() || spelled.endsWith("/") ? spelled : spelled + "/");
    }

    public Path directory() {
        return dir.path();
    }

    public Path path(String name) {
        return dir.path().resolve(name);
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
    public Storage storage() {
        return Storage.LOCAL;
    }

    @Override
    public String prefix() {
        return prefix;
    }

    @Override
    public Optional<String> nameAt(String location) {
        return Store.super.nameAt(location).or(() -> Store.nameBehind(dir.path() + "/", location));
    }

    @Override
    public List<Copy> list() {
        return names().stream()
                .filter(SnapshotNames::isListed)
                .flatMap(name -> stat(name).stream())
                .sorted(Copy.OLDEST_FIRST)
                .toList();
    }

    private List<String> names() {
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
    public Optional<Copy> find(String name) {
        requireDirectory();
        return stat(name);
    }

    private Optional<Copy> stat(String name) {
        try {
            var file = Files.readAttributes(path(name), BasicFileAttributes.class);
            return file.isRegularFile()
                    ? Optional.of(Copy.found(
                            Storage.LOCAL,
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
    public boolean holds(String name) {
        requireDirectory();
        return Files.exists(path(name), NOFOLLOW_LINKS) || nested().contains(name);
    }

    private synchronized Set<String> nested() {
        if (nestedNames == null) {
            try (Stream<Path> below = Files.walk(dir.path().resolve("."))) {
                nestedNames = below.filter(
                                file -> file.getNameCount() > dir.path().getNameCount() + 2)
                        .map(file -> file.getFileName().toString())
                        .collect(toSet());
            } catch (IOException | UncheckedIOException e) {
                nestedNames = Set.of();
            }
        }
        return nestedNames;
    }

    /** Whether this second is in use, by a snapshot in either form or by one that the server is downloading. */
    public boolean isTaken(String name) {
        String plain = SnapshotNames.withoutZip(name);
        return Stream.of("", SnapshotNames.ZIP, SnapshotNames.PART)
                .anyMatch(suffix -> Files.exists(path(plain + suffix), NOFOLLOW_LINKS));
    }

    /** Removes the hidden {@code .part} files that killed runs left. The caller holds this node's lock. */
    public void sweep(String series, String node, Instant now) {
        for (String name : names()) {
            if (name.startsWith(".") && name.endsWith(SnapshotNames.PART)) {
                String intended = name.substring(0, name.length() - SnapshotNames.PART.length());
                // On a shared disk, another node's may still be growing.
                boolean ours = SnapshotNames.timeOf(intended)
                        .filter(time -> SnapshotNames.withoutZip(intended)
                                .equals("." + SnapshotNames.of(series, node, time, false)))
                        .isPresent();
                boolean stale = path(name).toFile().lastModified()
                        < now.minus(ABANDONED_AFTER).toEpochMilli();
                if (ours || (stale && SnapshotNames.timeOf(intended).isPresent())) {
                    var _ = path(name).toFile().delete(); // One that stays does no harm to this save.
                }
            }
        }
    }

    @Override
    public Optional<Origin> origin(Copy snapshot) {
        return stat(snapshot.name()).map(_ -> new Origin("", "", "", TokenMark.read(path(snapshot.name()))));
    }

    @Override
    public Map<String, String> metadata(Copy snapshot) {
        // A snapshot is as good without its sidecar.
        return Attempt.of(() -> SmallFiles.read(sidecar(snapshot.name())))
                .value()
                .map(json -> Json.strings(Json.parse(json)))
                .orElse(Map.of());
    }

    public void writeSidecar(String name, Map<String, String> metadata) {
        try {
            PrivateFiles.createDirectories(dir.sidecars());
            PrivateFiles.replace(
                    sidecar(name), Json.compact(Json.object(metadata)).getBytes(UTF_8), "rwx------");
        } catch (IOException e) {
            throw Failure.cannot("write", sidecar(name), e);
        }
    }

    /** Removes a sidecar whose snapshot is not there. An orphan that stays does no harm. */
    public void removeOrphanedSidecar(String name) {
        if (!path(name).toFile().exists()) {
            var _ = sidecar(name).toFile().delete();
        }
    }

    private Path sidecar(String name) {
        return dir.sidecars().resolve(name);
    }

    @Override
    public <T> T read(Copy snapshot, Reader<T> reader) {
        try (InputStream content = Files.newInputStream(path(snapshot.name()))) {
            return reader.read(content);
        } catch (IOException e) {
            throw Failure.cannot("read", path(snapshot.name()), e);
        }
    }

    @Override
    public boolean looksWhole(Copy snapshot) {
        return Store.looksWhole(snapshot, length -> {
            try (InputStream content = Files.newInputStream(path(snapshot.name()))) {
                content.skipNBytes(snapshot.size() - length);
                return content.readNBytes(length);
            } catch (IOException e) {
                Interrupted.check();
                return new byte[0]; // What cannot be read does not count as whole.
            }
        });
    }

    @Override
    public Removal remove(Copy snapshot) {
        try {
            Files.deleteIfExists(path(snapshot.name()));
        } catch (IOException e) {
            throw Failure.cannot("remove files in", dir.path(), e);
        }
        removeOrphanedSidecar(snapshot.name());
        return Removal.FREED;
    }
}
