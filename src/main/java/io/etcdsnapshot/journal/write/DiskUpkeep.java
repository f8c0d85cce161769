package io.etcdsnapshot.journal.write;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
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
     * Gives up all the chains, if a save lacks their room and a store has each. An only copy never goes for a save that has yet to be
     * made. This is for the thread that follows etcd, while it does not.
     */
    synchronized void makeWayForASave(StoredTwins twins) {
        makeRoom(journal.chains());
        List<Chain> chains =
                journal.chains().stream().filter(not(Chain::wasDropped)).toList();
        if (costsASave && !chains.isEmpty() && twins.standInFor(chains)) {
            // The newest goes first, so that a crash never leaves an earlier one to be continued.
            chains.getLast().dropNewest();
            chains.subList(0, chains.size() - 1).forEach(Chain::drop);
            reporter.warn("Removed the last chains from " + journal.folder().location("")
                    + ", because a save needs their room. A store still has each. Run `etcd-snapshot save"
                    + (budget.wouldFitAPlainSave(chains) ? "" : " --snapshot-compress")
                    + "` now, and free more of the disk so that the journal can go on.");
        }
        costsASave = false;
    }
}
