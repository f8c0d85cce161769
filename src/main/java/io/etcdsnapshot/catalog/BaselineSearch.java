package io.etcdsnapshot.catalog;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.blob.Archived;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Finds a snapshot's {@link Baseline}. It never fails. */
public final class BaselineSearch {
    /** How long the stores may take to tell of their copies. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** The same, if the node's own disk has a snapshot to compare with. A new one waits for its name meanwhile. */
    private static final Duration SHORT_PATIENCE = Duration.ofSeconds(3);

    /** So many files with no summary are read on the node's own disk, though nothing hints at a loss. A server keeps as many. */
    private static final int NEAREST = 5;

    /**
     * What is to be compared.
     *
     * @param before only copies from before this time count
     * @param size of its database
     */
    record Subject(SnapshotName name, Instant before, Origin origin, Summary.State state, long size) {}

    /** The nearest first. A wiped etcd may have lost all that would show whose it is. */
    private enum Kinship {
        OF_ITS_CLUSTER,
        OF_ITS_NODE,
        OF_ITS_SERIES,
        NONE
    }

    private record Earlier(StoredCopy copy, boolean isBase) {}

    private final Catalog catalog;
    private final JournalBases journal;
    private final Consumer<StoredCopy> read;
    private final Reporter reporter;

    /** Whoever has once let the time run out is not waited for again. */
    private final Set<String> silent = ConcurrentHashMap.newKeySet();

    BaselineSearch(Catalog catalog, JournalBases journal, Consumer<StoredCopy> read, Reporter reporter) {
        this.catalog = catalog;
        this.journal = journal;
        this.read = read;
        this.reporter = reporter;
    }

    /** Has the stores listed while a snapshot is still on its way. One that gets no copy may be the only one to show a loss. */
    public void start() {
        catalog.startListing(catalog.stores().chosenOrNot());
    }

    /** A file with no time in its name is dated by when it was copied here, which says nothing of what came before it. */
    Baseline before(StoredCopy copy, Summary.State state) {
        long size = copy.summary().orElseThrow().fingerprint().database().size();
        var trouble = new ArrayList<Failure>();
        if (!copy.summary().orElseThrow().addedLater()) {
            // Its save missed a store, which this command may not even know of.
            trouble.add(Failure.of("no earlier snapshot has been found"));
        }
        return copy.name()
                .time()
                .map(time -> of(new Subject(copy.name(), time, copy.origin(), state, size), true, trouble))
                .orElse(new Baseline.None());
    }

    /** Release 2 called each base good without comparing it. */
    static boolean isSettled(StoredCopy copy, boolean isBase) {
        return copy.summary()
                .filter(summary -> summary.compared()
                        && !(isBase && summary.origin().etcd().id().isEmpty()))
                .isPresent();
    }

    /** @param mayRead whether there is time to read the copies that have no summary */
    Baseline of(Subject subject, boolean mayRead) {
        return of(subject, mayRead, new ArrayList<>());
    }

    private Baseline of(Subject subject, boolean mayRead, List<Failure> trouble) {
        List<Earlier> newestFirst = earlier(subject, trouble);
        boolean anySettled = newestFirst.stream().anyMatch(each -> endsTheSearch(subject, each));
        var known = new ArrayList<Earlier>();
        var snapshots = new HashSet<String>();
        boolean unread = false;
        int nearest = anySettled ? 0 : NEAREST;
        for (Earlier each : newestFirst) {
            StoredCopy copy = each.copy();
            boolean isNew = snapshots.add(copy.name().stem());
            if (!copy.verdict().isGood()) {
                copy.obstacle().ifPresent(trouble::add);
            } else if (copy.summary().isEmpty()
                    && isNew
                    && ((copy.store().equals(catalog.stores().local()) && nearest-- > 0)
                            || mayShowALoss(subject, copy))) {
                unread |= !mayRead;
                if (mayRead) {
                    read.accept(copy);
                    copy.obstacle()
                            .or(() -> copy.claimed().isEmpty() && copy.verdict().isGood()
                                    ? Optional.of(Failure.of(copy.name() + " has not been read to its end"))
                                    : Optional.empty())
                            .filter(why -> !copy.name().isEncrypted() && !Archived.caused(why))
                            .ifPresent(trouble::add);
                }
            }
            if (copy.state().isPresent() && copy.verdict().isGood()) {
                known.add(each);
                if (endsTheSearch(subject, each)) {
                    break;
                }
            }
        }
        Baseline found = choose(subject, known, trouble);
        return unread && found.lossOfKeys(subject.state()).isEmpty() ? new Baseline.Unread() : found;
    }

