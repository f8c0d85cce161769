package io.etcdsnapshot.backup;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
import io.etcdsnapshot.store.local.Headroom;
import io.etcdsnapshot.store.local.StagedFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The safe first step of a restore: a verified, decoded copy, out of the reach of pruning. */
public final class Download {
    private static final String LATEST = "latest";

    /**
     * The file that was written, and the copy that it came from.
     *
     * @param unlisted stores that could not be listed, and so may hold something newer
     */
    public record Result(Verification.Good source, Path file, long size, List<Failure> unlisted) {}

    private final Stores stores;
    private final Listing listing;
    private final CopyChecker checker;
    private final Node node;
    private final Headroom headroom;
    private final Clock clock;
    private final Reporter reporter;

    public Download(
            Stores stores,
            Listing listing,
            CopyChecker checker,
            Node node,
            Headroom headroom,
            Clock clock,
            Reporter reporter) {
        this.stores = stores;
        this.listing = listing;
        this.checker = checker;
        this.node = node;
        this.headroom = headroom;
        this.clock = clock;
        this.reporter = reporter;
    }

    /**
     * Fetches the first good copy that the argument means.
     *
     * @param to a new file, or a directory to make one in
     */
    public Result run(String argument, Catalog.Filter filter, Path to) {
        node.requireOutsideEtcd("--to", to);
        if (node.isInSnapshotDir(to)) {
            throw Failure.usage(
                    to + " is in the snapshot directory, where a server would take the file for a snapshot",
                    "choose another place with --to");
        }
        return argument.equals(LATEST)
                ? latest(listing.run(filter), to)
                : named(SnapshotOperand.parse(argument, stores), filter, to);
    }

    private Result latest(Catalog catalog, Path to) {
        List<Copy> candidates = inOrderOfTrying(catalog.copies());
        if (candidates.isEmpty()) {
            throw nothingIn(catalog, "snapshot");
        }
        Instant now = clock.instant();
        candidates.stream()
                .filter(copy -> copy.isFromTheFuture(now))
                .findFirst()
                .map(BackupEvent.NotTakenAsLatest::new)
                .ifPresent(reporter::report);
        return firstGood(candidates, to, catalog.unlisted())
                .orElseThrow(
                        () -> Failure.of("none of the stored snapshots is sound", "look in other nodes' directories"));
    }

    private Result named(SnapshotOperand operand, Catalog.Filter filter, Path to) {
        Catalog catalog = listing.run(filter);
        List<Copy> candidates = inOrderOfTrying(
                catalog.copies().stream().filter(operand::matches).toList());
        if (candidates.isEmpty()) {
            throw nothingIn(catalog, "snapshot " + operand.name());
        }
        return firstGood(candidates, to, List.of())
                .orElseThrow(() -> Failure.of("no copy of " + operand.name() + " is sound", "try `download latest`"));
    }

    private static Failure nothingIn(Catalog catalog, String wanted) {
        if (!catalog.unlisted().isEmpty()) {
            return catalog.unlisted().getFirst();
        }
        String places = catalog.stores().stream().map(Store::prefix).collect(joining(" or "));
        return Failure.of("there is no " + wanted + " in " + places, "check the options with `etcd-snapshot list`");
    }

    /** The newest first, and of each snapshot the local copy first. */
    private List<Copy> inOrderOfTrying(List<Copy> copies) {
        Instant now = clock.instant();
        // A file with no time in its name is dated by when it was copied here, which says nothing of its age.
        Comparator<Copy> order = Comparator.<Copy, Boolean>comparing(
                        copy -> copy.name().time().isEmpty())
                .thenComparing(copy -> copy.isFromTheFuture(now))
                .thenComparing(Copy::created, Comparator.reverseOrder())
                .thenComparing(Copy::store);
        return copies.stream().sorted(order).toList();
    }

    private Optional<Result> firstGood(List<Copy> candidates, Path to, List<Failure> unlisted) {
        for (Copy copy : candidates) {
            try {
                Optional<Result> result = fetch(copy, to, unlisted);
                if (result.isPresent()) {
                    return result;
                }
            } catch (Failure e) {
                // A copy that cannot be read may be good, so only its twin may stand in, never an older one.
                Optional<Copy> twin = candidates.stream()
                        .filter(other -> other.name().equals(copy.name())
                                && other.store().compareTo(copy.store()) > 0)
                        .findFirst();
                if (e.kind() == Failure.Kind.USAGE || twin.isEmpty()) {
                    throw e;
                }
                reporter.report(new BackupEvent.TryingOtherCopy(twin.get(), e));
            }
        }
        return Optional.empty();
    }

    /** Empty if the copy is damaged. */
    private Optional<Result> fetch(Copy copy, Path to, List<Failure> unlisted) {
        Path target = Files.isDirectory(to) ? to.resolve(copy.name().stem()) : to;
        Failure taken = Failure.usage(target + " exists already", "remove it, or choose another place with --to");
        if (Files.exists(target, NOFOLLOW_LINKS)) {
            throw taken;
        } else if (target.toString().endsWith(Suffix.ZIP.text())) {
            throw Failure.usage(
                    "a server would try to unzip a file named " + target, "choose a name without .zip for --to");
        }
        try (var file = StagedFile.create(target, copy.size(), headroom)) {
            headroom.require(requireNonNull(target.getParent()), copy.size());
            return switch (checker.read(copy, file, BackupEvent.Transfer.DOWNLOADING)) {
                case Verification.Unreadable(var _, var cause) -> throw cause;
                case Verification.Damaged damaged -> {
                    reporter.report(new BackupEvent.PassedOver(damaged));
                    yield Optional.empty();
                }
                case Verification.Good good -> {
                    if (!file.publish()) {
                        throw taken;
                    }
                    checker.warnOfToken(good);
                    yield Optional.of(new Result(good, target, file.size(), unlisted));
                }
            };
        }
    }
}
