package io.etcdsnapshot.journal.format;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.format.Recipients;
import io.etcdsnapshot.os.Heap;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.StoreFormat;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A segment as one store holds it. */
public sealed interface SegmentFile {
    ChainId chain();

    SegmentName name();

    long size();

    /**
     * Fetches and checks it.
     *
     * @throws Damaged with a clause that names it
     * @throws NoIdentity if it is encrypted, and only its stored bytes could be checked
     */
    Segment read(Identities identities) throws IOException;

    /** What a running journal has written since it last sealed one. */
    record Tail(ChainId chain, Segment segment, long size) implements SegmentFile {
        public static final String FILE = "tail";

        /** Its whole records, sealed. */
        public static Optional<byte[]> content(JournalFolder folder, ChainId chain) {
            return folder.read(chain.path(FILE), SegmentFormat.LARGEST).flatMap(SegmentFormat::sealed);
        }

        @Override
        public SegmentName name() {
            return SegmentName.of(segment);
        }

        @Override
        public Segment read(Identities identities) {
            return segment;
        }
    }

    /** A file or an object. Its sum is how the SHA-256 of the stored bytes starts. */
    record Sealed(JournalFolder folder, ChainId chain, SegmentName name, String sum, List<Suffix> suffixes, long size)
            implements SegmentFile {
        private static final int SUM_LENGTH = 16;

        static Optional<Sealed> listed(JournalFolder folder, ChainId chain, String file, long size) {
            SnapshotName whole = SnapshotName.parse(file);
            int end = whole.stem().length() - SUM_LENGTH - 1;
            return SegmentName.parse(whole.stem().substring(0, Math.max(0, end)))
                    .filter(_ -> size > 0)
                    .map(name ->
                            new Sealed(folder, chain, name, whole.stem().substring(end + 1), whole.suffixes(), size));
        }

        /** Stores a segment's bytes on the store's terms. */
        public static Sealed write(
                JournalFolder folder, StoreFormat terms, ChainId chain, SegmentName name, byte[] plain) {
            var bare = new SnapshotName(name.toString(), List.of());
            byte[] stored = encoded(
                    plain, Format.of(terms.compressed(bare)), terms.recipients().map(Supplier::get));
            var file = new Sealed(
                    folder, chain, name, sumOf(stored), terms.nameFor(bare).suffixes(), stored.length);
            folder.put(file.path(), stored);
            return file;
        }

        private static byte[] encoded(byte[] plain, Format format, Optional<Recipients> recipients) {
            var stored = new ByteArrayOutputStream();
            Format.Writer<Long> compressed =
                    out -> format.encode(out, plain.length, new ByteArrayInputStream(plain)::transferTo);
            try {
                var _ = recipients.isPresent()
                        ? recipients.get().encrypt(stored, compressed)
                        : compressed.write(stored);
            } catch (IOException e) {
                throw Failure.cannot("encode", "a segment", e);
            }
            return stored.toByteArray();
        }

        private static String sumOf(byte[] stored) {
            return HexFormat.of().formatHex(Digests.sha256().digest(stored), 0, SUM_LENGTH / 2);
        }

        private SnapshotName fileName() {
            return new SnapshotName(name + "-" + sum, suffixes);
        }

        public String path() {
            return chain.path(fileName().toString());
        }

        @Override
        public Segment read(Identities identities) throws IOException {
            try {
                Segment segment = SegmentFormat.read(content(identities));
                if (!SegmentName.of(segment).equals(name)) {
                    throw new Damaged("it is not the segment that its name describes");
                }
                return segment;
            } catch (Damaged e) {
                throw new Damaged(
                        "segment " + name.number() + " of " + folder.location(chain.toString())
                                + ", which follows revision " + name.from() + ", is damaged: " + Causes.message(e),
                        e);
            }
        }

        public byte[] content(Identities identities) throws IOException {
            Heap.trim();
            byte[] stored = folder.read(path(), SegmentFormat.LARGEST)
                    .orElseThrow(
                            () -> Failure.of(folder.location(path()) + " has gone since it was listed", "try again"));
            if (!sumOf(stored).equals(sum)) {
                throw new Damaged("its stored bytes do not match the SHA-256 in its name");
            }
            return Format.of(fileName(), identities)
                    .decode(new ByteArrayInputStream(stored), plain -> plain.readNBytes(SegmentFormat.LARGEST));
        }
    }
}