    /** From the nearest kin that is settled, each later one takes over that has not lost keys itself. */
    private Baseline choose(Subject subject, List<Earlier> newestFirst, List<Failure> trouble) {
        Optional<Earlier> settled = newestFirst.stream()
                .filter(each -> isSettled(each.copy(), each.isBase()) && kinship(subject, each) != Kinship.NONE)
                .min(comparing(each -> kinship(subject, each)));
        Kinship furthest = settled.map(each -> kinship(subject, each)).orElse(Kinship.OF_ITS_SERIES);
        Baseline baseline =
                settled.<Baseline>map(each -> baseline(subject, each, true)).orElse(new Baseline.None());
        for (Earlier later : newestFirst
                .subList(0, settled.map(newestFirst::indexOf).orElse(newestFirst.size()))
                .reversed()) {
            if (kinship(subject, later).compareTo(furthest) <= 0
                    && baseline.lossOfKeys(later.copy().state().orElseThrow()).isEmpty()) {
                baseline = baseline(subject, later, settled.isPresent() || trouble.isEmpty());
            }
        }
        if (baseline instanceof Baseline.Newest) {
            return baseline;
        } else if (!trouble.isEmpty()) {
            return new Baseline.Unknown(trouble.getFirst());
        }
        return newestFirst.stream()
                .map(Earlier::copy)
                .filter(copy -> copy.origin().sharesNode(subject.origin()) || isOfSeries(subject, copy))
                .findFirst()
                .<Baseline>flatMap(copy ->
                        copy.origin().cluster().label().map(label -> new Baseline.OfAnotherCluster(copy.copy(), label)))
                .orElse(baseline);
    }

    private Baseline baseline(Subject subject, Earlier earlier, boolean settled) {
        StoredCopy copy = earlier.copy();
        boolean mayBeWiped = earlier.isBase()
                && !subject.origin().etcd().sharesAnchor(copy.origin().etcd());
        return new Baseline.Newest(
                copy.copy(),
                copy.state().orElseThrow(),
                settled,
                () -> mayBeWiped ? journal.lastRevisionBehind(copy, subject.before()) : 0);
    }

    private static Kinship kinship(Subject subject, Earlier earlier) {
        Origin us = subject.origin();
        Origin theirs = earlier.copy().origin();
        if (Ownership.of(us, theirs) == Ownership.OURS) {
            return Kinship.OF_ITS_CLUSTER;
        } else if (theirs.cluster().uid().isPresent()
                ? us.cluster().uid().isPresent()
                : us.cluster().isKubernetes() && Ownership.of(us, theirs) == Ownership.FOREIGN) {
            return Kinship.NONE;
        } else if (theirs.cluster().isKubernetes() && us.etcd().sharesId(theirs.etcd())) {
            return Kinship.OF_ITS_NODE;
        } else if (us.sharesNode(theirs)
                && (theirs.cluster().isKubernetes()
                        || !us.etcd().hasOtherPortsThan(theirs.etcd())
                        || us.etcd().sharesChosenName(theirs.etcd()))) {
            return Kinship.OF_ITS_NODE;
        }
        boolean mayBeWhatIsLeft = !us.cluster().isKubernetes()
                && (theirs.cluster().isKubernetes() || subject.state().keys() == 0);
        return (mayBeWhatIsLeft || theirs.cluster().label().isEmpty()) && isOfSeries(subject, earlier.copy())
                ? Kinship.OF_ITS_SERIES
                : Kinship.NONE;
    }

    private static boolean isOfSeries(Subject subject, StoredCopy copy) {
        String node = subject.origin().node();
        return subject.name()
                .seriesOn(node)
                .filter(series -> !new Series(Series.undated(series), Set.of(node))
                        .among(List.of(copy.copy()))
                        .isEmpty())
                .isPresent();
    }

