package io.etcdsnapshot.format;

import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** One encoding of a stored snapshot. Both directions take a single pass. */
sealed interface Codec permits ZipCodec {
    static Codec of(Suffix suffix) {
        return switch (suffix) {
            case ZIP -> new ZipCodec();
        };
    }

    String mediaType();

    /** What {@code size} bytes can grow to. */
    long largestSize(long size);

    /** Encodes what {@code content} writes, which is at most {@code size} bytes. */
    <T> T encode(OutputStream stored, SnapshotName name, long size, Format.Writer<T> content) throws IOException;

    /**
     * Has {@code content} read the decoded bytes to their end.
     *
     * @throws Damaged if the encoding is broken anywhere
     */
    <T> T decode(InputStream stored, Format.Reader<T> content) throws IOException;

    /** The size of the content, from as few of the stored bytes as will tell it. */
    long contentSize(long storedSize, Format.Ranges stored) throws Damaged;
}
