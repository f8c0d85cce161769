package io.etcdsnapshot.database;

import java.io.IOException;

/** A key and the value that it has at a database's last revision. Neither is read until it is asked for. */
public final class LiveKey {
    @FunctionalInterface
    public interface Visitor {
        void visit(LiveKey key) throws IOException;
    }

    private final Change change;

    LiveKey(Change change) {
        this.change = change;
    }

    /** The key's first bytes. */
    public byte[] key(int most) throws IOException {
        return change.key().start(most);
    }

    /** The value's first bytes. */
    public byte[] value(int most) throws IOException {
        return change.value().start(most);
    }
}
