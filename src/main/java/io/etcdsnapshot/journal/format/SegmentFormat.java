package io.etcdsnapshot.journal.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.Watch;
import io.etcdsnapshot.format.Damaged;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** A segment's bytes, as docs/internals/journal-format.md describes them. The tail is a segment that still lacks its checksum. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here is newly allocated, or wraps a whole array.
public final class SegmentFormat {
    /** Room for the largest revision, behind a segment that was all but full. */
    static final int LARGEST = 2 * Watch.LARGEST_REVISION;

    private static final byte[] MAGIC = "ETCDJRNL".getBytes(US_ASCII);
    private static final int VERSION = 1;
    private static final int PREAMBLE = MAGIC.length + Integer.BYTES;
    private static final int SHA_256 = 32;

    /** A record's length and its CRC. */
    private static final int FRAME = 2 * Integer.BYTES;

    private static final byte HEADER = 'H';
    private static final byte REVISION = 'R';
    private static final byte MARK = 'M';

    public static byte[] start(Segment.Header header) {
        Position start = header.start();
        byte[] record = framed(
                HEADER,
                5 * Long.BYTES + SHA_256,
                body -> body.putLong(header.number())
                        .put(HexFormat.of().parseHex(header.previous()))
                        .putLong(start.revision())
                        .putLong(header.digest())
                        .putLong(start.until().toEpochMilli())
                        .putLong(start.lastLate().toEpochMilli()));
        return ByteBuffer.allocate(PREAMBLE + record.length)
                .put(MAGIC)
                .putInt(VERSION)
                .put(record)
                .array();
    }

    public static byte[] of(Item item) {
        return switch (item) {
            case Item.Mark(var until) -> framed(MARK, Long.BYTES, body -> body.putLong(until.toEpochMilli()));
            case Item.Arrival(Revision(long number, var writes), var time) -> {
                int rows = writes.stream()
                        .mapToInt(write -> 1 + Long.BYTES + Integer.BYTES + write.row().length)
                        .sum();
                yield framed(REVISION, 2 * Long.BYTES + rows, body -> {
                    body.putLong(number).putLong(time.toEpochMilli());
                    writes.forEach(write -> body.put((byte) (write.isDeletion() ? 1 : 0))
                            .putLong(write.ttl())
                            .putInt(write.row().length)
                            .put(write.row()));
                });
            }
        };
    }

    private static byte[] framed(byte kind, int length, Consumer<ByteBuffer> body) {
        ByteBuffer record =
                ByteBuffer.allocate(FRAME + 1 + length).putInt(1 + length).put(kind);
        body.accept(record);
        return record.putInt(crcOf(record.slice(0, record.position()))).array();
    }

    private static int crcOf(ByteBuffer bytes) {
        var crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }

    /** The records of a tail up to the first that is torn, and their checksum. Empty if not even its header is whole. */
    public static Optional<byte[]> sealed(byte[] tail) {
        if (!hasMagic(tail)) {
            return Optional.empty();
        }
        ByteBuffer rest = ByteBuffer.wrap(tail).position(PREAMBLE);
        while (nextRecord(rest).isPresent()) {
            Interrupted.check();
        }
        int whole = rest.position();
        return Optional.of(whole)
                .filter(length -> length > PREAMBLE)
                .map(length -> ByteBuffer.allocate(length + SHA_256)
                        .put(tail, 0, length)
                        .put(sha256(tail, length))
                        .array());
    }

    private static boolean hasMagic(byte[] bytes) {
        return bytes.length >= PREAMBLE && Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
    }

    private static byte[] sha256(byte[] bytes, int length) {
        MessageDigest digest = Digests.sha256();
        digest.update(bytes, 0, length);
        return digest.digest();
    }

    /** It moves on only past a record that is whole. */
    private static Optional<ByteBuffer> nextRecord(ByteBuffer rest) {
        int at = rest.position();
        int room = rest.remaining() - FRAME;
        int length = room > 0 ? rest.getInt(at) : 0;
        if (length < 1
                || length > room
                || crcOf(rest.slice(at, Integer.BYTES + length)) != rest.getInt(at + Integer.BYTES + length)) {
            return Optional.empty();
        }
        rest.position(at + FRAME + length);
        return Optional.of(rest.slice(at + Integer.BYTES, length));
    }

    /** Throws {@link Failure} if only a later release can read it. */
    public static Segment read(byte[] bytes, Segment.Visitor visitor) throws IOException {
        return read(new ByteArrayInputStream(bytes), visitor);
    }

