package io.etcdsnapshot.records;

/** Where a record or a ConfigMap entry says that a copy is: which node or bucket holds it, and at what location. */
record CopyAddress(String holder, String location) {
    static CopyAddress of(StoredRecord record) {
        return new CopyAddress(record.holder(), record.content().location());
    }

    static CopyAddress of(SnapshotRecord record) {
        return new CopyAddress(record.holder(), record.location());
    }
}
