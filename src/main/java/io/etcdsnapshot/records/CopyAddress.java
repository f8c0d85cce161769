package io.etcdsnapshot.records;

/** The statement, by a record or a ConfigMap entry, that a node or the bucket holds a snapshot at some location. */
record CopyAddress(String holder, String location) {
    static CopyAddress of(StoredRecord record) {
        return new CopyAddress(record.holder(), record.content().location());
    }

    static CopyAddress of(SnapshotRecord record) {
        return new CopyAddress(record.holder(), record.location());
    }
}
