package io.etcdsnapshot.read;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.Listing;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.local.SnapshotDir;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the SNAPSHOT of a command that reads into the copies that it means. */
public record Finder(
        Catalog catalog, Moment.Search journalSearch, ClusterChoice clusters, Host host, Reporter reporter) {
    private static final StoreId FILE = new StoreId("file");

    /** Checks the arguments before any store is asked. */
    public Search search(List<String> arguments, SnapshotFilter wanted) {
        List<SnapshotOperand> operands = arguments.stream()
                .map(argument -> SnapshotOperand.parse(argument, catalog.stores(), host))
                .distinct()
                .toList();
        if (!operands.contains(new SnapshotOperand.Latest())) {
            wanted.requireNoPoint();
        }
        return new Search(operands, wanted);
    }

    /** One command's operands. It lists the stores at most once, and not at all for a path. */
    public final class Search {
        private final List<SnapshotOperand> operands;
        private final SnapshotFilter wanted;
        private final Instant begun = host.clock().instant();
        private @Nullable Listing listing;
        private Moment.Journals journals = Moment.Journals.NONE;

        private Search(List<SnapshotOperand> operands, SnapshotFilter wanted) {
            this.operands = operands;
            this.wanted = wanted;
        }

        public List<SnapshotOperand> operands() {
            return operands;
        }

        Instant begun() {
            return begun;
        }

        SnapshotFilter wanted() {
            return wanted;
        }

        Listing listing() {
            if (listing == null) {
                listing = catalog.list(wanted.filter());
            }
            return listing;
        }

        /** The stores that could not be listed. */
        public List<Failure> unlisted() {
            return listing == null
                    ? List.of()
                    : Stream.concat(listing.unlisted().stream(), journals.unlisted().stream())
                            .toList();
        }

        /** Whether a journal was asked, and there is one. */
        boolean isJournaled() {
            return !journals.bases().isEmpty();
        }

        /** Every copy, oldest first, of the cluster that was named or of any. */
        public List<StoredCopy> all() {
            Lineage cluster = named(listing().copies());
            return listing().copies().stream()
                    .filter(copy -> clusters.examiner().ownerOf(copy, cluster) == Ownership.OURS)
                    .toList();
        }

        /** Every copy that the operand names. For {@code latest} those are all that may turn out to be it. */
        public Choice each(SnapshotOperand operand) {
            return switch (operand) {
                case SnapshotOperand.Latest _ -> latest();
                case SnapshotOperand.AnyFile(var path) -> choice(operand, file(path), List.of(), Lineage.ANY);
                case SnapshotOperand.Stored stored -> byName(stored, this::named);
            };
        }

        /** As {@link #each}, but with the journals' moments, and of one cluster only: two can give their snapshots the same name. */
        Choice one(SnapshotOperand operand) {
            // The journal belongs to no series.
            if (operand instanceof SnapshotOperand.Latest
                    && wanted.at().isPresent()
                    && wanted.filter().series().isEmpty()) {
                journals = journalSearch.in(
                        listing().listed().stream().map(Store::id).collect(toSet()));
            }
            return operand instanceof SnapshotOperand.Stored stored
                    ? byName(stored, copies -> ClusterChoice.areOfSeveral(copies) ? chosen(copies) : named(copies))
                    : each(operand);
        }

        private Lineage named(List<StoredCopy> copies) {
            return wanted.cluster().isEmpty() ? Lineage.ANY : chosen(copies);
        }

        private Lineage chosen(List<StoredCopy> copies) {
            return clusters.among(copies, wanted.cluster(), wanted.purpose());
        }

        /** A bare name that no store has may be that of a file in the working directory. */
        private Choice byName(SnapshotOperand.Stored operand, Function<List<StoredCopy>, Lineage> cluster) {
            Path here = host.workingDirectory().resolve(operand.name().toString());
            boolean isHere =
                    operand.only().isEmpty() && wanted.filter().stores().isEmpty() && Files.isRegularFile(here);
            boolean unlisted =
                    isHere && reporter.attempt("the stores", this::listing).isEmpty();
            List<StoredCopy> copies = unlisted
                    ? List.of()
                    : listing().copies().stream()
                            .filter(copy -> operand.matches(copy.copy()))
                            .toList();
            if (copies.isEmpty() && isHere) {
                return choice(operand, file(here), List.of(), Lineage.ANY);
            } else if (copies.isEmpty()) {
                // The listing has spoken for the stores that are empty.
                listing().listed().stream()
                        .filter(store -> !listing().in(store).isEmpty())
                        .forEach(store -> catalog.mentionHidden(
                                store,
                                wanted.filter(),
                                copy -> operand.matches(copy)
                                        || copy.location()
                                                .endsWith(operand.name().toString())));
            }
            return choice(operand, copies, List.of(), cluster.apply(copies));
        }

        private Choice latest() {
            // A file with no time in its name is dated by when it was copied here, which says nothing of its age.
            List<StoredCopy> copies = listing().copies().stream()
                    .filter(copy -> wanted.time().isEmpty()
                            || (copy.name().time().isPresent() && isInTime(copy) && hasASureDate(copy)))
                    .toList();
            List<StoredCopy> bases =
                    journals.bases().stream().filter(this::isInTime).toList();
            Lineage cluster =
                    chosen(Stream.concat(copies.stream(), bases.stream()).toList());
            List<Moment> moments = wanted.at()
                    .map(point -> journals.ways().apply(point, base -> bases.contains(base) && cluster.mayOwn(base)))
                    .orElse(List.of());
            if (wanted.at().orElse(null) instanceof Point.Revision(long number, var near)) {
                copies = copies.stream()
                        .filter(copy -> moments.isEmpty() && near.isEmpty() && isAt(number, copy))
                        .toList();
            }
            Choice choice = choice(new SnapshotOperand.Latest(), copies, moments, cluster);
            // What a wipe has left may bear no sign of the cluster, and is news all the same.
            Instant newest = choice.candidates().stream()
                    .findFirst()
                    .map(each -> each.copy().created())
                    .orElse(Instant.MIN);
            Stream.concat(copies.stream(), bases.stream())
                    .filter(copy -> copy.created().isAfter(newest)
                            && !cluster.mayOwn(copy)
                            && copy.originIfTold().sharesNode(cluster.origin()))
                    .max(StoredCopy.OLDEST_FIRST)
                    .map(Candidate::of)
                    .ifPresent(copy -> {
                        var _ = choice.isKnownBad(copy);
                    });
            choice.candidates().stream()
                    .map(Candidate::copy)
                    .filter(copy -> copy.isFromTheFuture(begun))
                    .findFirst()
                    .ifPresent(
                            copy -> reporter.warn(
                                    copy.name()
                                            + " is dated in the future, so it does not count as the latest; check this machine's clock, or ask for it by name."));
            return choice;
        }

        /** Whoever could delete a copy could also upload another, under a name from before the break-in. */
        private boolean isInTime(StoredCopy copy) {
            Instant limit = wanted.time().orElse(Instant.MAX);
            if (copy.created().isAfter(limit)) {
                return false;
            }
            Optional<Instant> late = copy.store().received(copy.copy()).filter(limit::isBefore);
            late.ifPresent(time ->
                    reporter.warn(new PassedOver(copy.copy(), "the store received it only at " + time).sentence()));
            return late.isEmpty();
        }

        private boolean hasASureDate(StoredCopy snapshot) {
            boolean inDoubt = wanted.at().orElse(null) instanceof Point.Time(var time, var isNow)
                    && !isNow
                    && journals.mayBeAfter().test(snapshot, time);
            if (inDoubt) {
                reporter.warn(new PassedOver(
                                snapshot.copy(), "its node's clock has been set, so it may be from after that time")
                        .sentence());
            }
            return !inDoubt;
        }

        private boolean isAt(long revision, StoredCopy copy) {
            return reporter.attempt("the summary of " + copy, copy::state)
                    .orElse(Optional.empty())
                    .filter(state -> state.revision() == revision)
                    .isPresent();
        }

        /** Nobody is meant to delete in a locked or append-only store, so a newer copy that is hidden there is news. */
        void mentionHiddenAfter(Instant chosen) {
            for (Store store : listing().listed()) {
                List<StoredCopy> shown = listing().in(store);
                // The listing has spoken for a store that is empty, and --deleted hides nothing.
                if (!shown.isEmpty()
                        && store.received(shown.getFirst().copy()).isEmpty()
                        && (catalog.stores().formatOf(store).appendOnly() || store.isLocked())) {
                    catalog.hiddenIn(store, wanted.filter()).reversed().stream()
                            .filter(copy -> copy.created().isAfter(chosen)
                                    && !copy.created().isAfter(wanted.time().orElse(begun)))
                            .findFirst()
                            .ifPresent(
                                    copy -> reporter.warn(
                                            copy.location()
                                                    + " is newer, but a delete or an overwrite has hidden it. Add --deleted to use it, and find out who did that."));
                }
            }
        }

        private Choice choice(SnapshotOperand operand, List<StoredCopy> copies, List<Moment> moments, Lineage cluster) {
            List<Candidate> candidates = Stream.concat(
                            copies.stream().filter(cluster::mayOwn).map(Candidate::of),
                            moments.stream().map(Candidate::of))
                    .sorted(Candidate.newestFirst(begun))
                    .toList();
            return new Choice(this, operand, candidates, cluster, clusters.examiner(), reporter);
        }
    }

    /** A link to the directory is not followed, since the summaries may lie beside that link. */
    private static Path spelling(Path given) throws IOException {
        Path real = given.toRealPath();
        Path tidied = given.normalize();
        return Files.isRegularFile(tidied, NOFOLLOW_LINKS) && Files.isSameFile(tidied, real) ? tidied : real;
    }

    /** Its directory is read as a store, so that a summary beside it still counts. */
    private List<StoredCopy> file(Path given) {
        Path path;
        try {
            path = spelling(given);
        } catch (IOException e) {
            throw Failure.cannot("read", given, e);
        }
        if (!Files.isRegularFile(path)) {
            throw Failure.usage(given + " is not a regular file", "name a snapshot's file, or a member's snap/db");
        }
        Path directory = requireNonNull(path.getParent());
        var store = new LocalStore(
                FILE,
                new SnapshotDir(directory, directory.toString(), false),
                Layout::ofNode,
                new Headroom(Optional.empty()),
                "",
                host.clock(),
                reporter);
        return store.find(SnapshotName.parse(String.valueOf(path.getFileName()))).stream()
                .map(copy -> StoredCopy.alone(store, copy))
                .toList();
    }
}
