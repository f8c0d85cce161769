package io.etcdsnapshot.base;

/** What a progress bar stands for. */
public enum Transfer {
    SAVING,
    VERIFYING,
    DOWNLOADING,
    SEARCHING,
    COMPARING,
    RECOVERING;

    /** The others count bytes. */
    public boolean countsObjects() {
        return this == COMPARING || this == RECOVERING;
    }
}
