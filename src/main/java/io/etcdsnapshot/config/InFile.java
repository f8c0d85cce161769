package io.etcdsnapshot.config;

/** Where an option's name is also a key of the config file. */
public enum InFile {
    ALWAYS,
    /** Elsewhere it would override what is discovered. */
    ON_PLAIN_ETCD,
    /** It belongs to a single run. */
    NEVER
}
