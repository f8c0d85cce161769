package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Handover;
import io.etcdsnapshot.base.Heartbeat;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A stretch of a blob. Each block is a call of its own, so a download that breaks off goes on where it was. */
final class BlobInput extends InputStream {
    /** @param start the offset at which it was opened */
    private record Source(InputStream in, long start) {}

    @SuppressWarnings("ArrayRecordComponent") // Blocks are never compared.
    private record Block(byte[] bytes, Source source) {}

    private static final int BLOCK = 256 << 10;

    private final BlobFolder folder;
    private final String path;
    private final long end;
    private final AtomicReference<@Nullable Source> open = new AtomicReference<>();
    private ByteArrayInputStream block = new ByteArrayInputStream(new byte[0]);
    private long position;
    private boolean ended;

    private BlobInput(BlobFolder folder, String path, long offset, long length) {
        this.folder = folder;
        this.path = path;
        this.position = offset;
        this.end = offset + length;
    }

    /** Empty if the blob is not there. */
    static Optional<InputStream> open(BlobFolder folder, String path, long offset, long length) {
        var input = new BlobInput(folder, path, offset, length);
        return length == 0 || input.advance(StoreLink.Purpose.ASK) ? Optional.of(input) : Optional.empty();
    }

    private boolean advance(StoreLink.Purpose purpose) {
        long offset = position;
        Optional<Block> next = folder.send(purpose, 0, blobs -> fetch(blobs, offset));
        next.ifPresent(got -> {
            block = new ByteArrayInputStream(got.bytes());
            position += got.bytes().length;
            open.set(got.source());
            boolean dry = got.bytes().length < BLOCK;
            ended = position == end || (dry && position - got.source().start() != Blobs.RANGE);
            if (dry || ended) {
                close();
            }
        });
        return next.isPresent();
    }

    /** An attempt takes the open stream away, so that the next starts with a new one. */
    private Optional<Block> fetch(Blobs blobs, long offset) {
        return Optional.ofNullable(open.getAndSet(null))
                .or(() -> blobs.read(path, offset, end - offset).map(in -> new Source(in, offset)))
                .map(source -> Handover.of(source.in(), () -> {
                    try {
                        return new Block(
                                Heartbeat.watching(source.in()).readNBytes((int) Math.min(BLOCK, end - offset)),
                                source);
                    } catch (IOException e) {
                        Failure failure = Failure.cannot("read", blobs.location() + path, e);
                        throw blobs.traits().isOnDisk()
                                ? failure
                                : Transient.Kind.DROPPED.of(failure.within("the store broke off"));
                    }
                }));
    }

    private InputStream current() {
        while (block.available() == 0 && !ended) {
            if (!advance(StoreLink.Purpose.TRANSFER)) {
                throw Failure.of(path + " has gone while it was being read", "try again");
            }
        }
        return block;
    }

    @Override
    public int read() throws IOException {
        return current().read();
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        return length == 0 ? 0 : current().read(into, offset, length);
    }

    @Override
    public void close() {
        Source source = open.getAndSet(null);
        try {
            if (source != null) {
                source.in().close();
            }
        } catch (IOException _) {
            // It was only read.
        }
    }
}
