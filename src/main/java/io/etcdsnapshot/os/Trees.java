package io.etcdsnapshot.os;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Whole directories: moved for good, copied and removed. */
public final class Trees {
    /** Unlike {@link Files#exists}, it counts a dangling link, and does not take a missing sudo for a missing file. */
    public static boolean exists(Path path) throws IOException {
        try {
            Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
            return true;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /** What is directly in a directory, by name. A missing one holds nothing. */
    public static List<Path> entries(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    /** The path itself if it is there, else the nearest directory above it that is. */
    public static Path nearest(Path path) {
        return Files.exists(path) ? path : nearest(parent(path));
    }

    /** With its links resolved, as far as it exists. */
    public static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            Path parent = path.getParent();
            return parent == null ? path : real(parent).resolve(path.getFileName());
        }
    }

    /** Whether {@code path} is {@code directory} or lies below it, through whatever links and mounts. Neither has to exist. */
    public static boolean isInside(Path directory, Path path) {
        Path real = real(path);
        return real.startsWith(real(directory))
                || Stream.iterate(real, Objects::nonNull, Path::getParent)
                        .anyMatch(above -> isSameFile(above, directory));
    }

    private static boolean isSameFile(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException _) {
            return false;
        }
    }

    public static Path parent(Path path) {
        return requireNonNullElse(path.getParent(), path);
    }

    /** Whether a disk of its own starts here, so that nothing can be renamed out of it. */
    public static boolean isMountPoint(Path directory) throws IOException {
        Path parent = parent(directory);
        try (Descriptor inner = Descriptor.ofDirectory(directory);
                Descriptor outer = Descriptor.ofDirectory(parent)) {
            return !inner.mount().equals(outer.mount())
                    || !Files.getAttribute(directory, "unix:dev").equals(Files.getAttribute(parent, "unix:dev"));
        }
    }

    /** One rename, put on stable storage. It replaces nothing, and makes the directory that it needs. */
    public static void move(Path from, Path to) throws IOException {
        if (exists(to)) {
            throw new FileAlreadyExistsException(to.toString());
        }
        PrivateFiles.createDirectories(parent(to));
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        PrivateFiles.sync(parent(to));
        PrivateFiles.sync(parent(from));
    }

    /** A copy with owners, modes, times and links as they are. Nothing is at the target until all is on stable storage. */
    public static void copyWhole(Path from, Path to) throws IOException {
        Path draft = Path.of(to + ".part");
        remove(draft);
        PrivateFiles.createDirectories(parent(to));
        copy(from, draft);
        move(draft, to);
    }

    private static void copy(Path from, Path to) throws IOException {
        for (Path path : below(from)) {
            Files.copy(path, to.resolve(from.relativize(path)), NOFOLLOW_LINKS, StandardCopyOption.COPY_ATTRIBUTES);
        }
        sync(to);
    }

    public static void sync(Path top) throws IOException {
        for (Path path : below(top).reversed()) {
            if (Files.isDirectory(path, NOFOLLOW_LINKS) || Files.isRegularFile(path, NOFOLLOW_LINKS)) {
                PrivateFiles.sync(path);
            }
        }
    }

    /** One that is not there is no error. */
    public static void remove(Path top) throws IOException {
        for (Path path : exists(top) ? below(top).reversed() : List.<Path>of()) {
            Files.delete(path);
        }
    }

    public static List<Path> below(Path top) throws IOException {
        try (Stream<Path> tree = Files.walk(top)) {
            return tree.toList();
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    /** Whether two paths lie, or would lie, on one file system. It is taken to be so unless it is known not to be. */
    public static boolean mayShareADisk(Path one, Path other) {
        try {
            return Files.getAttribute(nearest(one), "unix:dev").equals(Files.getAttribute(nearest(other), "unix:dev"));
        } catch (IOException _) {
            return true;
        }
    }

    private Trees() {}
}
