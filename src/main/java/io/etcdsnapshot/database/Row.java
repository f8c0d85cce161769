package io.etcdsnapshot.database;

import io.etcdsnapshot.format.Damaged;

/**
 * A key and its value.
 *
 * @param page the leaf that holds it
 * @param depth how many pages lie above that leaf
 * @param isBucket whether the value is a bucket's header
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
public record Row(long page, int depth, boolean isBucket, byte[] key, Slice value) {
    /** One that has no page yet. */
    static Row of(boolean isBucket, byte[] key, Slice value) {
        return new Row(0, 0, isBucket, key, value);
    }

    void require(boolean sound, String otherwise) throws Damaged {
        if (!sound) {
            throw Tree.damaged(page, otherwise);
        }
    }
}
