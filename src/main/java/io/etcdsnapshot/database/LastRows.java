package io.etcdsnapshot.database;

import io.etcdsnapshot.database.bolt.Slice;
import java.io.IOException;

/**
 * The last row of each key, in 12 bytes a key: a key is known by a 64-bit hash. When the table is as large as it may get,
 * it keeps a random half of the keys, then a quarter, and so on, and its count becomes an estimate.
 */
final class LastRows {
    /** 48 MiB, for three million keys. */
    static final int MOST_SLOTS = 1 << 22;

    private static final int DELETED = -1;
    private static final int BATCH = 256;

    private final KeyHash hasher = KeyHash.random();

    private final int mostSlots;

    /** Zero marks a free slot. */
    private long[] hashes = new long[512];

    private int[] rows = new int[hashes.length];
    /** Each key's slot is a miss in the processor's cache, and a batch of those is waited for only once. */
    private final long[] waitingHashes = new long[BATCH];

    private final int[] waitingRows = new int[BATCH];
    private int waiting;

    @SuppressWarnings("unused") // It keeps a compiler from leaving out the reads that fill the cache.
    private long fetched;

    private int used;
    private int live;

    /** One key in 2 to this power is kept. */
    private int thinning;

    LastRows(int mostSlots) {
        this.mostSlots = mostSlots;
    }

    void put(Slice key, long row) throws IOException {
        set(hasher.of(key), number(row));
    }

    void delete(Slice key) throws IOException {
        set(hasher.of(key), DELETED);
    }

    boolean isExact() {
        settle();
        return thinning == 0;
    }

    long liveKeys() {
        settle();
        return (long) live << thinning;
    }

    /** Whether this row holds the key's value at the end. Unless the table {@link #isExact}, some that do are missed. */
    boolean isLive(Slice key, long row) throws IOException {
        settle();
        long hash = hasher.of(key);
        int slot = KeyHash.slotIn(hashes, hash);
        return hashes[slot] == hash && rows[slot] == number(row);
    }

    private static int number(long row) {
        return (int) row & Integer.MAX_VALUE;
    }

    private void set(long hash, int row) {
        waitingHashes[waiting] = hash;
        waitingRows[waiting] = row;
        if (++waiting == BATCH) {
            settle();
        }
    }

    private void settle() {
        for (int i = 0; i < waiting; i++) {
            int slot = (int) waitingHashes[i] & (hashes.length - 1);
            fetched += hashes[slot] + rows[slot];
        }
        for (int i = 0; i < waiting; i++) {
            insert(waitingHashes[i], waitingRows[i]);
            if (used > hashes.length / 4 * 3) {
                if (hashes.length < mostSlots) {
                    grow();
                } else {
                    thin();
                }
            }
        }
        waiting = 0;
    }

    private void insert(long hash, int row) {
        if (thinning > 0 && Long.numberOfLeadingZeros(hash) < thinning) {
            return;
        }
        int slot = KeyHash.slotIn(hashes, hash);
        if (hashes[slot] != 0) {
            remove(slot);
        }
        hashes[slot] = hash;
        rows[slot] = row;
        used++;
        live += row == DELETED ? 0 : 1;
    }

    private void remove(int slot) {
        hashes[slot] = 0;
        used--;
        live -= rows[slot] == DELETED ? 0 : 1;
    }

    /** Fourfold, since the tables that it has outgrown stay in memory. */
    private void grow() {
        long[] oldHashes = hashes;
        int[] oldRows = rows;
        hashes = new long[Math.min(4 * oldHashes.length, mostSlots)];
        rows = new int[hashes.length];
        used = 0;
        live = 0;
        for (int slot = 0; slot < oldHashes.length; slot++) {
            if (oldHashes[slot] != 0) {
                insert(oldHashes[slot], oldRows[slot]);
            }
        }
    }

    /** In place. It starts behind a free slot, so that each run of neighbours is sorted out from its beginning. */
    private void thin() {
        thinning++;
        int free = KeyHash.slotIn(hashes, 0);
        for (int i = 1; i < hashes.length; i++) {
            int slot = (free + i) & (hashes.length - 1);
            long hash = hashes[slot];
            if (hash != 0) {
                remove(slot);
                insert(hash, rows[slot]);
            }
        }
    }
}
