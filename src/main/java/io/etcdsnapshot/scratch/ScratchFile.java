package io.etcdsnapshot.scratch;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.BlockOutput;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.os.Descriptor;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A file that nobody sees, unless it is published once it is whole and on stable storage. It has no name before then, so a
 * crash leaves nothing. Where the file system cannot do that, as on NFS, one that may be published is a hidden {@code .part}
 * file, which the next run removes, and any other loses its name as soon as it is open.
 */
public final class ScratchFile extends BlockOutput {
    /** How often the kernel is told to start writing, so that the last sync is short, and the room is checked. */
    private static final long STRIDE = 2 << 20;

    private static final long COPY_STRIDE = 16 << 20;

    /** The kernel caches a larger write in larger runs of memory, which a virtual machine may have to get back from its host. */
    private static final int LARGEST_WRITE = 32 << 10;

    /** Release 2 left out the "etcd-". */
    private static final Pattern LEFT_BEHIND = Pattern.compile("\\.(etcd-)?snapshot-\\d+\\.part");

    /** How a file with no name is made, if that can be done. */
    @FunctionalInterface
    interface Unnamed {
        Optional<Descriptor> in(Path directory) throws IOException;
    }

    private final String what;
    private final Descriptor file;
    private final Optional<Path> part;
    private final boolean publishable;
    private final Runnable requireRoom;
    private final FileChannel channel;
    private final GrowingFile growing;
    private long size;
    private long flushed;
    private boolean named;

    private ScratchFile(
            String what,
            Descriptor file,
            Optional<Path> part,
            boolean publishable,
            long largestSize,
            Runnable requireRoom)
            throws IOException {
        super(512 << 10);
        this.what = what;
        this.file = file;
        this.part = part;
        this.publishable = publishable;
        this.requireRoom = requireRoom;
        this.channel = FileChannel.open(file.path(), StandardOpenOption.READ, StandardOpenOption.WRITE);
        this.growing = new GrowingFile(file.path(), largestSize);
    }

    /** Starts one that is only to be read back. */
    static ScratchFile in(Path directory, long largestSize, Runnable requireRoom, Unnamed unnamed) throws IOException {
        Descriptor file = unnamed.in(directory).orElse(null);
        if (file == null) {
            Path briefly = partOf(fresh(directory));
            file = Descriptor.ofNewFile(briefly);
            Files.delete(briefly);
        }
        return new ScratchFile(
                "a scratch file in " + directory, file, Optional.empty(), false, largestSize, requireRoom);
    }

    /** Starts a copy in a store, which sweeps its own directory. */
    public static ScratchFile toBecome(Path target, long largestSize, Headroom headroom) {
        return toBecome(target, target.toString(), largestSize, headroom, Descriptor::ofUnnamedFile);
    }

    /** Starts one that may be published on this directory's mount, and removes what killed runs have left there. */
    public static ScratchFile toPublishIn(Path directory, long largestSize, Headroom headroom) {
        return toPublishIn(directory, largestSize, headroom, Descriptor::ofUnnamedFile);
    }

    public static ScratchFile toPublishIn(Path directory, long largestSize, Headroom headroom, Unnamed unnamed) {
        for (String name : requireNonNullElse(directory.toFile().list(), new String[0])) {
            if (LEFT_BEHIND.matcher(name).matches()) {
                removeUnlessInUse(directory.resolve(name));
            }
        }
        return toBecome(fresh(directory), "the snapshot in " + directory, largestSize, headroom, unnamed);
    }

    private static ScratchFile toBecome(
            Path target, String what, long largestSize, Headroom headroom, Unnamed unnamed) {
        Path directory = Trees.parent(target);
        try {
            Descriptor file = unnamed.in(directory).orElse(null);
            Optional<Path> part = file == null ? Optional.of(partOf(target)) : Optional.empty();
            return new ScratchFile(
                    what,
                    file == null ? Descriptor.ofNewFile(part.orElseThrow()) : file,
                    part,
                    true,
                    largestSize,
                    () -> headroom.require(directory, 0));
        } catch (IOException e) {
            throw Failure.cannot("write in", directory, e);
        }
    }

    private static Path fresh(Path directory) {
        return directory.resolve("etcd-snapshot-" + Long.toUnsignedString(System.nanoTime()));
    }

    private static Path partOf(Path target) {
        return target.resolveSibling("." + target.getFileName() + SnapshotName.PART);
    }

    /** Whether the maker of a {@code .part} file still has it open, or it is none of ours. */
    public static boolean isInUse(Path part) {
        return !Files.isRegularFile(part, NOFOLLOW_LINKS) || Descriptor.isLocked(part);
    }

