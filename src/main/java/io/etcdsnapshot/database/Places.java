package io.etcdsnapshot.database;

import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.database.bolt.Window;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Where the last row of each key lies in the file, in 20 bytes a slot. A key is known by its {@link KeyHash}. */
final class Places {
    /** Zero marks a free slot. */
    private long[] hashes = new long[64];

    private long[] offsets = new long[hashes.length];

    /** Negative for a deletion. */
    private int[] lengths = new int[hashes.length];

    private int used;

    record Place(long offset, int length, boolean deletion) {
        static Place of(Change change) {
            return new Place(
                    change.row().offset(), Math.toIntExact(change.row().length()), change.kind() == Change.Kind.DELETE);
        }

        /** A row's key lies right before its value. */
        Change changeIn(Window file) throws IOException {
            int keyLength = Change.REVISION_LENGTH + (deletion ? 1 : 0);
            return Change.read(
                    Row.of(false, file.bytes(offset - keyLength, keyLength), new Slice(file, offset, length)));
        }
    }

    void put(long hash, Place place) {
        insert(hash, place.offset(), place.deletion() ? -place.length() : place.length());
        if (used > hashes.length / 8 * 7) {
            grow();
        }
    }

    Optional<Place> find(long hash) {
        int slot = KeyHash.slotIn(hashes, hash);
        return hashes[slot] == 0
                ? Optional.empty()
                : Optional.of(new Place(offsets[slot], Math.abs(lengths[slot]), lengths[slot] < 0));
    }

    int size() {
        return used;
    }

    /** In the order of the file, and without the deletions. It takes an object for each, so it is for small tables. */
    List<Place> live() {
        return IntStream.range(0, hashes.length)
                .filter(slot -> lengths[slot] > 0)
                .mapToObj(slot -> new Place(offsets[slot], lengths[slot], false))
                .sorted(Comparator.comparingLong(Place::offset))
                .toList();
    }

    private void insert(long hash, long offset, int length) {
        int slot = KeyHash.slotIn(hashes, hash);
        used += hashes[slot] == 0 ? 1 : 0;
        hashes[slot] = hash;
        offsets[slot] = offset;
        lengths[slot] = length;
    }

    private void grow() {
        long[] oldHashes = hashes;
        long[] oldOffsets = offsets;
        int[] oldLengths = lengths;
        hashes = new long[2 * oldHashes.length];
        offsets = new long[hashes.length];
        lengths = new int[hashes.length];
        used = 0;
        for (int slot = 0; slot < oldHashes.length; slot++) {
            if (oldHashes[slot] != 0) {
                insert(oldHashes[slot], oldOffsets[slot], oldLengths[slot]);
            }
        }
    }
}
