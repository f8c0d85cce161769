package io.etcdsnapshot.format;

import io.etcdsnapshot.snapshot.SnapshotName;
import java.io.IOException;
import java.io.OutputStream;

/** A codec that needs no key. */
sealed interface Compressor extends Codec permits ZipCodec, ZstdCodec {
    /** Encodes the {@code size} bytes that {@code content} writes, in a single pass. */
    <T> T encode(OutputStream stored, SnapshotName name, long size, Format.Writer<T> content) throws IOException;
}