    /** An empty one may be so new that its maker has yet to lock it. */
    private static void removeUnlessInUse(Path part) {
        if (part.toFile().length() > 0 && !isInUse(part)) {
            var _ = part.toFile().delete(); // Another user's stays.
        }
    }

    public GrowingFile growing() {
        return growing;
    }

    public long size() {
        return size + pending();
    }

    @Override
    protected void take(ByteBuffer block) {
        if (!publishable) {
            requireRoom();
        }
        try {
            for (int end = block.limit(); block.position() < end; ) {
                size += channel.write(block.limit(Math.min(end, block.position() + LARGEST_WRITE)));
            }
        } catch (IOException e) {
            throw Failure.cannot("write", what, e);
        }
        grown();
    }

    /** Has the kernel copy a file's first bytes in, which on some file systems takes no time and no room. A failure abandons this file. */
    public void fillFrom(Path original, long length) {
        try (var source = FileChannel.open(original)) {
            for (; size < length; grown()) {
                long count = source.transferTo(size, Math.min(COPY_STRIDE, length - size), channel);
                if (count == 0) {
                    throw new EOFException("it was cut short while it was being read");
                }
                size += count;
            }
        } catch (IOException e) {
            throw Failure.cannot("copy", original + " to " + what, e);
        } finally {
            if (size < length) {
                growing.abandonUnlessPublished();
            }
        }
    }

    private void grown() {
        growing.grownTo(size);
        if (publishable && size - flushed >= STRIDE) {
            file.startWriteback(flushed, size - flushed);
            flushed = size;
            requireRoom();
        }
    }

    /** What has been written so far, if that is a plain snapshot. It can be read until this is closed. */
    public Database snapshot() {
        flush();
        return Database.inSnapshot(channel::read, size);
    }

    /** Opens what has been written so far, for reading. */
    public FileChannel open() throws IOException {
        flush();
        return growing.open();
    }

    public void copyTo(OutputStream out) {
        try (InputStream content = Channels.newInputStream(open())) {
            content.transferTo(out);
        } catch (IOException e) {
            throw Failure.cannot("write", "the snapshot", e);
        }
    }

    /** Work on a file that can be read and written anywhere. */
    @FunctionalInterface
    public interface Edit<T> {
        T applyTo(FileChannel file) throws IOException;
    }

    /** Changes what has been written so far. Nothing more can be written behind it. */
    public <T> T edit(Edit<T> edit) throws IOException {
        flush();
        T result = edit.applyTo(channel.position(0));
        size = channel.size();
        growing.grownTo(size);
        return result;
    }

    /** An edit that grows the file asks this as it goes. */
    public void requireRoom() {
        requireRoom.run();
    }

    /** Lets the readers come to their end, with the file still unnamed. It can be published later. */
    public void finishUnnamed(Summary summary) {
        flush();
        growing.describeAs(summary);
        growing.published(file.path());
    }

    /** For a thread that has time to spare, so that {@link #publishAs} has little left to wait for. */
    public void syncAhead() {
        try {
            if (publishable) {
                channel.force(true);
            }
        } catch (IOException e) {
            throw Failure.cannot("write", what, e);
        }
    }

    /** Syncs the file and gives it a name on its mount. Returns false, and replaces nothing, if that name is taken. */
    public boolean publishAs(Path name) {
        flush();
        try {
            channel.force(true);
            // No reader may open the staged path while the name changes.
            synchronized (growing) {
                link(name);
                named = true;
                PrivateFiles.sync(Trees.parent(name));
                growing.published(name);
            }
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (IOException e) {
            throw Failure.cannot("write", what, e);
        }
    }

    private void link(Path name) throws IOException {
        if (part.isEmpty()) {
            file.link(name);
            return;
        }
        PrivateFiles.linkOrMove(part.get(), name);
        Files.deleteIfExists(part.get());
        file.unlock(); // It may be etcd's database now, which etcd locks.
    }

    /** Unless it was published it is emptied, so that a reader which is stuck cannot hold on to its space. */
    @Override
    public synchronized void close() {
        if (!named) {
            growing.withdraw();
        }
        try (file;
                channel) {
            if (!named && channel.isOpen() && !Thread.currentThread().isInterrupted()) {
                channel.truncate(0);
            }
        } catch (IOException _) {
            // Nothing in it was to last.
        }
        part.ifPresent(path -> {
            var _ = path.toFile().delete(); // The next run removes one that stays.
        });
    }

    @Override
    public String toString() {
        return what;
    }
}
