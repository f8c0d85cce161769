package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Baseline;
import io.etcdsnapshot.etcd.ClusterStanding;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.snapshot.Summary;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Looks after the chains on the node's disk: it removes those that are too old or take too much room, and rolls up the rest. */
final class DiskUpkeep {
    private final JournalDisk journal;
    private final DiskBudget budget;
    private final JournalIntervals intervals;
    private final InstantSource clock;
    private final Reporter reporter;
    private final RollUp rollUp;
    private final Predicate<Chain> isInEveryStore;
    private boolean hasWarned;

    /** By the last plan. It is read without waiting for a roll-up. */
    private volatile boolean costsASave;

    DiskUpkeep(Bases bases, JournalIntervals intervals, Predicate<Chain> isInEveryStore) {
        this.isInEveryStore = isInEveryStore;
        this.journal = bases.journal();
        this.budget = bases.budget();
        this.intervals = intervals;
        this.clock = bases.clock();
        this.reporter = bases.reporter();
        this.rollUp = new RollUp(journal);
    }

    synchronized void run(Runnable onRolls) {
        var chains = new ArrayList<>(journal.chains());
        JournalDisk.broken(chains).ifPresent(journal::spoil);
        for (Chain chain : Expiry.at(clock.instant(), intervals).among(chains)) {
            Expiry.remove(chain, reporter);
            chains.remove(chain);
        }
        // Rolls take less room than their parts, which may spare a chain. On a full disk they fail, and room is made
        // all the same.
        Attempt<Boolean> rolled = Attempt.of(() -> rollUp.run(chains));
        boolean mayHaveChanged = rolled.value().orElse(true);
        if (mayHaveChanged) {
            onRolls.run();
        }
        makeRoom(mayHaveChanged ? journal.chains() : chains);
        var _ = rolled.orThrow();
    }

    private void makeRoom(List<Chain> chains) {
        DiskBudget.Plan plan = budget.plan(chains, isInEveryStore);
        costsASave = plan.costsASave();
        if (plan.pastLimit() && !hasWarned) {
            hasWarned = true;
            reporter.warn(
                    "The journal is past its journal-max-size, and has no chain left that may go. It stays so until a new base lets one go, or you raise that size.");
        }
        if (plan.endNewest()) {
            journal.retire(chains.getLast().id());
        }
        for (Chain chain : plan.drop()) {
            chain.drop();
            reporter.info("Removed the chain " + chain.location() + " before its time, because " + plan.why() + ".");
        }
    }

    boolean costsASave() {
        return costsASave;
    }

    /**
     * Gives up even the newest chain, if a save lacks just that room. It stays if etcd no longer has its data, since that save would be no
     * substitute. This is for the thread that follows etcd, while it does not.
     *
     * @param keys how many etcd has now
     */
    synchronized void makeWayForASave(ClusterStanding etcd, long keys) {
        makeRoom(journal.chains());
        List<Chain> current = Expiry.current(journal.chains());
        if (costsASave && current.stream().allMatch(chain -> livesOn(chain, etcd, keys))) {
            journal.startOver(current, clock.instant());
            reporter.warn("Removed the last chain from " + journal.folder().location("")
                    + ", because a save needs its room. Until you free some, moments can be had only from the stores.");
        }
        costsASave = false;
    }

    private static boolean livesOn(Chain chain, ClusterStanding etcd, long keys) {
        long reached = chain.segments().stream()
                .mapToLong(file -> file.name().to())
                .max()
                .orElse(0);
        var now = new Summary.State(etcd.revision(), keys);
        return chain.note()
                        .filter(note -> Follower.isOfOneHistory(note, reached, etcd))
                        .isPresent()
                && chain.usableBase().stream()
                        .allMatch(base -> base.stored()
                                .state()
                                .filter(then -> new Baseline.Newest(base.copy(), then, true, () -> reached)
                                        .lossOfKeys(now)
                                        .isEmpty())
                                .isPresent());
    }
}
