package io.etcdsnapshot.scratch;

import io.etcdsnapshot.base.BlockOutput;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.os.Descriptor;
import io.etcdsnapshot.snapshot.Summary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A snapshot in some store's format, on its way there. The file has no name, and is gone once it is closed. */
public final class Spool extends BlockOutput {

    private final Path directory;
    private final Descriptor file;
    private final Runnable requireRoom;
    private final FileChannel channel;
    private final GrowingFile growing;

    private long size;

    Spool(Path directory, Descriptor file, long largestSize, Runnable requireRoom) throws IOException {
        super(512 << 10);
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
    protected void take(ByteBuffer block) {
        requireRoom.run();
        try {
            while (block.hasRemaining()) {
                size += channel.write(block);
            }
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
