package io.etcdsnapshot.cluster;

/** The statement, by a record or a ConfigMap entry, that a node or the bucket holds a snapshot at some location. */
record Claim(String holder, String location) {
    static Claim of(StoredRecord record) {
        return new Claim(record.holder(), record.content().location());
    }

    static Claim of(SnapshotRecord record) {
        return new Claim(record.holder(), record.location());
    }
}
