package io.etcdsnapshot.config;

/** Whether there is a cluster whose records we keep. */
public enum RecordKeeping {
    ON,
    TURNED_OFF,
    NO_KUBECONFIG,
    /** A server on SQLite runs nothing that reads or tidies them. */
    UNKNOWN_TO_SERVER;

    public boolean asksApiServer() {
        return this == ON || this == UNKNOWN_TO_SERVER;
    }
}
