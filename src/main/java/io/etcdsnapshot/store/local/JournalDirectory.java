package io.etcdsnapshot.store.local;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The journal on the node's own disk, or in a store that is a directory. */
public final class JournalDirectory implements JournalFolder {
    private final Path directory;
    private final Optional<Path> share;
    private final Headroom headroom;
    private final DirectoryStore bases;

    /** @param share a directory that has to be there, since it may be one that is not mounted */
    public JournalDirectory(
            StoreId id,
            Path directory,
            Optional<Path> share,
            Headroom headroom,
            String node,
            Clock clock,
            Reporter reporter) {
        this.directory = directory;
        this.share = share;
        this.headroom = headroom;
        Path place = directory.resolve(BASES);
        this.bases = new DirectoryStore(
                id,
                new SnapshotDir(place, place.toString(), true, place.resolve(".metadata")),
                headroom,
                node,
                clock,
                reporter);
    }

    public Path path(String path) {
        return directory.resolve(path);
    }

    /** Without the right to look, it counts as absent: whoever has never run a journal must not need that right. */
    public boolean exists() {
        return Files.isDirectory(directory);
    }

    private void requireShare() {
        if (share.filter(Files::notExists).isPresent()) {
            throw Failure.of(
                    "the directory " + share.get() + " does not exist", "create it, or mount the share that holds it");
        }
    }

    @Override
    public StoreId id() {
        return bases.id();
    }

    @Override
    public String location(String path) {
        return "file://" + directory + "/" + path;
    }

    @Override
    public boolean isOnDisk() {
        return true;
    }

    @Override
    public Map<String, Long> list(String subfolder) {
        requireShare();
        try {
            return (exists() ? Trees.entries(path(subfolder)) : List.<Path>of())
                    .stream().map(Path::toFile).collect(toMap(File::getName, File::length));
        } catch (IOException e) {
            throw Failure.cannot("list", path(subfolder), e);
        }
    }

    @Override
    public Optional<byte[]> read(String path, int limit) {
        try (InputStream content = Files.newInputStream(path(path))) {
            return Optional.of(content.readNBytes(limit));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw Failure.cannot("read", path(path), e);
        }
    }

    @Override
    public void put(String path, byte[] content) {
        Path parent = Trees.parent(path(path));
        create(parent);
        headroom.require(parent, content.length);
        try {
            PrivateFiles.replace(path(path), content, "rw-------");
        } catch (IOException e) {
            throw Failure.cannot("write", path(path), e);
        }
    }

    /** Makes this directory, or one within it. */
    public void create(Path folder) {
        requireShare();
        try {
            PrivateFiles.createDirectories(folder);
        } catch (IOException e) {
            throw Failure.cannot("create", folder, e);
        }
    }

    @Override
    public void remove(String path) {
        try {
            Trees.remove(path(path));
        } catch (IOException e) {
            throw Failure.cannot("remove", path(path), e);
        }
    }

    @Override
    public void removeSubfolder(String subfolder) {
        remove(subfolder);
    }

    @Override
    public DirectoryStore bases() {
        requireShare();
        return bases;
    }

    @Override
    public List<Copy> listBases() {
        return exists() ? bases().list() : List.of();
    }
}
