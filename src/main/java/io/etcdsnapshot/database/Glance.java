package io.etcdsnapshot.database;

import java.io.IOException;
import java.util.List;

/**
 * What a few pages tell of a database, whatever its size and whatever state its other pages are in.
 *
 * @param version the cluster's, such as {@code 3.5.0}, or empty
 */
public record Glance(long revision, String version, List<Contents.Member> members) {
    /** Of a snapshot, or of a member's own file. */
    public static Glance of(Source source, long size) throws IOException {
        return new Buckets(new Tree(source, Meta.of(source, size)), new LastRows(0)).glance();
    }
}
