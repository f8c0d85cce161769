package io.etcdsnapshot.recover.window;

import static java.util.Comparator.reverseOrder;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.read.OpenSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Sees to it, before a revert's first write, that the revert can be reverted. A journal that runs will have both its ends.
 * Otherwise the datastore is kept as it is now.
 *
 * @param directory for the states that are kept
 */
public record WayBack(
        Cluster cluster,
        Snapshots snapshots,
        Supplier<ChangeSearch> journal,
        Path directory,
        Clock clock,
        Reporter reporter) {
    private static final String STEM = "before-revert-";
    private static final int KEPT = 3;

    /**
     * Returns the flags that name the window of the way back. They are to be asked for after the last write.
     *
     * @param window the one that is about to be reverted
     */
    public Supplier<List<String>> prepare(Window window) {
        if (journal.get().lastHeardIfRunning().isPresent()) {
            String from = "--from-revision=" + cluster.revision();
            return () -> Stream.concat(
                            Stream.of(from), Attempt.of(() -> "--to-revision=" + cluster.revision()).value().stream())
                    .toList();
        }
        List<String> flags = withoutAJournal(window);
        return () -> flags;
    }

    private List<String> withoutAJournal(Window window) {
        try {
            return List.of("--redo", flagFor("--from", window.before()), "--to=" + keep(window));
        } catch (Failure e) {
            if (window.after().snapshot().copy().isEmpty()) {
                throw e.within("nothing was changed, since the state to come back to cannot be kept");
            }
            reporter.warn("The present state cannot be kept, because " + e.problem() + ". So the way back leads to "
                    + window.after().name() + ", and not to a later value that --overwrite replaces.");
            return window.firstRevision() <= window.lastRevision()
                    ? List.of("--redo", flagFor("--from", window.before()), flagFor("--to", window.after()))
                    : List.of(flagFor("--from", window.after()), flagFor("--to", window.before()));
        }
    }

    /** Neither {@code latest} nor {@code 10m} would mean the same state again. */
    private static String flagFor(String flag, ClusterState state) {
        OpenSnapshot snapshot = state.snapshot();
        return snapshot.built()
                ? flag + "-revision=" + snapshot.head().revision()
                : flag + "=" + snapshot.copy().orElseThrow().location();
    }

    private Path keep(Window window) {
        try {
            if (!Files.isDirectory(Trees.parent(directory))) {
                throw Failure.of("this machine is no node of the cluster");
            }
            PrivateFiles.createDirectories(directory);
            Path file = directory.resolve(STEM + clock.millis());
            try (ClusterState live =
                    ClusterState.of(_ -> snapshots.opener().liveIn(directory), _ -> false, snapshots.keys())) {
                if (!live.clusterId().equals(window.before().clusterId())) {
                    throw Failure.of("this machine's datastore is of another cluster");
                } else if (!live.snapshot().file().publishAs(file)) {
                    throw Failure.of(file + " is there already", "run this again");
                }
            }
            removeOlderThan(file, window);
            reporter.info("No journal is running, so the state before this revert is kept in " + file + ".");
            return file;
        } catch (IOException e) {
            throw Failure.cannot("write in", directory, e);
        }
    }

    private void removeOlderThan(Path newest, Window window) throws IOException {
        String needed = flagFor("--from", window.before());
        List<Path> surplus = Trees.entries(directory).stream()
                .filter(file -> String.valueOf(file.getFileName()).matches(STEM + "\\d+") && !file.equals(newest))
                .sorted(reverseOrder())
                .skip(KEPT - 1)
                .filter(file -> !needed.endsWith("/" + file.getFileName()))
                .toList();
        for (Path file : surplus) {
            Files.deleteIfExists(file);
        }
    }
}
