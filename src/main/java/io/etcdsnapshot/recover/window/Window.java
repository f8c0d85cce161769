package io.etcdsnapshot.recover.window;

import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.object.ObjectKey;
import java.util.Optional;

/** Two states of one cluster. A revert takes what differs between them from the second back to the first. */
public record Window(ClusterState before, ClusterState after) implements AutoCloseable {
    /** Reverting it makes the changes again. */
    public Window reversed() {
        return new Window(after, before);
    }

    public long firstRevision() {
        return before.snapshot().head().revision();
    }

    public long lastRevision() {
        return after.snapshot().head().revision();
    }

    /** Whether an object was written, made or deleted. That may still have left it as it was. */
    public boolean hasTouched(ObjectKey key) {
        Optional<Entry> old = before.keys().find(key.under(before.prefix()));
        Optional<Entry> now = after.keys().find(key.under(after.prefix()));
        return (old.isPresent() && now.isPresent())
                ? old.get().revision() != now.get().revision() || !old.get().hasSameValueAs(now.get())
                : old.isPresent() != now.isPresent();
    }

    @Override
    public void close() {
        before.close();
        after.close();
    }
}
