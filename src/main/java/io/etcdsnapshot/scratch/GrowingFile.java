package io.etcdsnapshot.scratch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.snapshot.Summary;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot file as an upload or a check sees it: it grows, and in the end is either published or abandoned. The writer
 * never waits for the readers, so a slow bucket cannot slow the stream from etcd.
 */
public final class GrowingFile {
    private enum State {
        GROWING,
        PUBLISHED,
        ABANDONED
    }

    private final long largestSize;
    private Path path;
    private long size;
    private long nextWanted = Long.MAX_VALUE;
    private State state = State.GROWING;
    private @Nullable Summary summary;
    private @Nullable Failure cause;

    public GrowingFile(Path path, long largestSize) {
        this.path = path;
        this.largestSize = largestSize;
    }

    /** A file that was published long ago. */
    public static GrowingFile whole(Path path, Summary summary) {
        long size = summary.fingerprint().stored().size();
        var file = new GrowingFile(path, size);
        file.grownTo(size);
        file.describeAs(summary);
        file.published(path);
        return file;
    }

    public long largestSize() {
        return largestSize;
    }

    public synchronized void grownTo(long newSize) {
        size = newSize;
        if (size >= nextWanted) {
            nextWanted = Long.MAX_VALUE;
            notifyAll();
        }
    }

    /** It must be told before the file is published. */
    public synchronized void describeAs(Summary found) {
        summary = found;
    }

    /** What the file turned out to hold. It waits until the file is published. */
    public synchronized Summary summary() {
        awaitPublished();
        return requireNonNull(summary);
    }

    public synchronized void published(Path name) {
        path = name;
        state = State.PUBLISHED;
        notifyAll();
    }

    public synchronized void abandonUnlessPublished() {
        if (state == State.GROWING) {
            state = State.ABANDONED;
            notifyAll();
        }
    }

    /** Takes it from its readers, even if it was published. A file with no name must be, before it is closed. */
    public synchronized void withdraw() {
        state = State.ABANDONED;
        notifyAll();
    }

    /** As {@link #withdraw}, and the readers fail for this reason. */
    public synchronized void fail(Failure why) {
        cause = why;
        withdraw();
    }

    /** How much it may still grow. */
    public synchronized long toCome() {
        return state == State.GROWING ? Math.max(0, largestSize - size) : 0;
    }

    /** Waits until the file has {@code wanted} bytes or is published with fewer, and returns its size. */
    public synchronized long await(long wanted) {
        try {
            while (state == State.GROWING && size < wanted) {
                nextWanted = Math.min(nextWanted, wanted);
                wait();
            }
        } catch (InterruptedException e) {
            throw Interrupted.now();
        }
        requireNotAbandoned();
        return size;
    }

    public long awaitPublished() {
        return await(Long.MAX_VALUE);
    }

    /** Each reader gets a channel of its own, because cancelling a reader closes its channel. */
    public synchronized FileChannel open() throws IOException {
        requireNotAbandoned();
        return FileChannel.open(path);
    }

    /** For a reader that outlasts its own attempts, and perhaps the file's name. */
    public synchronized RandomAccessFile openUninterruptibly() throws IOException {
        requireNotAbandoned();
        return new RandomAccessFile(path.toFile(), "r");
    }

    /** Reads all of it, each byte as soon as it is there. It ends once the file is published. */
    public InputStream follow() throws IOException {
        return follow(Long.MAX_VALUE);
    }

    /** As above, but so many bytes at most. */
    public InputStream follow(long length) throws IOException {
        FileChannel file = open();
        return new FilterInputStream(Channels.newInputStream(file)) {
            private long position;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int offset, int most) throws IOException {
                long ready = position == length ? 0 : await(position + 1) - position;
                if (ready == 0) {
                    return -1;
                }
                int count = in.read(into, offset, (int) Math.min(most, ready));
                if (count < 0) {
                    throw new EOFException("it has been cut short");
                }
                position += count;
                return count;
            }
        };
    }

    private void requireNotAbandoned() {
        if (state == State.ABANDONED) {
            throw requireNonNullElse(cause, Failure.of("the snapshot was not finished"));
        }
    }
}
