package io.etcdsnapshot.journal.write;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.config.NodeDatastore;
import io.etcdsnapshot.database.ChangeSource;
import io.etcdsnapshot.database.ClusterStanding;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.Position;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.os.DirectoryLock;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Keeps the journal until it is interrupted. Whatever else goes wrong, it waits and tries again. */
public final class JournalWriter {
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

    /** Each attempt at a base makes etcd send its whole database. */
    private static final Duration LONGEST_PAUSE_FOR_A_BASE = Duration.ofMinutes(5);

    private final NodeDatastore etcd;
    private final Bases bases;
    private final JournalDisk journal;
    private final List<StoreRoute> routes;
    private final JournalIntervals intervals;
    private final Reporter reporter;
    private final Retry following;
    private final Retry basing;

    /** Paces the new chains, while etcd compacts faster than any of them can catch up. */
    private final Retry restarting;

    public JournalWriter(
            NodeDatastore etcd, Bases bases, List<StoreRoute> routes, JournalIntervals intervals, Reporter reporter) {
        this.etcd = etcd;
        this.bases = bases;
        this.journal = bases.journal();
        this.routes = routes;
        this.intervals = intervals;
        this.reporter = reporter;
        this.following = new Retry("Following the datastore", LONGEST_PAUSE, reporter);
        this.basing = new Retry("Taking a base", LONGEST_PAUSE_FOR_A_BASE, reporter);
        this.restarting = new Retry("Catching up", LONGEST_PAUSE_FOR_A_BASE, reporter);
    }

    /** It ends with {@link Interrupted}, once it has sealed what it holds and has given the stores a moment to take that. */
    public void run() {
        Path directory = journal.folder().path("");
        String stores = routes.stream().map(route -> route.folder().id().text()).collect(joining(", "));
        // The lock goes with the directory, if someone removes that.
        while (true) {
            journal.folder().create();
            try (DirectoryLock lock = DirectoryLock.tryAcquire(directory)
                    .orElseThrow(
                            () -> Failure.busy("another journal is running in " + directory, "stop that one first"))) {
                reporter.info("Keeping the journal in " + directory + ", and in "
                        + (stores.isEmpty() ? "no store" : stores) + ".");
                keepWhile(() -> lock.isOn(directory));
            }
        }
    }

    private void keepWhile(BooleanSupplier locked) {
        // What a killed run had written goes to the stores even if etcd never answers again.
        var _ = reporter.attempt("the journal's tail", () -> journal.recover(() -> {}));
        bases.clock().resume();
        try (var workers = new JournalWorkers(bases, routes, intervals)) {
            while (locked.getAsBoolean()) {

                Attempt.failureOf(() -> {
                            noteSteps(workers);
                            etcd.offerEachMember((member, current) -> follow(member, current, workers));
                        })
                        .ifPresent(failure -> Interrupted.sleep(following.failed(failure)));
            }
        }
    }

    /** Those of a time in which nothing was followed tell of the chains before all the same. */
    private void noteSteps(JournalWorkers workers) {
        if (!bases.clock().hasStepped()) {
            return;
        }
        // The stores may still have one that was dropped.
        List<Chain> chains = journal.chains().stream()
                .filter(chain -> chain.isBegun() || chain.wasDropped())
                .toList();
        if (chains.isEmpty()) {
            bases.clock().forget();
        } else {
            Chain newest = chains.getLast();
            long revision =
                    newest.wasDropped() ? 0 : newest.segments().getLast().name().to();
            workers.noteSteps(newest.id(), revision).ifPresent(gap -> end(newest.id(), gap));
        }
    }

    private void end(ChainId chain, String gap) {
        journal.end(chain, gap);
        reporter.warn("The journal has a gap, because " + gap + ". It goes on from a new base.");
    }

    /** It returns so that etcd is connected to afresh, and with a failure if another member might give a base. */
    private Optional<Failure> follow(ChangeSource member, boolean current, JournalWorkers workers) {
        if (!current) {
            throw Failure.of(member.description() + " has no leader");
        }
        workers.makeWayForASave();
        workers.requireRoom(member.databaseSize(), 0);
        return switch (journal.recover(workers::compare)) {
            case JournalDisk.Ended ended -> {
                Optional<Failure> failure = Attempt.failureOf(() -> begin(member, ended, workers));
                failure.map(basing::failed).ifPresentOrElse(Interrupted::sleep, basing::succeeded);
                yield failure;
            }
            case JournalDisk.Open open -> {
                followToItsEnd(member, open, workers);
                Interrupted.sleep(restarting.nextPause());
                yield Optional.empty();
            }
        };
    }

    private void followToItsEnd(ChangeSource member, JournalDisk.Open open, JournalWorkers workers) {
        try (var chain = new CurrentChain(open, bases, intervals, workers, basing)) {
            String gap = new Follower(
                            member,
                            chain,
                            bases,
                            () -> List.of(following, restarting).forEach(Retry::succeeded))
                    .follow(open.note(), open.next().digest());
            end(chain.id(), gap);
        }
    }

    private void begin(ChangeSource member, JournalDisk.Ended ended, JournalWorkers workers) {
        // The base will hold all that had been committed before this standing was asked for.
        var asked = new Item.Mark(bases.clock().instant());
        ClusterStanding cluster = member.standing();
        try (Bases.Taken taken = bases.take(member)) {
            DatabaseHead base = taken.head();
            var id = ChainId.fresh(asked.until(), journal.node());
            var note = new ChainNote(
                    ended.last().map(ChainNote::journal).orElse(id.random()),
                    ended.last().map(ChainNote::number).orElse(0L) + 1,
                    cluster.id(),
                    // etcd may store the index of a write a moment before the write itself.
                    base.raftIndex() - base.revision() - 1,
                    ended.gap());
            journal.note(id, note);
            var _ = bases.publish(taken, id);
            var start = new Position(base.revision(), asked.until(), Instant.EPOCH);
            workers.send(
                    note,
                    journal.storeEmpty(id, Segment.Header.first(start, taken.digest()))
                            .file());
            workers.compare();
        }
    }
}
