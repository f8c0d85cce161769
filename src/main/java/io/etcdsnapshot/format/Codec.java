package io.etcdsnapshot.format;

import io.etcdsnapshot.snapshot.Suffix;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;

/** One encoding of a stored snapshot. Reading it takes a single pass. */
sealed interface Codec permits Compressor, GzipCodec, AgeCodec {
    static Codec of(Suffix suffix, Identities identities) {
        return switch (suffix) {
            case ZIP -> new ZipCodec();
            case ZSTD -> new ZstdCodec(false);
            case GZIP -> new GzipCodec();
            case AGE -> new AgeCodec(identities);
        };
    }

    String mediaType();

    /** What {@code size} bytes can grow to. */
    long largestSize(long size);

    /**
     * Has {@code content} read the decoded bytes to their end.
     *
     * @throws Damaged if the encoding is broken anywhere
     */
    <T> T decode(InputStream stored, Format.Reader<T> content) throws IOException;

    /**
     * The size of the content, from as few of the stored bytes as will tell it. Empty if the encoding does not say.
     *
     * @throws Damaged if those bytes are not of this encoding
     */
    OptionalLong contentSize(long storedSize, Format.Ranges stored) throws Damaged;
}
