package io.etcdsnapshot.store.local;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.os.Descriptor;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.GrowingFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A snapshot in some store's format, on its way there. The file has no name, and is gone once it is closed. */
public final class Spool extends OutputStream {
    private static final int STRIDE = 512 << 10;

    private final Path directory;
    private final Descriptor file;
    private final Runnable requireRoom;
    private final FileChannel channel;
    private final GrowingFile growing;
    private final ByteBuffer pending = ByteBuffer.allocateDirect(STRIDE);
    private long size;

    Spool(Path directory, Descriptor file, long largestSize, Runnable requireRoom) throws IOException {
        this.directory = directory;
        this.file = file;
        this.requireRoom = requireRoom;
        this.channel = FileChannel.open(file.path(), StandardOpenOption.READ, StandardOpenOption.WRITE);
        this.growing = new GrowingFile(file.path(), largestSize);
    }

    public GrowingFile growing() {
        return growing;
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int end = offset + length; offset < end; ) {
            int count = Math.min(end - offset, pending.remaining());
            pending.put(bytes, offset, count);
            offset += count;
            if (!pending.hasRemaining()) {
                flush();
            }
        }
    }

    @Override
    public void flush() {
        requireRoom.run();
        try {
            for (pending.flip(); pending.hasRemaining(); ) {
                size += channel.write(pending);
            }
            pending.clear();
        } catch (IOException e) {
            throw Failure.cannot("write", "a scratch file in " + directory, e);
        }
        growing.grownTo(size);
    }

    /** What has been written, if that is a plain snapshot. */
    public Database snapshot() {
        flush();
        return Database.inSnapshot(channel::read, size);
    }

    /** Lets the readers come to their end. */
    public void finish(Summary summary) {
        flush();
        growing.describeAs(summary);
        growing.published(file.path());
    }

    /** It is emptied, so that a reader which is stuck cannot hold on to its space. */
    @Override
    public synchronized void close() {
        growing.withdraw();
        try (file;
                channel) {
            channel.truncate(0);
        } catch (IOException _) {
            // Nothing in it was to last.
        }
    }
}