    private static boolean endsTheSearch(Subject subject, Earlier earlier) {
        return isSettled(earlier.copy(), earlier.isBase())
                && earlier.copy().state().isPresent()
                && earlier.copy().verdict().isGood()
                && kinship(subject, earlier) == Kinship.OF_ITS_CLUSTER;
    }

    /** Reading a copy takes time, so it is done only if the subject is oddly small. */
    private static boolean mayShowALoss(Subject subject, StoredCopy copy) {
        return subject.state().keys() < Baseline.MANY_KEYS
                || Attempt.of(() -> CopyChecker.plainSize(copy)
                                        .orElse(copy.copy().size()))
                                .value()
                                .orElse(0L)
                        > 2 * subject.size();
    }

    /** Those that may be good, newest first, and of one snapshot a copy that has a summary first. */
    private List<Earlier> earlier(Subject subject, List<Failure> trouble) {
        var found = new ArrayList<Earlier>();
        Store local = catalog.stores().local();
        Attempt.failureOf(() -> found.addAll(walk(subject, catalog.in(local), false, Instant.MIN)))
                .ifPresent(trouble::add);
        Instant floor = found.stream()
                .filter(each -> endsTheSearch(subject, each))
                .map(each -> each.copy().created())
                .findFirst()
                .orElse(Instant.MIN);
        var stores = new LinkedHashMap<Store, Task<List<Earlier>>>();
        catalog.stores()
                .configured()
                .forEach(store -> stores.put(store, Task.start(() -> walk(subject, catalog.in(store), false, floor))));
        List<Task<List<Earlier>>> journals = journal.bases().stream()
                .map(bases -> Task.start(() -> walk(subject, bases.get(), true, floor)))
                .toList();
        long deadline = System.nanoTime() + (floor.equals(Instant.MIN) ? PATIENCE : SHORT_PATIENCE).toNanos();
        stores.forEach((store, task) ->
                await(task, "the " + store.id() + " store", deadline, found).ifPresent(trouble::add));
        // Whoever has never run a journal needs no right to list one.
        for (int i = 0; i < journals.size(); i++) {
            var _ = await(journals.get(i), "journal " + i, deadline, found);
        }
        found.sort(comparing((Earlier each) -> each.copy().created())
                .reversed()
                .thenComparing(each -> each.copy().summary().isEmpty())
                .thenComparing(Earlier::copy, Snapshot.BEST_FIRST));
        return found;
    }

    private Optional<Failure> await(Task<List<Earlier>> task, String what, long deadline, List<Earlier> found) {
        try (task) {
            long left = silent.contains(what) ? 1 : Math.max(1, deadline - System.nanoTime());
            found.addAll(task.join(Duration.ofNanos(left)).orElseThrow(() -> {
                silent.add(what);
                return Failure.of(what + " gave no answer within " + Text.duration(PATIENCE));
            }));
            return Optional.empty();
        } catch (Failure e) {
            reporter.debug("Going on without the earlier snapshots in " + what + ": " + e.sentence());
            return Optional.of(e);
        }
    }

    /** One store's, back to the first that ends the search. The further back, the more are asked about at once. */
    private static List<Earlier> walk(Subject subject, List<StoredCopy> oldestFirst, boolean bases, Instant floor) {
        List<StoredCopy> newestFirst = oldestFirst.reversed().stream()
                .filter(copy -> copy.created().isBefore(subject.before())
                        && copy.created().isAfter(floor)
                        && !copy.name().isTwinOf(subject.name()))
                .toList();
        var found = new ArrayList<Earlier>();
        for (int i = 0; i < newestFirst.size(); i++) {
            if (i >= 4 && Integer.bitCount(i) == 1) {
                StoredCopy.askAbout(newestFirst.subList(i, Math.min(2 * i, newestFirst.size())));
            }
            var each = new Earlier(newestFirst.get(i), bases);
            boolean mayCount =
                    each.copy().hidesItsOrigin() || kinship(subject, each) != Kinship.NONE || found.isEmpty();
            if (each.copy().name().time().isPresent()
                    && mayCount
                    && (each.copy().verdict().isGood() || each.copy().obstacle().isPresent())) {
                found.add(each);
                if (endsTheSearch(subject, each)) {
                    break;
                }
            }
        }
        return found;
    }
}
