package io.etcdsnapshot.snapshot;

import java.util.OptionalLong;

/**
 * What tells one copy's bytes from another's.
 *
 * @param database etcd's pages, without the checksum that follows them
 * @param stored the whole file or object, as {@code sha256sum} would see it
 * @param crc the CRC-32C of the plain snapshot, which shows chance damage in a fraction of a SHA-256's time
 */
public record Fingerprint(Digest database, Digest stored, OptionalLong crc) {
    public static final Fingerprint UNKNOWN = new Fingerprint(new Digest("", -1), new Digest("", -1));

    public Fingerprint(Digest database, Digest stored) {
        this(database, stored, OptionalLong.empty());
    }

    /** Of the same snapshot in another format. */
    public Fingerprint storedAs(Digest other) {
        return new Fingerprint(database, other, crc);
    }

    /** Whether both are of the same bytes. An older summary has no CRC to compare. */
    public boolean matches(Fingerprint other) {
        return database.equals(other.database) && stored.equals(other.stored);
    }

    /** A SHA-256 in hex, and how many bytes it covers. */
    public record Digest(String sha256, long size) {}
}
