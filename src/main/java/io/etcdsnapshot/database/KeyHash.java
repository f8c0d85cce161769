package io.etcdsnapshot.database;

import io.etcdsnapshot.database.bolt.Slice;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/** Stands in for a key in a table. With a seed that nobody knows, no choice of keys can make two of them collide. */
record KeyHash(long seed) {
    static KeyHash random() {
        return new KeyHash(ThreadLocalRandom.current().nextLong());
    }

    /** Never zero, so that zero can mark a free slot. */
    long of(Slice key) throws IOException {
        long hash = mix(seed + key.length());
        long at = key.offset();
        for (; at + Long.BYTES <= key.end(); at += Long.BYTES) {
            hash = mix(hash ^ key.window().u64(at));
        }
        long tail = 0;
        for (; at < key.end(); at++) {
            tail = tail << Byte.SIZE | key.window().u8(at);
        }
        hash = mix(hash ^ tail);
        return hash == 0 ? 1 : hash;
    }

    /** The slot that has a hash, or else the free one where it belongs. The table's length is a power of two. */
    static int slotIn(long[] table, long hash) {
        int mask = table.length - 1;
        int slot = (int) hash & mask;
        while (table[slot] != 0 && table[slot] != hash) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    /** Lets each bit change about half of the others. */
    private static long mix(long bits) {
        bits = (bits ^ bits >>> 32) * 0x9E3779B97F4A7C15L;
        bits = (bits ^ bits >>> 29) * 0x9E3779B97F4A7C15L;
        return bits ^ bits >>> 32;
    }
}
