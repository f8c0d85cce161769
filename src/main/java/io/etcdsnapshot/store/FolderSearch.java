package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.BlobFolder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Looks for the folder that the operator may have meant. It alone looks beyond a store's folder, and may well be refused there. */
final class FolderSearch {
    private static final int MOST_FOLDERS = 40;
    private static final int MOST_ENTRIES = 1000;
    private static final Duration LIMIT = Duration.ofSeconds(3);

    /** Goes down from the folder and from the one above, nearest first, and gives what it has found when its time is up. */
    static List<String> around(BlobFolder folder, boolean above, Reporter reporter) {
        String scheme = folder.traits().scheme() + "://";
        Path own = Path.of(folder.location("").substring(scheme.length()));
        var found = new CopyOnWriteArrayList<String>();
        try (Task<Boolean> search = Task.start(() -> {
            var queue = new ArrayDeque<>(above && own.getNameCount() > 1 ? List.of("", "../") : List.of(""));
            var seen = new HashSet<Path>();
            while (!queue.isEmpty() && seen.size() < MOST_FOLDERS) {
                String next = queue.remove();
                Path place = own.resolve(next).normalize();
                List<Blob> entries = seen.add(place)
                        ? reporter.attempt(
                                        "a look at " + place,
                                        () -> folder.ask(next, (blobs, path) -> blobs.list(path, MOST_ENTRIES)))
                                .orElse(List.of())
                        : List.of();
                if (entries.stream().anyMatch(FolderSearch::isSnapshot)) {
                    found.add(folder.traits().isOnDisk() ? place.toString() : scheme + place + "/");
                }
                entries.stream()
                        .filter(entry -> entry.isRealFolder() && Store.mayBeAStore(entry.name()))
                        .map(entry -> next + entry.name() + "/")
                        .sorted()
                        .forEach(queue::add);
            }
            return true;
        })) {
            var _ = search.join(LIMIT);
            return List.copyOf(found);
        }
    }

    private static boolean isSnapshot(Blob entry) {
        SnapshotName name = SnapshotName.parse(entry.name());
        return entry.isFile() && name.isListed() && name.hasALikelyTime();
    }

    private FolderSearch() {}
}
