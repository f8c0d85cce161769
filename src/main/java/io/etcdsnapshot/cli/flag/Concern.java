package io.etcdsnapshot.cli.flag;

/** A part of the work that some commands do, and that has options of its own. */
public enum Concern {
    SERIES,
    COMPRESSION,
    RETENTION,
    FREE_SPACE,
    NEW_OBJECTS,
    IDENTITY,
    APPEND_ONLY,
    TOKEN,
    LOCK,
    RECORDS,
    ETCD,
    RESTORE,
    JOURNAL,
    KUBECTL_FORMATS;

    /** A mistake in the server's own schedule must not keep anyone from listing or downloading its snapshots. */
    boolean isCheckedOnlyWhenUsed() {
        return this == COMPRESSION || this == RETENTION;
    }
}
