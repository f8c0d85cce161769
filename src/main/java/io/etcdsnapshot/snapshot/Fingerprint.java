package io.etcdsnapshot.snapshot;

/**
 * What tells one copy's bytes from another's.
 *
 * @param database etcd's pages, without the checksum that follows them
 * @param stored the whole file or object, as {@code sha256sum} would see it
 */
public record Fingerprint(Digest database, Digest stored) {
    public static final Fingerprint UNKNOWN = new Fingerprint(new Digest("", -1), new Digest("", -1));

    /** A SHA-256 in hex, and how many bytes it covers. */
    public record Digest(String sha256, long size) {}
}
