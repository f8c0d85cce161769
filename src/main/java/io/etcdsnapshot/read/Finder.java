package io.etcdsnapshot.read;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.Clusters;
import io.etcdsnapshot.catalog.Listing;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.local.SnapshotDir;
import io.etcdsnapshot.store.local.Summaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the SNAPSHOT of a command that reads into the copies that it means. */
public final class Finder {
    /**
     * A copy, and the store to read it from.
     *
     * @param moment present if the copy has yet to be built
     */
    public record Found(Store store, Copy copy, Optional<Moment> moment) {
        Found(Store store, Copy copy) {
            this(store, copy, Optional.empty());
        }
    }

    /**
     * The copies that one operand may mean, in the order in which to try them.
     *
     * @param cluster the id, or its start, that a copy without a summary must not contradict; empty for any
     */
    public record Choice(List<Found> copies, String cluster) {
        boolean admits(Verification.Intact intact) {
            String id = intact.summary().origin().clusterId();
            return id.isEmpty() || id.startsWith(cluster);
        }
    }

    private static final StoreId FILE = new StoreId("file");

    private final Stores stores;
    private final Listing listing;
    private final Moment.Search journals;
    private final OwnCluster own;
    private final Host host;
    private final Reporter reporter;

    public Finder(
            Stores stores, Listing listing, Moment.Search journals, OwnCluster own, Host host, Reporter reporter) {
        this.journals = journals;
        this.stores = stores;
        this.listing = listing;
        this.own = own;
        this.host = host;
        this.reporter = reporter;
    }

