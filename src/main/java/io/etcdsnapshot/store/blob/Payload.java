package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Bytes that can be read again for each attempt.
 *
 * @param meter what they pass through on their way to a store
 */
public record Payload(long size, Supplier<InputStream> content, UnaryOperator<InputStream> meter) {
    public static Payload of(byte[] bytes) {
        return new Payload(bytes.length, () -> new ByteArrayInputStream(bytes), in -> in);
    }

    /** Not from a channel, which cancelling one attempt would close for all. */
    public static Payload of(RandomAccessFile file, long offset, long size) {
        return new Payload(
                size, () -> new BufferedInputStream(new Slice(file, offset, offset + size), 64 << 10), in -> in);
    }

    public InputStream send() {
        return meter.apply(content.get());
    }

    /** The one digest that every store checks. */
    public byte[] md5() {
        MessageDigest md5 = Digests.md5();
        try {
            content.get().transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), md5));
            return md5.digest();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class Slice extends InputStream {
        private final RandomAccessFile file;
        private final long end;
        private long position;

        Slice(RandomAccessFile file, long start, long end) {
            this.file = file;
            this.position = start;
            this.end = end;
        }

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        /** It throws no {@link IOException}, which would be taken for trouble with the link. */
        @Override
        public int read(byte[] into, int offset, int length) {
            int count = (int) Math.min(length, end - position);
            try {
                synchronized (file) {
                    file.seek(position);
                    file.readFully(into, offset, count);
                }
            } catch (IOException e) {
                throw Failure.cannot("read", "the local snapshot", e);
            }
            position += count;
            return count == 0 && length > 0 ? -1 : count;
        }
    }
}
