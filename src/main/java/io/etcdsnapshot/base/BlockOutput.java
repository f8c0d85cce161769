package io.etcdsnapshot.base;

import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Gathers what is written into blocks outside the heap, where the kernel or a native library would have it copied anyway. */
public abstract class BlockOutput extends OutputStream {
    private final ByteBuffer pending;

    protected BlockOutput(int blockSize) {
        this.pending = ByteBuffer.allocateDirect(blockSize);
    }

    /** Takes all that remains in a block. */
    protected abstract void take(ByteBuffer block);

    /** How many bytes have yet to be taken. */
    protected final int pending() {
        return pending.position();
    }

    @Override
    public final void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public final void write(byte[] bytes, int offset, int length) {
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
    public final void flush() {
        take(pending.flip());
        pending.clear();
    }
}
