package io.etcdsnapshot.recover.window;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Handover;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.journal.read.Reach;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.snapshot.Copy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Opens the states at a window's ends. An older state in the place of either would have other changes reverted, so a time
 * has to be one that the journal has exactly.
 *
 * @param journal lists the stores afresh each time
 */
public record Windows(Snapshots snapshots, Supplier<ChangeSearch> journal, Clock clock, Reporter reporter) {
    private static final Duration POLL = Duration.ofMillis(250);

    /** For ten seconds in all, which is more than a journal on this node's disk lags behind. */
    private static final int POLLS = 40;

    public Window open(End from, End to) {
        ClusterState before = open("--from", from, Duration.ofMillis(1));
        Window window = Handover.of(before, () -> new Window(before, open("--to", to, Duration.ZERO)));
        return Handover.of(window, () -> checked(window));
    }

    /** @param lead by how much the state precedes its time: a change at the very time of --from is within the window */
    private ClusterState open(String flag, End end, Duration lead) {
        return switch (end) {
            case End.Stored(var argument) -> snapshots.openOrLive(argument, _ -> true);
            case End.At(Point.Time time) -> atTime(flag, time.time(), lead);
            case End.At(Point.Revision revision) -> {
                var _ = reachesOnceCaughtUp(journal, reach -> reach.lastRevision() >= revision.number());
                yield at(revision);
            }
            case End.Present() -> present();
        };
    }

    private ClusterState at(Point point) {
        return snapshots.at(point).open("latest", _ -> true);
    }

    private ClusterState atTime(String flag, Instant time, Duration lead) {
        if (time.isAfter(clock.instant())) {
            throw Failure.usage(flag + " is " + time + ", which has yet to come", "check the time and its zone");
        }
        List<Reach> reaches = reachesOnceCaughtUp(journal, reach -> !reach.to().isBefore(time));
        Reach reach = reaches.stream()
                .filter(each -> each.hasExactly(time))
                .findFirst()
                .orElseThrow(() -> gapAt(flag, time, reaches));
        Instant wanted = reach.hasExactly(time.minus(lead)) ? time.minus(lead) : time;
        ClusterState state = at(new Point.Time(wanted, false));
        if (state.snapshot().time().isBefore(wanted)) {
            state.close();
            throw Failure.of(
                    "the journal cannot give the state of " + time + ", but only that of "
                            + state.snapshot().time(),
                    "`etcd-snapshot status` shows what it holds");
        }
        return state;
    }

    /** It waits only for a journal that seems to run. */
    static List<Reach> reachesOnceCaughtUp(Supplier<ChangeSearch> journal, Predicate<Reach> hasCaughtUp) {
        List<Reach> reaches = journal.get().reaches();
        for (int poll = 0;
                poll < POLLS
                        && !reaches.isEmpty()
                        && reaches.getLast().isUpToDate()
                        && !hasCaughtUp.test(reaches.getLast());
                poll++) {
            Interrupted.sleep(POLL);
            reaches = journal.get().reaches();
        }
        return reaches;
    }

    private Failure gapAt(String flag, Instant time, List<Reach> reaches) {
        List<Failure> unlisted = journal.get().failures();
        if (!unlisted.isEmpty()) {
            return unlisted.getFirst().within("the state of " + time + " cannot be found");
        } else if (reaches.isEmpty()) {
            List<Copy> copies = snapshots.opener().shelf(snapshots.wanted(), true).snapshots().stream()
                    .map(snapshot -> snapshot.copies().getFirst().copy())
                    .toList();
            String names = nearest(copies, Copy::created, time)
                    .map(copy -> copy.name() + " of " + copy.created())
                    .collect(joining(" or "));
            return Failure.of(
                    flag + " is a time, and there is no journal to give the state of " + time,
                    "give " + flag + " a snapshot" + (names.isEmpty() ? "" : ", such as " + names));
        }
        List<Instant> edges = reaches.stream().flatMap(Reach::edges).toList();
        return Failure.of(
                "the journal has a gap at " + time + ", which " + flag + " names",
                "give it a snapshot, or the nearest that the journal has: "
                        + nearest(edges, edge -> edge, time)
                                .map(Instant::toString)
                                .collect(joining(" or ")));
    }

    /** The last before a time, and the first after it. */
    private static <T> Stream<T> nearest(List<T> items, Function<T, Instant> timeOf, Instant time) {
        return Stream.concat(
                items.stream().filter(item -> !timeOf.apply(item).isAfter(time)).max(comparing(timeOf)).stream(),
                items.stream().filter(item -> timeOf.apply(item).isAfter(time)).min(comparing(timeOf)).stream());
    }

    private ClusterState present() {
        try {
            return snapshots.openOrLive(OpenSnapshot.LIVE, _ -> true);
        } catch (Failure e) {
            Instant heard = journal.get()
                    .lastHeardIfRunning()
                    .orElseThrow(() -> Failure.of(
                            "without --to, the window ends with this node's datastore, but " + e.problem(),
                            "run this on a server, or give --to a snapshot",
                            e));
            reporter.warn("The window ends at " + heard + ", with the last that the journal has, because " + e.problem()
                    + ".");
            return at(new Point.Time(heard, true));
        }
    }

    private static Window checked(Window window) {
        ClusterState before = window.before();
        ClusterState after = window.after();
        before.requireKubernetes();
        after.requireKubernetes();
        if (!before.clusterId().equals(after.clusterId())) {
            throw Failure.usage(
                    before.name() + " and " + after.name() + " are of different clusters", "name two states of one");
        } else if (window.firstRevision() > window.lastRevision()) {
            throw Failure.usage(
                    "the window would run backwards, from revision " + window.firstRevision() + " to "
                            + window.lastRevision(),
                    "give --from the earlier end");
        }
        return window;
    }
}