    /** Checks the arguments before any store is asked. */
    public Search search(List<String> arguments, SnapshotFilter wanted) {
        List<SnapshotOperand> operands = arguments.stream()
                .map(argument -> SnapshotOperand.parse(argument, stores, host))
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
        private @Nullable Catalog catalog;
        private Moment.Ways ways = Moment.Ways.NONE;

        private Search(List<SnapshotOperand> operands, SnapshotFilter wanted) {
            this.operands = operands;
            this.wanted = wanted;
        }

        public List<SnapshotOperand> operands() {
            return operands;
        }

        Stores stores() {
            return stores;
        }

        Instant begun() {
            return begun;
        }

        SnapshotFilter wanted() {
            return wanted;
        }

        Catalog catalog() {
            if (catalog == null) {
                catalog = listing.run(wanted.filter());
            }
            return catalog;
        }

        /** The stores that could not be listed. */
        public List<Failure> unlisted() {
            return catalog == null
                    ? List.of()
                    : Stream.concat(catalog.unlisted().stream(), ways.unlisted().stream())
                            .toList();
        }

        /** Whether a journal was asked, and there is one. */
        boolean isJournaled() {
            return ways.journaled();
        }

        /** Every copy, oldest first. */
        public Choice all() {
            return ofNamedCluster(catalog().copies(), Copy.OLDEST_FIRST);
        }

        /** Every copy that the operand names. For {@code latest} those are all that may turn out to be it. */
        public Choice each(SnapshotOperand operand) {
            return switch (operand) {
                case SnapshotOperand.Latest _ -> latest();
                case SnapshotOperand.AnyFile(var path) -> file(path);
                case SnapshotOperand.Stored stored -> named(stored, copies -> ofNamedCluster(copies, newestFirst()));
            };
        }

        /** As {@link #each}, but with the journals' moments, and of one cluster only: two can give their snapshots the same name. */
        Choice one(SnapshotOperand operand) {
            // The journal belongs to no series.
            if (operand instanceof SnapshotOperand.Latest
                    && wanted.at().isPresent()
                    && wanted.filter().series().isEmpty()) {
                ways = journals.to(wanted.at().get(), catalog().listed());
            }
            return operand instanceof SnapshotOperand.Stored stored
                    ? named(
                            stored,
                            copies -> copies.size() > 1 ? ofOneCluster(copies) : ofNamedCluster(copies, newestFirst()))
                    : each(operand);
        }

        /** A bare name that no store has may be that of a file in the working directory. */
        private Choice named(SnapshotOperand.Stored operand, Function<List<Copy>, Choice> choose) {
            Path here = host.workingDirectory().resolve(operand.name().toString());
            boolean isHere =
                    operand.only().isEmpty() && wanted.filter().stores().isEmpty() && Files.isRegularFile(here);
            if (isHere && reporter.attempt("the stores", this::catalog).isEmpty()) {
                return file(here);
            }
            List<Copy> copies =
                    catalog().copies().stream().filter(operand::matches).toList();
            if (copies.isEmpty() && !isHere) {
                // The listing has spoken for the stores that are empty.
                listing.mentionHidden(
                        catalog(),
                        wanted.filter(),
                        store -> !catalog().in(store).isEmpty(),
                        copy -> operand.matches(copy)
                                || copy.location().endsWith(operand.name().toString()));
            }
            return copies.isEmpty() && isHere ? file(here) : choose.apply(copies);
        }

        private Choice latest() {
            Instant now = host.clock().instant();
            Choice choice = ofOneCluster(
                    wanted.at().map(this::copiesAt).orElse(catalog().copies()));
            choice.copies().stream()
                    .map(Found::copy)
                    .filter(copy -> copy.isFromTheFuture(now))
                    .findFirst()
                    .ifPresent(
                            copy -> reporter.warn(
                                    copy.name()
                                            + " is dated in the future, so it does not count as the latest; check this machine's clock, or ask for it by name."));
            return choice;
        }

        private List<Copy> copiesAt(Point point) {
            return switch (point) {
                // A file with no time in its name is dated by when it was copied here, which says nothing of its age.
                case Point.Time(var time) ->
                    catalog().copies().stream()
                            .filter(copy -> copy.name().time().isPresent()
                                    && !copy.created().isAfter(time))
                            .toList();
                case Point.Revision(long number, var near) ->
                    ways.moments().isEmpty() && near.isEmpty() ? catalog().atRevision(number, reporter) : List.of();
            };
        }

        private Choice ofNamedCluster(List<Copy> copies, Comparator<Copy> order) {
            if (wanted.cluster().isEmpty()) {
                return choice(copies, order, "");
            }
            Clusters clusters = Clusters.of(copies, stores, reporter)
                    .and(ways.moments().stream().collect(toMap(Moment::copy, Moment::origin, (first, _) -> first)));
            String id = clusters.named(wanted.cluster().get());
            if (clusters.of(id).isEmpty() && !clusters.origins().isEmpty()) {
                throw clusters.undecided("there is no such snapshot of cluster " + id + ", only of others");
            }
            return choice(clusters.of(id), order, id);
        }

        private Choice ofOneCluster(List<Copy> stored) {
            if (wanted.cluster().isPresent()) {
                return ofNamedCluster(stored, newestFirst());
            }
            Clusters clusters = Clusters.of(stored, stores, reporter)
                    .and(ways.moments().stream().collect(toMap(Moment::copy, Moment::origin, (first, _) -> first)));
            List<Copy> copies = Stream.concat(
                            stored.stream(), ways.moments().stream().map(Moment::copy))
                    .toList();
            SortedMap<String, Copy> newest = clusters.newest();
            boolean oneSnapshot =
                    copies.stream().map(copy -> copy.name().stem()).distinct().count() == 1;
            if (newest.isEmpty()
                    || (newest.size() == 1 && oneSnapshot && !operands.contains(new SnapshotOperand.Latest()))) {
                return choice(copies, newestFirst(), "");
            }
            if (newest.size() > 1 && !wanted.prefersOwnCluster()) {
                throw clusters.undecided("there are snapshots of several clusters");
            }
            String ours = own.id(clusters.origins().values());
            if (!ours.isEmpty() && !clusters.of(ours).isEmpty()) {
                newest.remove(ours);
                newest.forEach((id, copy) ->
                        reporter.warn("Passing over the snapshots of another cluster, of which the newest is "
                                + copy.name() + "; --cluster " + id + " chooses those."));
                return choice(clusters.of(ours), newestFirst(), ours);
            } else if (newest.size() > 1) {
                throw clusters.undecided("there are snapshots of several clusters, and "
                        + (ours.isEmpty() ? "nothing tells which is this node's" : "none is this node's"));
            } else if (!ours.isEmpty()) {
                reporter.warn(
                        "The snapshots are of cluster " + newest.firstKey() + ", and this node's is " + ours + ".");
            }
            return choice(copies, newestFirst(), newest.firstKey());
        }

        private Choice choice(List<Copy> copies, Comparator<Copy> order, String cluster) {
            return new Choice(
                    copies.stream()
                            .sorted(order)
                            .map(copy -> new Found(stores.holding(copy), copy, momentOf(copy)))
                            .toList(),
                    cluster);
        }

        private Optional<Moment> momentOf(Copy copy) {
            return ways.moments().stream()
                    .filter(moment -> moment.copy().equals(copy))
                    .findFirst();
        }

        /**
         * Of each snapshot the local copy comes first, and the encrypted ones last. Those whose date cannot be trusted come last. A
         * snapshot's date is rounded, so a moment of that time comes before it, and of two moments that with the newer base.
         */
        private Comparator<Copy> newestFirst() {
            Instant now = host.clock().instant();
            return Comparator.<Copy, Boolean>comparing(
                            copy -> copy.name().time().isEmpty())
                    .thenComparing(copy -> copy.isFromTheFuture(now))
                    .thenComparing(Copy::created, Comparator.reverseOrder())
                    .thenComparing(copy -> momentOf(copy).isEmpty())
                    .thenComparing(copy ->
                            momentOf(copy).map(Moment::base).orElse(copy).name().isEncrypted())
                    .thenComparing(Copy::store)
                    .thenComparing(Copy::name)
                    .thenComparing(
                            copy -> momentOf(copy)
                                    .map(Moment::base)
                                    .orElse(copy)
                                    .created(),
                            Comparator.reverseOrder());
        }
    }

    /** A link to the directory is not followed, since the summaries may lie beside that link. */
    private static Path spelling(Path given) throws IOException {
        Path real = given.toRealPath();
        Path tidied = given.normalize();
        return Files.isRegularFile(tidied, NOFOLLOW_LINKS) && Files.isSameFile(tidied, real) ? tidied : real;
    }

    /** Its directory is read as a store, so that a summary beside it still counts. */
    private Choice file(Path given) {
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
                Summaries.Place.HIDDEN,
                new Headroom(Optional.empty()),
                reporter);
        return new Choice(
                store.find(SnapshotName.parse(String.valueOf(path.getFileName()))).stream()
                        .map(copy -> new Found(store, copy))
                        .toList(),
                "");
    }
}
