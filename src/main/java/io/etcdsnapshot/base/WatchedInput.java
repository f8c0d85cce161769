package io.etcdsnapshot.base;

import java.io.IOException;
import java.io.InputStream;

/** Shows a subclass each byte that is read. Closing it leaves the source open. */
public abstract class WatchedInput extends InputStream {
    private final InputStream in;

    protected WatchedInput(InputStream in) {
        this.in = in;
    }

    protected abstract void passed(byte[] bytes, int offset, int count) throws IOException;

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        if (count > 0) {
            passed(into, offset, count);
        }
        return count;
    }
}
