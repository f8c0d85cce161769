package io.etcdsnapshot.format;

/**
 * Chooses each block's level, so that a zip is at most a tenth larger than a server's. The quick level takes 60% of the
 * time of the server's, and costs from 5% to over 20% more room, depending on the cluster. So a few blocks are deflated at
 * both, and the quick level gets as many of the others as that measure allows.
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
    private static final double ALLOWED_LOSS = 0.085;

    private static final int SAMPLE_EVERY = 32;

    private long blocks;
    private long sampledQuick;
    private long sampledServers;
    private double credit;

    Choice next() {
        if (sampledServers > 0) {
            double loss = (double) sampledQuick / sampledServers - 1;
            credit += ALLOWED_LOSS / Math.max(loss, ALLOWED_LOSS);
        }
        // The first block has the database's own pages, which are like no others.
        if (blocks++ % SAMPLE_EVERY == 1) {
            return Choice.BOTH;
        } else if (credit < 1) {
            return Choice.SERVERS;
        }
        credit--;
        return Choice.QUICK;
    }

    void sampled(int quickSize, int serversSize) {
        sampledQuick += quickSize;
        sampledServers += serversSize;
    }
}
