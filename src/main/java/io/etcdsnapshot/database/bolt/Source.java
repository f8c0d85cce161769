package io.etcdsnapshot.database.bolt;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Bytes that can be read at any position, as those of a {@code FileChannel} can. */
@FunctionalInterface
public interface Source {
    /** Returns how many bytes it read, which is below 1 only at the end. */
    int read(ByteBuffer into, long position) throws IOException;
}
