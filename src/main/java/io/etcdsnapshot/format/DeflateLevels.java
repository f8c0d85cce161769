package io.etcdsnapshot.format;

import java.util.OptionalInt;

/**
 * Chooses each block's level, so that a zip is about a tenth larger than a server's at most. The quick level takes 60% of
 * the time of the server's, and costs from nothing to over 20% more room, depending on the data. So a few blocks are
 * deflated at both, and the quick level is used for as long as the room that it seems to have wasted is within the limit.
 */
final class DeflateLevels {
    static final int QUICK = 2;
    static final int SERVERS = 5;

    enum Choice {
        QUICK,
        SERVERS,
        BOTH
    }

    /** It leaves a margin for the error of the samples. */
    private static final double ALLOWED_WASTE = 0.09;

    private static final int SAMPLE_EVERY = 32;

    private long blocks;
    private long written;
    private double wasted;

    /** What the quick level has written since the last sample, and the share of waste that this sample showed. */
    private long unsampled;

    private double share;

    Choice next() {
        long block = blocks++;
        // A small zip has little room to make up for a mistake, so the first samples are closer together.
        if (block < SAMPLE_EVERY ? Long.bitCount(block) == 1 : block % SAMPLE_EVERY == 0) {
            return Choice.BOTH;
        }
        double waste = wasted + unsampled * share;
        return waste < ALLOWED_WASTE * (written - waste) ? Choice.QUICK : Choice.SERVERS;
    }

    /** Takes note of each block, in order. A sample has both sizes. */
    void deflated(OptionalInt quick, OptionalInt servers) {
        written += servers.orElseGet(quick::orElseThrow);
        if (servers.isEmpty()) {
            unsampled += quick.orElseThrow();
        } else if (quick.isPresent()) {
            double latest = 1 - (double) servers.getAsInt() / quick.getAsInt();
            // The data may have changed anywhere between two samples, so the worse one counts.
            wasted += unsampled * Math.max(share, latest);
            unsampled = 0;
            share = latest;
        }
    }
}
