package io.etcdsnapshot.backup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotNames;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.local.Headroom;
import io.etcdsnapshot.store.local.StagedFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The safe first step of a restore: a verified, unzipped copy, out of the reach of pruning. */
public final class Download {
    private static final String LATEST = "latest";

    /**
     * The file that was written, and the copy that it came from.
     *
     * @param unlisted stores that could not be listed, and so may hold something newer
     */
    public record Result(Verification.Sound source, Path file, long size, Collection<Failure> unlisted) {}

    /**
     * Fetches the first sound copy that the argument means.
     *
     * @param to a new file, or a directory to make one in
     */
    public static Result run(Resources resources, String argument, Catalog.Filter filter, Path to) {
        resources.node().requireOutsideEtcd("--to", to);
        if (Node.isInside(resources.local().directory(), to)) {
            throw Failure.usage(
                    to + " is in the snapshot directory, where a server would take the file for a snapshot",
                    "choose another place with --to");
        }
        Optional<SnapshotOperand> choice =
                argument.equals(LATEST) ? Optional.empty() : Optional.of(SnapshotOperand.of(argument, resources));
        Catalog catalog = Catalog.read(resources, filter);
        Instant now = resources.clock().instant();
        List<Copy> candidates = candidates(catalog, choice, now);
        candidates.stream()
                .filter(snapshot -> choice.isEmpty() && snapshot.isFromTheFuture(now))
                .findFirst()
                .ifPresent(
                        snapshot -> resources
                                .log()
                                .warn(
                                        snapshot.name()
                                                + " is dated in the future, so it does not count as the latest; check this machine's clock, or ask for it by name."));
        if (candidates.isEmpty()) {
            throw catalog.failures().values().stream()
                    .findFirst()
                    .orElseGet(() -> Failure.of(
                            "there is no snapshot "
                                    + choice.map(named -> named.name() + " ").orElse("") + "in "
                                    + catalog.storages().stream()
                                            .map(storage ->
                                                    resources.store(storage).prefix())
                                            .collect(joining(" or ")),
                            "check the options with `etcd-snapshot list`"));
        }
        for (Copy snapshot : candidates) {
            try {
                Optional<Result> result = fetch(
                        resources,
                        snapshot,
                        to,
                        choice.isEmpty() ? catalog.failures().values() : List.of());
                if (result.isPresent()) {
                    return result.get();
                }
            } catch (Failure e) {
                // A copy that cannot be read may be sound, so only its twin may stand in, never an older one.
                if (e.kind() == Failure.Kind.USAGE
                        || snapshot.storage() == Storage.S3
                        || candidates.stream()
                                .noneMatch(other -> other.storage() == Storage.S3
                                        && other.name().equals(snapshot.name()))) {
                    throw e;
                }
                resources.log().warn("Trying the copy in S3: " + e.sentence());
            }
        }
        throw Failure.of(choice.map(named -> "no copy of " + named.name() + " is sound; try `download latest`")
                .orElse("none of the stored snapshots is sound; look in other nodes' directories"));
    }

    /** In the order to try: the newest first, and of each the local copy first. */
    private static List<Copy> candidates(Catalog catalog, Optional<SnapshotOperand> choice, Instant now) {
        // A file with no time in its name is dated by when it was copied here, which says nothing of its age.
        Comparator<Copy> order = Comparator.<Copy, Boolean>comparing(
                        snapshot -> SnapshotNames.timeOf(snapshot.name()).isEmpty())
                .thenComparing(snapshot -> snapshot.isFromTheFuture(now))
                .thenComparing(Copy::created, Comparator.reverseOrder())
                .thenComparing(Copy::storage);
        return catalog.snapshots().stream()
                .filter(snapshot -> choice.isEmpty() || choice.get().matches(snapshot))
                .sorted(order)
                .toList();
    }

    /** Empty if the copy is damaged. */
    private static Optional<Result> fetch(Resources resources, Copy snapshot, Path to, Collection<Failure> unlisted) {
        Path target = Files.isDirectory(to) ? to.resolve(SnapshotNames.withoutZip(snapshot.name())) : to;
        Failure taken = Failure.usage(target + " exists already", "remove it, or choose another place with --to");
        if (Files.exists(target, NOFOLLOW_LINKS)) {
            throw taken;
        }
        if (SnapshotNames.isCompressed(target.toString())) {
            throw Failure.usage(
                    "a server would try to unzip a file named " + target, "choose a name without .zip for --to");
        }
        Headroom headroom = resources.settings().headroom();
        try (var file = StagedFile.create(target, snapshot.size(), headroom)) {
            headroom.require(requireNonNull(target.getParent()), snapshot.size());
            switch (Verification.of(resources, snapshot, file, "Downloading")) {
                case Verification.Bad bad -> {
                    resources.log().warn("Passing over " + snapshot.location() + ", because " + bad.problem() + ".");
                    return Optional.empty();
                }
                case Verification.Sound sound -> {
                    if (!file.publish()) {
                        throw taken;
                    }
                    sound.warnOfToken(resources);
                    return Optional.of(new Result(sound, target, file.size(), unlisted));
                }
            }
        }
    }

    private Download() {}
}
