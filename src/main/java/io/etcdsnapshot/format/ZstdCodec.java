package io.etcdsnapshot.format;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.EndDirective;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.etcdsnapshot.base.BlockOutput;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.OptionalLong;

/**
 * One zstd frame that states its content's size and checksum, as {@code zstd FILE} makes it.
 *
 * @param longMatching whether to look for repeats that lie far apart, as an object's revisions do. Without it there is no
 *     worker thread either, whose buffers the journal cannot afford.
 */
record ZstdCodec(boolean longMatching) implements Compressor {
    /** A save shares its cores with etcd. This level, with the usual one's window, takes about two thirds of that one's time. */
    private static final int LEVEL = 1;

    private static final int WINDOW_LOG = 21;
    /** 32 MiB. Twice that would take a save past 256 MiB. */
    private static final int LONG_WINDOW_LOG = 25;

    /** Long matching takes three times as long, and on more than this the compression would fall seconds behind etcd's stream. */
    private static final long LARGEST_FOR_LONG = 512 << 20;

    private static final int JOB = 4 << 20;
    private static final int BLOCK = 128 << 10;
    private static final int LONGEST_HEADER = 18;
    private static final long SIZE_UNKNOWN = -1;

    @Override
    public String mediaType() {
        return "application/zstd";
    }

    @Override
    public long largestSize(long size) {
        return size + size / 256 + 4096;
    }

    @Override
    public <T> T encode(OutputStream stored, SnapshotName name, long size, Format.Writer<T> content)
            throws IOException {
        try (var zstd = new ZstdCompressCtx()) {
            zstd.setLevel(LEVEL).setWindowLog(WINDOW_LOG).setChecksum(true).setPledgedSrcSize(size);
            if (longMatching) {
                // Even one worker is faster than none, since it gets its input in one piece.
                zstd.setWorkers(1).setJobSize(JOB);
                if (size <= LARGEST_FOR_LONG) {
                    zstd.setLong(LONG_WINDOW_LOG);
                }
            }
            var frame = new Frame(zstd, stored);
            T result = content.write(frame);
            frame.finish();
            return result;
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        } catch (ZstdException e) {
            throw new IOException("zstd failed (" + e.getMessage() + ")", e);
        }
    }

    @Override
    public <T> T decode(InputStream stored, Format.Reader<T> content) throws IOException {
        try (var zstd = new ZstdInputStreamNoFinalizer(stored)) {
            return content.read(zstd);
        } catch (ZstdIOException e) {
            throw new Damaged("its zstd data is cut short or damaged (" + e.getMessage() + ")", e);
        }
    }

    /** What zstd has read from a pipe does not state its size. */
    @Override
    public OptionalLong contentSize(long storedSize, Format.Ranges stored) throws Damaged {
        byte[] header = stored.read(0, LONGEST_HEADER);
        long size = header.length == 0 ? Long.MIN_VALUE : Zstd.getFrameContentSize(header);
        if (size < SIZE_UNKNOWN) {
            throw new Damaged("it does not start as zstd data does");
        }
        // A frame may be the first of many, and pzstd starts with one that holds nothing.
        return Checksum.isPlausibleSize(size) ? OptionalLong.of(size) : OptionalLong.empty();
    }

    /** The library's own stream cannot be told the size beforehand. */
    private static final class Frame extends BlockOutput {
        private final ZstdCompressCtx zstd;
        private final WritableByteChannel out;
        private final ByteBuffer packed = ByteBuffer.allocateDirect(BLOCK);
        private EndDirective directive = EndDirective.CONTINUE;

        Frame(ZstdCompressCtx zstd, OutputStream out) {
            super(BLOCK);
            this.zstd = zstd;
            this.out = Channels.newChannel(out);
        }

        @Override
        protected void take(ByteBuffer plain) {
            try {
                boolean flushed;
                do {
                    flushed = zstd.compressDirectByteBufferStream(packed.clear(), plain, directive);
                    out.write(packed.flip());
                } while (plain.hasRemaining() || (directive == EndDirective.END && !flushed));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        void finish() {
            directive = EndDirective.END;
            flush();
        }
    }
}
