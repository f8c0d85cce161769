package io.etcdsnapshot.store.directory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Label;
import io.etcdsnapshot.store.blob.Payload;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A directory as a back end. Only its owner may read what we put there.
 *
 * @param asConfigured the spelling in locations
 * @param mayCreate false if its absence may mean an unmounted share
 * @param node whose leftovers are ours
 */
public record DirectoryBlobs(
        Path root, String asConfigured, boolean mayCreate, Headroom headroom, String node, InstantSource clock)
        implements Blobs {
    static final Traits TRAITS = new Traits("file", true, 1, "dir");

    /** The one tag that a file may have. Releases 1 and 2 noted it in an extended attribute, and release 1 nowhere else. */
    public static final String TOKEN_HASH = "token-hash";

    private static final int LONGEST_NAME = 255;

    @Override
    public Traits traits() {
        return TRAITS;
    }

    @Override
    public String location() {
        return "file://" + (asConfigured.isEmpty() || asConfigured.endsWith("/") ? asConfigured : asConfigured + "/");
    }

    public Path file(String path) {
        return path.startsWith("../") ? root.resolve(path).normalize() : root.resolve(path);
    }

    public void requireRoot() {
        if (!mayCreate && Files.notExists(root)) {
            throw Failure.of(
                    "the snapshot directory " + root + " does not exist",
                    "create it, or mount the share that holds it");
        }
    }

    public void createFolder(Path folder) {
        requireRoot();
        try {
            PrivateFiles.createDirectories(folder);
        } catch (IOException e) {
            throw Failure.cannot("create", folder, e);
        }
    }

    @Override
    public List<Blob> list(String folder, int enough) {
        requireRoot();
        try (Stream<Path> entries = Files.list(file(folder))) {
            return entries.limit(enough)
                    .flatMap(entry -> describe(entry).stream())
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw Failure.cannot("list", file(folder), e);
        } catch (UncheckedIOException e) {
            throw Failure.cannot("list", file(folder), requireNonNull(e.getCause()));
        }
    }

    @Override
    public Optional<Blob> stat(String path) {
        Optional<Blob> found = path.contains("\0") ? Optional.empty() : describe(file(path));
        if (found.isEmpty()) {
            requireRoot();
        }
        return found;
    }

    private static Optional<Blob> describe(Path file) {
        Heartbeat.current().run();
        String name = String.valueOf(file.getFileName());
        try {
            var own = Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS);
            return Optional.of(own.isSymbolicLink() ? follow(name, file) : blob(name, own, ""));
        } catch (IOException e) {
            // No file can lie in what is no directory, or bear too long a name.
            if (e instanceof NoSuchFileException
                    || Files.isRegularFile(Trees.parent(file))
                    || name.getBytes(UTF_8).length > LONGEST_NAME) {
                return Optional.empty();
            }
            throw Failure.cannot("read", file, e);
        }
    }

    /** One link that leads nowhere must not cost the listing. */
    private static Blob follow(String name, Path link) {
        try {
            Path target = link.toRealPath();
            return blob(name, Files.readAttributes(target, BasicFileAttributes.class), target.toString());
        } catch (IOException e) {
            return new Blob(
                    name,
                    e instanceof NoSuchFileException ? Blob.Kind.OTHER : Blob.Kind.LINK_THAT_CANNOT_BE_FOLLOWED,
                    0,
                    Instant.EPOCH,
                    "",
                    "");
        }
    }

    private static Blob blob(String name, BasicFileAttributes file, String linkTarget) {
        Blob.Kind kind =
                file.isRegularFile() ? Blob.Kind.FILE : file.isDirectory() ? Blob.Kind.FOLDER : Blob.Kind.OTHER;
        return new Blob(name, kind, file.size(), file.lastModifiedTime().toInstant(), "", linkTarget);
    }

    @Override
    public Optional<Map<String, String>> tags(String path) {
        return stat(path).filter(Blob::isFile).map(_ -> {
            try {
                String mark = Files.getAttribute(file(path), "user:etcd-snapshot." + TOKEN_HASH) instanceof byte[] bytes
                        ? new String(bytes, UTF_8)
                        : "";
                return mark.matches("\\p{XDigit}+") ? Map.of(TOKEN_HASH, mark) : Map.of();
            } catch (IOException | UnsupportedOperationException | IllegalArgumentException _) {
                return Map.of(); // Most files have none.
            }
        });
    }

    @Override
    public Optional<InputStream> read(String path, long offset, long length) {
        Optional<Blob> found = stat(path);
        // Opening a FIFO would wait for ever.
        if (found.filter(not(Blob::isFile)).isPresent()) {
            throw Failure.of(file(path) + " is not a regular file");
        }
        try {
            return found.isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                            Channels.newInputStream(FileChannel.open(file(path)).position(offset)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw Failure.cannot("read", file(path), e);
        }
    }

    @Override
    public boolean create(String path, Payload content, Label label) {
        return label.kind() == Label.Kind.COPY
                ? createInOnePart(path, content, label)
                : writeSmall(path, content, label, false);
    }

    @Override
    public void replace(String path, Payload content, Label label) {
        var _ = writeSmall(path, content, label, true);
    }

    private boolean writeSmall(String path, Payload content, Label label, boolean replacing) {
        Path file = file(path);
        createFolder(Trees.parent(file));
        // A disk that is nearly full still takes the summary of a copy that it has.
        if (label.kind() != Label.Kind.SIDECAR) {
            headroom.require(Trees.parent(file), content.size());
        }
        try {
            byte[] bytes = content.send().readAllBytes();
            if (replacing) {
                PrivateFiles.replace(file, bytes, "rw-------");
            } else {
                PrivateFiles.createWhole(file, bytes);
            }
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (IOException e) {
            throw Failure.cannot("write", file, e);
        }
    }

    @Override
    public Staged stage(String path, long largestSize, Label label) {
        Path target = file(path);
        createFolder(Trees.parent(target));
        headroom.require(Trees.parent(target), largestSize);
        ScratchFile file = ScratchFile.toBecome(target, largestSize, headroom);
        return new Staged() {
            // The parts come in their order, and none comes twice, since nothing here is tried again.

            @Override
            public void put(int number, Payload part) {
                try {
                    part.send().transferTo(file);
                } catch (IOException e) {
                    throw Failure.cannot("write", target, e);
                }
                // Else all would pile up in memory, and a slow share would be silent for too long at the end.
                file.flush();
                file.syncAhead();
            }

            @Override
            public boolean commit() {
                return file.publishAs(target);
            }

            @Override
            public void release() {
                file.close();
            }
        };
    }

    @Override
    public Removal delete(String path) {
        try {
            if (path.endsWith("/")) {
                Trees.remove(file(path));
            } else {
                Files.deleteIfExists(file(path));
            }
            return Removal.FREED;
        } catch (IOException e) {
            throw Failure.cannot("remove files in", Trees.parent(file(path)), e);
        }
    }

    @Override
    public boolean isOwn(String path) {
        return PrivateFiles.isOwn(file(path));
    }

    @Override
    public void abortLeftovers(String folder) {
        for (String name : requireNonNullElse(file(folder).toFile().list(), new String[0])) {
            if (name.startsWith(".") && name.endsWith(SnapshotName.PART)) {
                SnapshotName hidden = SnapshotName.parse(name.substring(0, name.length() - SnapshotName.PART.length()));
                Path part = file(folder + name);
                // On a shared disk, another node's may still be growing. One of ours may be waiting for a slow store.
                boolean stale = part.toFile().lastModified()
                        < clock.instant().minus(ABANDONED_AFTER).toEpochMilli();
                if (hidden.time().isPresent()
                        && (stale || (hidden.seriesOn(node).isPresent() && !ScratchFile.isInUse(part)))) {
                    var _ = part.toFile().delete(); // One that stays does no harm.
                }
            }
        }
    }
}
