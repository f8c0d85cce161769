package io.etcdsnapshot.snapshot;

import java.util.Locale;

/** What a cluster keeps its state in. */
public enum DatastoreKind {
    ETCD("etcd"),
    /** Through kine, as k3s does by default. */
    SQLITE("SQLite");

    private final String title;

    DatastoreKind(String title) {
        this.title = title;
    }

    /** As it is stored. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return title;
    }
}
