package io.etcdsnapshot.scratch;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.os.Descriptor;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A file with no name, which is gone once it is closed. Writing to it never fails: if the disk fills up, it gives its
 * space back, so that it cannot cost the real file beside it.
 */
public final class ScratchFile extends OutputStream {
    /** It yields this much before a file that is written beside it would have to. */
    private static final long MARGIN = 16 << 20;

    private static final long STRIDE = 2 << 20;

    private final BooleanSupplier hasRoom;
    private @Nullable FileChannel channel;
    private long size;
    private long checkedAt;

    private ScratchFile(@Nullable FileChannel channel, BooleanSupplier hasRoom) {
        this.channel = channel;
        this.hasRoom = hasRoom;
    }

    static ScratchFile none() {
        return new ScratchFile(null, () -> false);
    }

    static Optional<ScratchFile> in(Path directory, long size, Headroom headroom) throws IOException {
        Optional<Descriptor> unnamed =
                headroom.allows(directory, size + MARGIN) ? Descriptor.ofUnnamedFile(directory) : Optional.empty();
        if (unnamed.isEmpty()) {
            return Optional.empty();
        }
        try (Descriptor file = unnamed.get()) {
            return Optional.of(new ScratchFile(
                    FileChannel.open(file.path(), StandardOpenOption.READ, StandardOpenOption.WRITE),
                    () -> headroom.allows(directory, MARGIN)));
        }
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        size += length;
        try {
            for (var rest = ByteBuffer.wrap(bytes, offset, length); channel != null && rest.hasRemaining(); ) {
                channel.write(rest);
            }
        } catch (IOException e) {
            Interrupted.check();
            close();
        }
        if (size - checkedAt >= STRIDE) {
            checkedAt = size;
            if (!hasRoom.getAsBoolean()) {
                close();
            }
        }
    }

    /** All that was written, or empty if it could not be kept. */
    public Optional<Database> snapshot() {
        return Optional.ofNullable(channel).map(file -> Database.inSnapshot(file::read, size));
    }

    @Override
    public void close() {
        try (FileChannel _ = channel) {
            channel = null;
        } catch (IOException _) {
            // Nothing in it was to last.
        }
    }
}
