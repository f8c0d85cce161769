package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.text.Text;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.IntStream;

/** One of etcd's keys. It can be any bytes, and sorts as etcd sorts it. */
public final class Key implements Comparable<Key> {
    private final byte[] bytes;

    Key(byte[] bytes) {
        this.bytes = bytes;
    }

    public static Key of(String text) {
        return new Key(text.getBytes(UTF_8));
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    int length() {
        return bytes.length;
    }

    public boolean startsWith(Key prefix) {
        int length = prefix.bytes.length;
        return bytes.length >= length && Arrays.equals(bytes, 0, length, prefix.bytes, 0, length);
    }

    public boolean endsWith(Key suffix) {
        int length = suffix.bytes.length;
        // It is asked of every key, and most differ in their last byte.
        return bytes.length >= length
                && (length == 0 || bytes[bytes.length - 1] == suffix.bytes[length - 1])
                && Arrays.equals(bytes, bytes.length - length, bytes.length, suffix.bytes, 0, length);
    }

    @Override
    public int compareTo(Key other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Key key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** Empty unless it is UTF-8. */
    public Optional<String> text() {
        return Text.ofUtf8(bytes);
    }

    /** A key that is not text has its odd bytes spelled out, so that no two look alike. */
    @Override
    public String toString() {
        return text().orElseGet(() -> IntStream.range(0, bytes.length)
                .mapToObj(
                        i -> bytes[i] < 0 ? "\\x" + HexFormat.of().toHexDigits(bytes[i]) : Character.toString(bytes[i]))
                .collect(joining()));
    }
}
