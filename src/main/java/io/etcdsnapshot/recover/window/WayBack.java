package io.etcdsnapshot.recover.window;

import static java.util.Comparator.reverseOrder;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.journal.read.Reach;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.read.OpenSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Sees to it that a revert can be reverted, as the window from before its first write to after its last. A journal that runs
 * will have both ends. Otherwise the datastore is kept as it is at each.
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
    private static final String STEM = "revert-";

    /** Those of two reverts. */
    private static final int KEPT = 4;

    /**
     * Notes the start. What it returns takes the objects that have been written, notes the end, and gives the flags for it all.
     *
     * @param window the one that is about to be reverted
     */
    public Function<ObjectList, List<String>> prepare(Window window, ObjectList planned) {
        Path list = keep(planned);
        Supplier<List<String>> ends = endsFor(window);
        return written -> {
            try {
                PrivateFiles.replace(list, written.text(), "rw-------");
            } catch (IOException e) {
                reporter.warn("The way back has all the objects of the plan: "
                        + Failure.cannot("write", list, e).sentence() + ".");
            }
            return Stream.concat(ends.get().stream(), Stream.of("--all-namespaces", "--only=" + list))
                    .toList();
        };
    }

    private Supplier<List<String>> endsFor(Window window) {
        // One that has just been killed still seems to run.
        Instant now = clock.instant();
        Predicate<Reach> runs =
                reach -> reach.isUpToDate() && (!isOnANode() || !reach.to().isBefore(now));
        if (Windows.reachesOnceCaughtUp(journal, runs).stream().anyMatch(runs)) {
            return until("--from-revision=" + cluster.revision(), () -> "--to-revision=" + cluster.revision());
        }
        Attempt<Path> start = Attempt.of(() -> keep(window));
        if (start instanceof Attempt.Failed<Path>(var cause)) {
            List<String> flags = redoing(window, cause);
            return () -> flags;
        }
        reporter.info(
                "No journal is running, so the states before and after this revert are kept in " + directory + ".");
        return until("--from=" + start.orThrow(), () -> "--to=" + keep(window));
    }

    private Supplier<List<String>> until(String start, Supplier<String> end) {
        return () -> {
            try {
                return List.of(start, end.get());
            } catch (Failure e) {
                reporter.warn("The way back has no end, so it takes later changes back too: " + e.sentence() + ".");
                return List.of(start);
            }
        };
    }

    /** For a machine that can only read snapshots. */
    private List<String> redoing(Window window, Failure cause) {
        if (window.after().snapshot().copy().isEmpty()) {
            throw cause.within("nothing was changed, since the state to come back to cannot be kept");
        }
        reporter.warn("The present state cannot be kept, because " + cause.problem() + ". So the way back leads to "
                + window.after().name() + ", and not to a later value that --overwrite replaces.");
        return window.firstRevision() <= window.lastRevision()
                ? List.of("--redo", flagFor("--from", window.before()), flagFor("--to", window.after()))
                : List.of(flagFor("--from", window.after()), flagFor("--to", window.before()));
    }

    /** Neither {@code latest} nor {@code 10m} would mean the same state again. */
    private static String flagFor(String flag, ClusterState state) {
        OpenSnapshot snapshot = state.snapshot();
        return snapshot.built()
                ? flag + "-revision=" + snapshot.head().revision()
                : flag + "=" + snapshot.copy().orElseThrow().location();
    }

    private boolean isOnANode() {
        return Files.isDirectory(Trees.parent(directory));
    }

    private Path keep(ObjectList objects) {
        try {
            if (!isOnANode() || !Files.isWritable(Trees.nearest(directory))) {
                return Files.write(Files.createTempFile("etcd-snapshot-" + STEM, ".json"), objects.text());
            }
            PrivateFiles.createDirectories(directory);
            Path file = directory.resolve(STEM + clock.millis() + ".json");
            PrivateFiles.createWhole(file, objects.text());
            return file;
        } catch (IOException e) {
            throw Failure.cannot("write", "the list of objects for the way back", e)
                    .within("nothing was changed");
        }
    }

    private Path keep(Window window) {
        try {
            if (!isOnANode()) {
                throw Failure.of("this machine is no node of the cluster");
            }
            PrivateFiles.createDirectories(directory);
            try (ClusterState live =
                    ClusterState.of(_ -> snapshots.opener().liveIn(directory), _ -> false, snapshots.keys())) {
                Path file = directory.resolve(STEM + clock.millis());
                if (!live.clusterId().equals(window.before().clusterId())) {
                    throw Failure.of("this machine's datastore is of another cluster");
                } else if (!live.snapshot().file().publishAs(file)) {
                    throw Failure.of(file + " is there already");
                }
                removeOlderThan(file, window);
                return file;
            }
        } catch (IOException e) {
            throw Failure.cannot("write in", directory, e);
        }
    }

    /** The window's own ends stay, since a run that is only partly done is run again. */
    private void removeOlderThan(Path newest, Window window) throws IOException {
        List<String> inUse = List.of(window.before().name(), window.after().name());
        List<Path> surplus = Trees.entries(directory).stream()
                .filter(file -> String.valueOf(file.getFileName()).matches(STEM + "\\d+") && !file.equals(newest))
                .sorted(reverseOrder())
                .skip(KEPT - 1)
                .filter(file -> !inUse.contains(String.valueOf(file.getFileName())))
                .toList();
        for (Path file : surplus) {
            Files.deleteIfExists(file);
        }
    }
}
