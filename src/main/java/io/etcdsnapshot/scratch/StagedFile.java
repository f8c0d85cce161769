package io.etcdsnapshot.scratch;

import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.BlockOutput;
import io.etcdsnapshot.base.Failure;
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
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/**
 * A file that nobody sees until it is whole and on stable storage. It has no name before then, so a crash leaves
 * nothing. Where the file system cannot do that it is a hidden {@code .part} file, which the next save sweeps.
 */
public final class StagedFile extends BlockOutput {
    /** How often the kernel is told to start writing, so that the last sync is short, and the room is checked. */
    private static final long STRIDE = 2 << 20;

    private static final long COPY_STRIDE = 16 << 20;

    private final Path target;
    private final Path directory;
    private final Headroom headroom;
    private final Optional<Descriptor> unnamed;
    private final Path staged;
    private final FileChannel channel;
    private final GrowingFile growing;

    private long size;
    private long flushed;
    private boolean named;

    /**
     * Starts a file that will be named {@code target}.
     *
     * @param largestSize what the file may grow to
     */
    public static StagedFile create(Path target, long largestSize, Headroom headroom) {
        Path directory = requireNonNull(target.getParent());
        try {
            return new StagedFile(target, largestSize, headroom, Descriptor.ofUnnamedFile(directory));
        } catch (IOException e) {
            throw Failure.cannot("write in", directory, e);
        }
    }

    StagedFile(Path target, long largestSize, Headroom headroom, Optional<Descriptor> unnamed) throws IOException {
        super(512 << 10);
        this.target = target;
        this.directory = requireNonNull(target.getParent());
        this.headroom = headroom;
        this.unnamed = unnamed;
        this.staged = unnamed.isPresent()
                ? unnamed.get().path()
                : PrivateFiles.create(directory.resolve("." + target.getFileName() + SnapshotName.PART));
        this.channel = FileChannel.open(staged, StandardOpenOption.WRITE);
        this.growing = new GrowingFile(staged, largestSize);
    }

    public GrowingFile growing() {
        return growing;
    }

    public long size() {
        return size + pending();
    }

    @Override
    protected void take(ByteBuffer block) {
        try {
            while (block.hasRemaining()) {
                size += channel.write(block);
            }
        } catch (IOException e) {
            throw Failure.cannot("write", target, e);
        }
        grown();
    }

    /** Has the kernel copy a file's first bytes in, which on some file systems takes no time and no room. A failure abandons this file. */
    public void fillFrom(Path file, long length) {
        try (var source = FileChannel.open(file)) {
            for (; size < length; grown()) {
                long count = source.transferTo(size, Math.min(COPY_STRIDE, length - size), channel);
                if (count == 0) {
                    throw new EOFException("it was cut short while it was being read");
                }
                size += count;
            }
        } catch (IOException e) {
            throw Failure.cannot("copy", file + " to " + directory, e);
        } finally {
            if (size < length) {
                growing.abandonUnlessPublished();
            }
        }
    }

    private void grown() {
        growing.grownTo(size);
        if (size - flushed >= STRIDE) {
            unnamed.ifPresent(file -> file.startWriteback(flushed, size - flushed));
            flushed = size;
            requireRoom();
        }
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
        try (var file = FileChannel.open(staged, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            T result = edit.applyTo(file);
            size = file.size();
            growing.grownTo(size);
            return result;
        }
    }

    /** An edit that grows the file asks this as it goes. */
    public void requireRoom() {
        headroom.require(directory, 0);
    }

    /** Lets the readers come to their end, with the file still unnamed. It can be published later. */
    public void finishUnnamed(Summary summary) {
        flush();
        growing.describeAs(summary);
        growing.published(staged);
    }

    /** Syncs the file and gives it its name. Returns false, and replaces nothing, if that name is taken. */
    public boolean publish() {
        return publishAs(target);
    }

    /** As {@link #publish}, under another name on the same mount. */
    public boolean publishAs(Path name) {
        flush();
        try {
            channel.force(true);
            // No reader may open the staged path while the name changes.
            synchronized (growing) {
                link(name);
                PrivateFiles.sync(Trees.parent(name));
                growing.published(name);
                named = true;
            }
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (IOException e) {
            throw Failure.cannot("write", target, e);
        }
    }

    private void link(Path name) throws IOException {
        if (unnamed.isPresent()) {
            unnamed.get().link(name);
            return;
        }
        try {
            Files.createLink(name, staged);
        } catch (FileSystemException noHardLinksOrTaken) {
            Files.move(staged, name); // This refuses a name that is taken, too.
        }
        Files.deleteIfExists(staged);
    }

    /** Discards the file, unless it was published. */
    @Override
    public void close() {
        if (!named) {
            growing.withdraw();
        }
        try (channel) {
            if (unnamed.isEmpty()) {
                Files.deleteIfExists(staged);
            }
        } catch (IOException e) {
            throw Failure.cannot("remove", staged, e);
        } finally {
            unnamed.ifPresent(Descriptor::close);
        }
    }
}
