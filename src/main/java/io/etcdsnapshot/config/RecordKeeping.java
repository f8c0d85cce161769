package io.etcdsnapshot.config;

/** Whether there is a cluster whose records we keep. */
public enum RecordKeeping {
    ON,
    TURNED_OFF,
    NO_KUBECONFIG
}
