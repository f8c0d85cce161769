package io.etcdsnapshot.format;

import io.etcdsnapshot.base.Task;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.zip.Deflater;

/**
 * Deflates blocks side by side into one standard stream. Each block ends on a byte boundary, so the results can be
 * joined, and each is primed with the end of the one before, so little compression is lost.
 */
final class ParallelDeflater implements AutoCloseable {

    private static final int BLOCK = 512 << 10;
    private static final int WINDOW = 32 << 10;
    /** A last block with nothing in it. */
    private static final byte[] END = {3, 0};

    private static final class Block {
        final byte[] input = new byte[WINDOW + BLOCK];
        // Deflate adds at most 5 bytes for each 16 KiB that it cannot compress.
        final byte[] output = new byte[BLOCK + BLOCK / 1024 + 64];
        int primed;
        int filled;
        OptionalInt quickSize = OptionalInt.empty();
        OptionalInt serversSize = OptionalInt.empty();

        /** If it is deflated at both levels, the server's stays in the output. */
        Block deflate(DeflateLevels.Choice choice) {
            quickSize = choice == DeflateLevels.Choice.SERVERS
                    ? OptionalInt.empty()
                    : OptionalInt.of(deflateAt(DeflateLevels.QUICK));
            serversSize = choice == DeflateLevels.Choice.QUICK
                    ? OptionalInt.empty()
                    : OptionalInt.of(deflateAt(DeflateLevels.SERVERS));
            return this;
        }

        private int deflateAt(int level) {
            try (var deflater = new Deflater(level, true)) {
                if (primed > 0) {
                    deflater.setDictionary(input, 0, primed);
                }
                deflater.setInput(input, WINDOW, filled);
                int size = deflater.deflate(output, 0, output.length, Deflater.SYNC_FLUSH);
                if (size == output.length) {
                    throw new IllegalStateException("a deflated block outgrew its buffer");
                }
                return size;
            }
        }
    }

    private final OutputStream out;
    private final int threads = threadsFor(Runtime.getRuntime().availableProcessors());
    private final ExecutorService pool =
            Executors.newFixedThreadPool(threads, Thread.ofPlatform().daemon().factory());
    private final Queue<Future<Block>> underWay = new ArrayDeque<>();
    private final DeflateLevels levels = new DeflateLevels();
    private Block current = new Block();
    private long written;

    ParallelDeflater(OutputStream out) {
        this.out = out;
    }

    /** On a larger machine, one core is left to etcd and one to the stream. */
    static int threadsFor(int cores) {
        return Math.clamp(cores - 2, Math.min(cores, 2), 8);
    }

    void write(byte[] bytes, int offset, int length) throws IOException {
        while (length > 0) {
            int count = Math.min(length, BLOCK - current.filled);
            System.arraycopy(bytes, offset, current.input, WINDOW + current.filled, count);
            current.filled += count;
            offset += count;
            length -= count;
            if (current.filled == BLOCK) {
                Block full = current;
                submit(full);
                current = underWay.size() > 2 * threads ? drainOne() : new Block();
                System.arraycopy(full.input, BLOCK, current.input, 0, WINDOW);
                current.primed = WINDOW;
                current.filled = 0;
            }
        }
    }

    /** Ends the stream and returns its length. */
    long finish() throws IOException {
        submit(current);
        while (!underWay.isEmpty()) {
            drainOne();
        }
        out.write(END);
        return written + END.length;
    }

    private void submit(Block block) {
        DeflateLevels.Choice choice = levels.next();
        underWay.add(pool.submit(() -> block.deflate(choice)));
    }

    private Block drainOne() throws IOException {
        Block done = Task.await(underWay.remove());
        levels.deflated(done.quickSize, done.serversSize);
        int size = done.serversSize.orElseGet(done.quickSize::orElseThrow);
        out.write(done.output, 0, size);
        written += size;
        return done;
    }

    @Override
    public void close() {
        pool.shutdownNow();
    }
}
