package io.etcdsnapshot.store.local;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** A directory that is named in the config, most often a mounted share. It is never created, and no server reads it. */
public final class DirectoryStore extends LocalStore implements RemoteStore {
    /** A share that has gone away blocks its writers for ever, and we hold the lock meanwhile. */
    private static final Duration STALL_LIMIT = Duration.ofMinutes(5);

    private final String node;
    private final Clock clock;

    public DirectoryStore(StoreId id, Path directory, Headroom headroom, String node, Clock clock, Reporter reporter) {
        this(id, SnapshotDir.apart(directory), headroom, node, clock, reporter);
    }

    public DirectoryStore(StoreId id, SnapshotDir dir, Headroom headroom, String node, Clock clock, Reporter reporter) {
        super(id, dir, Summaries.Place.HIDDEN, headroom, reporter);
        this.node = node;
        this.clock = clock;
    }

    @Override
    public Copy put(SnapshotName name, GrowingFile content, Marks marks) {
        content.awaitPublished();
        var moved = new AtomicBoolean();
        Task<Copy> task = Task.start(() -> {
            abortLeftovers(); // One of this name would be in the way.
            return put(name, content, marks, () -> moved.set(true));
        });
        try {
            do {
                Optional<Copy> copy = task.join(STALL_LIMIT);
                if (copy.isPresent()) {
                    return copy.get();
                }
            } while (moved.getAndSet(false));
            throw Failure.of(
                    directory() + " took nothing for " + Text.duration(STALL_LIMIT), "check the share that holds it");
        } finally {
            task.cancelAndWait(Duration.ofSeconds(5));
        }
    }

    @Override
    public void abortLeftovers() {
        sweep(hidden -> hidden.seriesOn(node).isPresent(), clock.instant());
    }

    @Override
    public Map<Right, Failure> lackingRights(Set<Right> needed) {
        var _ = list(); // A missing share is one fault, not four.
        Failure readOnly = Failure.of(directory() + " is not writable", "run this command with sudo, or remount it");
        return needed.stream()
                .filter(right -> (right == Right.PUT || right == Right.DELETE) && !Files.isWritable(directory()))
                .collect(toMap(right -> right, _ -> readOnly));
    }
}
