package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;

/**
 * How far a restore moves the revision ahead. A client that has seen a higher revision than the restored one would wait
 * for changes that it takes to be old.
 */
public final class Bump {
    /** Far below where etcd's numbers would overflow. */
    public static final long HIGHEST = 1L << 62;

    private static final long BILLION = 1_000_000_000;

    /** Whole billions, so that members which know slightly different things still come to the same number. */
    public static long byDefault(long revision, long highestKnown) {
        long behind = Math.clamp(highestKnown - revision, 0, HIGHEST);
        return Math.ceilDiv(behind + BILLION / 2, BILLION) * BILLION;
    }

    static long revisionAfter(long revision, long bump) {
        if (bump > HIGHEST - revision) {
            throw Failure.usage(
                    "revision " + revision + " cannot be raised by " + bump, "give a smaller --bump-revision");
        }
        return revision + bump;
    }

    /**
     * The token from which etcd's ids follow. Members that were restored from different inputs get different cluster ids,
     * and so refuse each other.
     *
     * @param maker what writes the data directory, since no two programs write quite the same
     */
    static String clusterToken(String maker, String checksum, long bump) {
        return "restored-" + Digests.shortSha256(maker + " " + checksum + " " + bump, 16);
    }

    private Bump() {}
}
