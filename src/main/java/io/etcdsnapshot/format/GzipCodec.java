package io.etcdsnapshot.format;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** What {@code gzip FILE} makes, and so other backup tools. We never write it. */
record GzipCodec() implements Codec {
    @Override
    public String mediaType() {
        return "application/gzip";
    }

    @Override
    public long largestSize(long size) {
        return ZipWriter.largestSizeFor(size);
    }

    @Override
    public <T> T decode(InputStream stored, Format.Reader<T> content) throws IOException {
        try (var gzip = new GZIPInputStream(stored, 256 << 10)) {
            return content.read(gzip);
        } catch (ZipException | EOFException e) {
            throw new Damaged("its gzip data is cut short or damaged", e);
        }
    }

    /** Its last bytes give the size only modulo 4 GiB. */
    @Override
    public OptionalLong contentSize(long storedSize, Format.Ranges stored) throws Damaged {
        if (!Arrays.equals(stored.read(0, 2), new byte[] {0x1f, (byte) 0x8b})) {
            throw new Damaged("it does not start as gzip data does");
        }
        return OptionalLong.empty();
    }
}
