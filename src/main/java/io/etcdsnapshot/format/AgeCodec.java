package io.etcdsnapshot.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.OptionalLong;

/** An age file, binary or armored. {@link Recipients} write it, and {@link Identities} read it. */
record AgeCodec(Identities identities) implements Codec {
    private static final byte[] START = "age-encryption.org/v1\n".getBytes(US_ASCII);

    static final String ARMOR = "-----BEGIN AGE ";

    static boolean isArmored(byte[] start) {
        return new String(start, US_ASCII).startsWith(ARMOR);
    }

    @Override
    public String mediaType() {
        return "application/octet-stream";
    }

    /** A header of one chunk's size at most, and 16 bytes for each 64 KiB. */
    @Override
    public long largestSize(long size) {
        return size + size / 4096 + (65 << 10);
    }

    @Override
    public <T> T decode(InputStream stored, Format.Reader<T> content) throws IOException {
        return identities.decrypt(stored, content);
    }

    @Override
    public OptionalLong contentSize(long storedSize, Format.Ranges stored) throws Damaged {
        byte[] start = stored.read(0, START.length);
        if (!Arrays.equals(start, START) && !isArmored(start)) {
            throw new Damaged("it does not start as an age file does");
        }
        return OptionalLong.empty();
    }
}
