package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Looks for the folder that the operator may have meant. */
public final class FolderSearch {
    /** What lies directly in a folder. A long listing may be cut off. */
    public record Level<F>(List<String> files, List<F> folders) {
        /** Many files end in a dash and a number, but few in a time of this century. */
        boolean hasSnapshots() {
            return files.stream()
                    .map(SnapshotName::parse)
                    .filter(SnapshotName::isListed)
                    .flatMap(name -> name.time().stream())
                    .anyMatch(time -> time.getEpochSecond() > 1_000_000_000);
        }
    }

    private static final int MOST_FOLDERS = 40;
    private static final Duration LIMIT = Duration.ofSeconds(3);

    /**
     * Goes down from each start, nearest first, and gives what it has found when its time is up.
     *
     * @param look empty for a folder that cannot be read
     */
    public static <F> List<F> from(List<F> starts, Function<F, Optional<Level<F>>> look) {
        var found = new CopyOnWriteArrayList<F>();
        try (Task<Boolean> search = Task.start(() -> {
            var queue = new ArrayDeque<>(starts);
            var seen = new HashSet<F>();
            while (!queue.isEmpty() && seen.size() < MOST_FOLDERS) {
                F folder = queue.remove();
                Optional<Level<F>> level = seen.add(folder) ? look.apply(folder) : Optional.empty();
                level.filter(Level::hasSnapshots).ifPresent(_ -> found.add(folder));
                level.ifPresent(inside -> queue.addAll(inside.folders()));
            }
            return true;
        })) {
            var _ = search.join(LIMIT);
            return List.copyOf(found);
        }
    }

    private FolderSearch() {}
}
