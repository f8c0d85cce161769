package io.etcdsnapshot.journal.format;

/** Where a file of segments lies. Each segment starts in the first, and moves on as it is rolled up. */
public enum Tier {
    /** With the other segments of its batch. */
    BATCH,
    /** In its chain's folder, as does the roll of a batch, and each segment of format 1. */
    CHAIN,
    /** Among the large rolls of all chains, so that one listing finds them. */
    ROLLS;

    static final String ROLLS_FOLDER = "rolls";

    /** What comes before the name in the file's path. */
    String prefix(ChainId chain, SegmentName name) {
        return switch (this) {
            case BATCH -> chain.path(name.batchFolder() + "/");
            case CHAIN -> chain.path("");
            case ROLLS -> ROLLS_FOLDER + "/" + chain.key() + "_";
        };
    }
}