    /** Of a stream that holds nothing else, and that supports marks. */
    static Segment read(InputStream in, Segment.Visitor visitor) throws IOException {
        var hashed = new DigestInputStream(in, Digests.sha256());
        byte[] preamble = hashed.readNBytes(PREAMBLE);
        if (!hasMagic(preamble)) {
            throw new Damaged("it does not start as a segment does");
        }
        int version = ByteBuffer.wrap(preamble).getInt(MAGIC.length);
        if (version != VERSION) {
            while (!isAtChecksum(hashed)) {
                var _ = hashed.read();
            }
            var _ = checksum(hashed);
            throw tooNew("segment", version);
        }
        try {
            return records(hashed, visitor);
        } catch (BufferUnderflowException e) {
            throw garbled();
        }
    }

    static Failure tooNew(String what, int version) {
        return Failure.of(
                "the journal has a " + what + " of version " + version + ", which only a later release can read");
    }

    private static Segment records(DigestInputStream in, Segment.Visitor visitor) throws IOException {
        ByteBuffer record = nextRecord(in, LARGEST);
        int size = PREAMBLE + FRAME + record.remaining() + SHA_256;
        Segment.Header header = header(record);
        visitor.begin(header);
        Position position = header.start();
        Optional<Revision> last = Optional.empty();
        while (!isAtChecksum(in)) {
            record = nextRecord(in, LARGEST - size);
            size += FRAME + record.remaining();
            Item item = item(record);
            if (item instanceof Item.Arrival(var revision, var _)) {
                if (revision.number() != position.revision() + 1) {
                    throw new Damaged("it lacks revision " + (position.revision() + 1));
                }
                last = Optional.of(revision);
            }
            visitor.item(item, position);
            position = position.after(item);
        }
        var segment =
                new Segment(header, position, last.map(Revision::digest).orElse(header.digest()), checksum(in), size);
        visitor.end(segment);
        return segment;
    }

    /** It looks ahead, which the hash must not see. */
    private static boolean isAtChecksum(DigestInputStream in) throws IOException {
        in.on(false);
        in.mark(SHA_256 + 1);
        boolean there = in.readNBytes(SHA_256 + 1).length <= SHA_256;
        in.reset();
        in.on(true);
        return there;
    }

    private static String checksum(DigestInputStream in) throws IOException {
        byte[] checksum = in.getMessageDigest().digest();
        if (!Arrays.equals(checksum, in.readAllBytes())) {
            throw new Damaged("its content does not match its SHA-256 checksum");
        }
        return HexFormat.of().formatHex(checksum);
    }

    private static ByteBuffer nextRecord(InputStream in, int room) throws IOException {
        int length = ByteBuffer.wrap(in.readNBytes(Integer.BYTES)).getInt();
        if (length < 1 || length > room) {
            throw garbled();
        }
        ByteBuffer record = ByteBuffer.allocate(FRAME + length).putInt(length);
        int count = in.readNBytes(record.array(), Integer.BYTES, record.remaining());
        return nextRecord(record.slice(0, Integer.BYTES + count)).orElseThrow(SegmentFormat::garbled);
    }

    private static Segment.Header header(ByteBuffer body) throws Damaged {
        if (body.get() != HEADER) {
            throw garbled();
        }
        long number = body.getLong();
        String previous = HexFormat.of().formatHex(bytes(body, SHA_256));
        long revision = body.getLong();
        long digest = body.getLong();
        return new Segment.Header(number, previous, new Position(revision, time(body), time(body)), digest);
    }

    private static Item item(ByteBuffer body) throws Damaged {
        return switch (body.get()) {
            case MARK -> new Item.Mark(time(body));
            case REVISION -> arrival(body);
            default -> throw garbled();
        };
    }

    private static Item arrival(ByteBuffer body) throws Damaged {
        long number = body.getLong();
        Instant time = time(body);
        var writes = new ArrayList<Revision.Write>();
        do {
            boolean isDeletion = body.get() != 0;
            long ttl = body.getLong();
            writes.add(new Revision.Write(isDeletion, bytes(body, body.getInt()), ttl));
        } while (body.hasRemaining());
        return new Item.Arrival(new Revision(number, writes), time);
    }

    private static Instant time(ByteBuffer body) {
        return Instant.ofEpochMilli(body.getLong());
    }

    private static byte[] bytes(ByteBuffer body, int length) throws Damaged {
        if (length < 0 || length > body.remaining()) {
            throw garbled();
        }
        byte[] bytes = new byte[length];
        body.get(bytes);
        return bytes;
    }

    private static Damaged garbled() {
        return new Damaged("one of its records is garbled");
    }

    private SegmentFormat() {}
}
