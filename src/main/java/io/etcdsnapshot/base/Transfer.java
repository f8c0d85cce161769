package io.etcdsnapshot.base;

/** What a progress bar stands for. */
public enum Transfer {
    SAVING,
    VERIFYING,
    DOWNLOADING
}
