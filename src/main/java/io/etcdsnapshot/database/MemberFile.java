package io.etcdsnapshot.database;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.database.bolt.Meta;
import io.etcdsnapshot.database.bolt.Source;
import io.etcdsnapshot.database.bolt.Window;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.snapshot.Fingerprint;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.DigestOutputStream;
import java.util.HexFormat;
import java.util.Optional;

/** A member's own {@code member/snap/db}, or a copy of it. It is a snapshot but for the checksum at the end. */
public final class MemberFile {
    private final Source source;
    private final long size;
    private final Meta meta;

    private MemberFile(Source source, long size, Meta meta) {
        this.source = source;
        this.size = size;
        this.meta = meta;
    }

    /** Empty for any other file, and for one that lacks some of its pages. */
    public static Optional<MemberFile> recognise(Source source, long size) throws IOException {
        if (size % 512 != 0) {
            return Optional.empty();
        }
        return currentMeta(source, size)
                .filter(meta -> meta.pages() > 2 && meta.pages() <= size / meta.pageSize())
                .map(meta -> new MemberFile(source, size, meta));
    }

    private static Optional<Meta> currentMeta(Source source, long size) throws IOException {
        return Meta.Pair.read(new Window(source), size).current();
    }

    /**
     * Writes the snapshot that etcd would send of this file.
     *
     * @param content the file from its start
     */
    public Fingerprint seal(InputStream content, OutputStream snapshot) throws IOException {
        var out = new DigestOutputStream(snapshot, Digests.sha256());
        byte[] page = new Window(source).bytes((long) meta.page() * meta.pageSize(), meta.pageSize());
        for (int number = 0; number < 2; number++) {
            ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN).putLong(0, number);
            out.write(page);
        }
        content.skipNBytes(2L * meta.pageSize());
        byte[] block = new byte[Window.SIZE];
        for (long left = (meta.pages() - 2) * meta.pageSize(); left > 0; left -= block.length) {
            int count = (int) Math.min(left, block.length);
            if (content.readNBytes(block, 0, count) < count) {
                throw new Damaged("it was cut short while it was being read");
            }
            out.write(block, 0, count);
        }
        byte[] checksum = Digests.copyOf(out.getMessageDigest()).digest();
        out.write(checksum);
        long length = meta.pages() * meta.pageSize();
        return new Fingerprint(
                new Fingerprint.Digest(HexFormat.of().formatHex(checksum), length),
                new Fingerprint.Digest(
                        HexFormat.of().formatHex(out.getMessageDigest().digest()), length + checksum.length));
    }

    /** Whether etcd has written to it since it was recognised. What was read meanwhile is then of no single moment. */
    public boolean hasChanged() throws IOException {
        return !currentMeta(source, size).equals(Optional.of(meta));
    }
}
