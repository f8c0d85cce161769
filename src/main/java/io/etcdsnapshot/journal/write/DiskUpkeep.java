package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
import java.time.InstantSource;
import java.util.ArrayList;

/** Looks after the chains on the node's disk: it removes those that are too old or take too much room, and rolls up the rest. */
final class DiskUpkeep {
    private final JournalDisk journal;
    private final DiskBudget budget;
    private final JournalIntervals intervals;
    private final InstantSource clock;
    private final Reporter reporter;
    private final RollUp rollUp;

    DiskUpkeep(Bases bases, JournalIntervals intervals) {
        this.journal = bases.journal();
        this.budget = bases.budget();
        this.intervals = intervals;
        this.clock = bases.clock();
        this.reporter = bases.reporter();
        this.rollUp = new RollUp(journal);
    }

    /** Returns whether there are new rolls. */
    boolean run() {
        var chains = new ArrayList<>(journal.chains());
        JournalDisk.broken(chains).ifPresent(journal::spoil);
        for (Chain chain : Expiry.at(clock.instant(), intervals).among(chains)) {
            chain.remove();
            chains.remove(chain);
            reporter.info("Removed the chain " + chain.location() + ", which is older than --keep.");
        }
        DiskBudget.Plan plan = budget.plan(chains);
        if (plan.endNewest()) {
            journal.retire(chains.getLast().id());
        }
        for (Chain chain : plan.drop()) {
            chain.remove();
            chains.remove(chain);
            reporter.info("Removed the chain " + chain.location() + " before its time, because " + plan.why() + ".");
        }
        return rollUp.run(chains);
    }
}
