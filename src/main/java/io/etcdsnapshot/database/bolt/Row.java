package io.etcdsnapshot.database.bolt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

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
    /** One character for each byte, since the name of a bucket or a row need not be UTF-8. */
    public static String text(byte[] key) {
        return new String(key, ISO_8859_1);
    }

    /** One that has no page yet. */
    public static Row of(boolean isBucket, byte[] key, Slice value) {
        return new Row(0, 0, isBucket, key, value);
    }

    public void require(boolean sound, String otherwise) throws Damaged {
        if (!sound) {
            throw Tree.damaged(page, otherwise);
        }
    }
}
