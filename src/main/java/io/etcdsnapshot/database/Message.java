package io.etcdsnapshot.database;

import java.io.ByteArrayOutputStream;

/** Writes a protobuf message, as {@link Fields} reads one. */
final class Message {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    Message number(int field, long value) {
        return varint((long) field << 3).varint(value);
    }

    Message bytes(int field, byte[] value) {
        varint((long) field << 3 | 2).varint(value.length);
        out.writeBytes(value);
        return this;
    }

    Message message(int field, Message value) {
        return bytes(field, value.toBytes());
    }

    byte[] toBytes() {
        return out.toByteArray();
    }

    private Message varint(long value) {
        for (; (value & ~0x7FL) != 0; value >>>= 7) {
            out.write((int) value | 0x80);
        }
        out.write((int) value);
        return this;
    }
}
