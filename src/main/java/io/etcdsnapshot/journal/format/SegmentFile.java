package io.etcdsnapshot.journal.format;

import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.store.JournalFolder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** One segment, or a roll of several, as one store holds it. */
public sealed interface SegmentFile permits SegmentFile.Tail, SealedFile {
    ChainId chain();

    SegmentName name();

    long size();

    /** Its stored bytes. Empty if it has gone since it was listed, as it does when it is rolled up. */
    Optional<InputStream> open();

    /**
     * Checks and closes what {@link #open} gave.
     *
     * @throws Damaged with a clause that names it
     * @throws NoIdentity if it is encrypted, and only its stored bytes could be checked
     */
    Stretch read(InputStream stored, Identities identities, Segment.Visitor visitor) throws IOException;

    /** What a running journal has written since it last sealed a segment. */
    @SuppressWarnings("ArrayRecordComponent") // Tails are never compared.
    record Tail(ChainId chain, Segment segment, byte[] content) implements SegmentFile {
        public static final String FILE = "tail";

        /** Its whole records, sealed. Empty if there are none to be had, which are then fetched from etcd again. */
        public static Optional<Tail> of(JournalFolder folder, ChainId chain) {
            return folder.read(chain.path(FILE), SegmentFormat.LARGEST)
                    .flatMap(SegmentFormat::sealed)
                    .flatMap(content -> of(chain, content));
        }

        /** One that holds nothing yet. */
        public static Tail empty(ChainId chain, Segment.Header header) {
            return SegmentFormat.sealed(SegmentFormat.start(header))
                    .flatMap(content -> of(chain, content))
                    .orElseThrow();
        }

        private static Optional<Tail> of(ChainId chain, byte[] content) {
            try {
                return Optional.of(new Tail(chain, SegmentFormat.read(content, Segment.Visitor.NONE), content));
            } catch (IOException _) {
                return Optional.empty();
            }
        }

        @Override
        public SegmentName name() {
            return SegmentName.of(segment);
        }

        @Override
        public long size() {
            return content.length;
        }

        @Override
        public Optional<InputStream> open() {
            return Optional.of(new ByteArrayInputStream(content));
        }

        @Override
        public Stretch read(InputStream stored, Identities identities, Segment.Visitor visitor) throws IOException {
            return RollFormat.read(stored, visitor);
        }
    }
}
