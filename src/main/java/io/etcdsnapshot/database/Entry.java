package io.etcdsnapshot.database;

import io.etcdsnapshot.base.Failure;
import java.io.IOException;
import java.io.OutputStream;

/** A key with the value that one revision gave it. The value stays in the file until it is asked for. */
public final class Entry {
    private final Key key;
    private final Change change;

    Entry(Key key, Change change) {
        this.key = key;
        this.change = change;
    }

    public Key key() {
        return key;
    }

    /** The one that wrote the value. Kubernetes calls it the resourceVersion. */
    public long revision() {
        return change.revision();
    }

    /** Of the value. */
    public long size() {
        return change.value().length();
    }

    /** The id of the key's, or 0. */
    public long lease() {
        return change.lease();
    }

    /** As etcd's KeyValue message. */
    public byte[] row() {
        return reading(() -> change.row().bytes());
    }

    /** The value's first bytes. */
    public byte[] value(int most) {
        return reading(() -> change.value().start(most));
    }

    public void writeValueTo(OutputStream out) throws IOException {
        change.value().writeTo(out);
    }

    /** The other must be of another {@link KeySpace}. */
    public boolean hasSameValueAs(Entry other) {
        return reading(() -> change.value().hasSameBytesAs(other.change.value()));
    }

    @FunctionalInterface
    interface Read<T> {
        T run() throws IOException;
    }

    /** The pages have been checked by now, so what can still go wrong is the disk. */
    static <T> T reading(Read<T> read) {
        try {
            return read.run();
        } catch (IOException e) {
            throw Failure.cannot("read", "the snapshot", e);
        }
    }
}
