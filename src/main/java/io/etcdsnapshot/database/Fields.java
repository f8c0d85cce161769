package io.etcdsnapshot.database;

import io.etcdsnapshot.database.bolt.Slice;
import java.io.IOException;
import java.util.Optional;

/** Steps through a protobuf message where it lies in the file, and skips long fields without reading them. */
final class Fields {
    /** The bytes are no protobuf message, or a field is not of the type that was asked for. */
    static final class Malformed extends IOException {}

    private static final int VARINT = 0;
    private static final int FIXED_64 = 1;
    private static final int BYTES = 2;
    private static final int FIXED_32 = 5;

    private final Slice message;
    private long position;
    private long tag;

    /** The field's number if it is one, else its length. */
    private long content;

    Fields(Slice message) {
        this.message = message;
    }

    /** Reads a message to its end, and returns the last field with this number. */
    static Optional<Slice> find(Slice message, int number) throws IOException {
        Optional<Slice> found = Optional.empty();
        for (var fields = new Fields(message); fields.next(); ) {
            if (fields.number() == number) {
                found = Optional.of(fields.bytes());
            }
        }
        return found;
    }

    /** As {@link #find}, of an integer. */
    static long integerIn(Slice message, int number, long absent) throws IOException {
        long found = absent;
        for (var fields = new Fields(message); fields.next(); ) {
            if (fields.number() == number) {
                found = fields.integer();
            }
        }
        return found;
    }

    /** Moves to the next field, if there is one. */
    boolean next() throws IOException {
        if (position == message.length()) {
            return false;
        }
        tag = readVarint();
        require(tag >= 8 && tag <= Integer.MAX_VALUE);
        switch ((int) tag & 7) {
            case VARINT -> content = readVarint();
            case BYTES -> skip(readVarint());
            case FIXED_64 -> skip(Long.BYTES);
            case FIXED_32 -> skip(Integer.BYTES);
            default -> throw new Malformed();
        }
        return true;
    }

    int number() {
        return (int) (tag >> 3);
    }

    long integer() throws Malformed {
        require((tag & 7) == VARINT);
        return content;
    }

    Slice bytes() throws Malformed {
        require((tag & 7) == BYTES);
        return message.part(position - content, content);
    }

    private void skip(long length) throws Malformed {
        require(length >= 0 && length <= message.length() - position);
        content = length;
        position += length;
    }

    private long readVarint() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && position < message.length(); shift += 7) {
            int next = message.window().u8(message.offset() + position++);
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new Malformed();
    }

    private static void require(boolean sound) throws Malformed {
        if (!sound) {
            throw new Malformed();
        }
    }
}
