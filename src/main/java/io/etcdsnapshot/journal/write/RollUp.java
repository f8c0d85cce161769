package io.etcdsnapshot.journal.write;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.journal.format.Tier;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Joins the small files on the node's disk into rolls. A roll is on stable storage, and has been read back, before its parts go.
 * So a crash leaves the parts, or the roll, or both, and the next run goes on from there. It is for one thread.
 */
final class RollUp {
    /** A search holds what it has found in one roll, and a moment reads its last roll to the end. */
    private static final long MOST_CONTENT = 32 << 20;

    private final JournalDisk journal;
    private final Set<SealedFile> damaged = new HashSet<>();

    RollUp(JournalDisk journal) {
        this.journal = journal;
    }

    /** Returns whether it has made any roll. */
    boolean run(List<Chain> oldestFirst) {
        boolean rolled = false;
        for (Chain chain : oldestFirst.reversed()) {
            new DiskContent(journal, chain).removeHeld(chain);
            rolled |= rollUp(chain, JournalDisk.isFinished(chain, oldestFirst));
        }
        return rolled;
    }

    private boolean rollUp(Chain listed, boolean finished) {
        Chain chain = listed;
        boolean rolled = false;
        while (true) {
            List<SealedFile> sound =
                    chain.sealed().stream().filter(not(damaged::contains)).toList();
            List<RollPlan> plans = finished ? RollPlan.ofFinished(sound) : RollPlan.ofGrowing(sound);
            if (plans.isEmpty()) {
                return rolled;
            }
            List<SealedFile.Checked> parts = firstRollOf(plans.getFirst());
            if (!parts.isEmpty()) {
                chain = replace(chain, parts, plans.getFirst().tier());
                rolled = true;
            }
        }
    }

    /** None if one turns out to be damaged, which changes the plan. */
    private List<SealedFile.Checked> firstRollOf(RollPlan plan) {
        var parts = new ArrayList<SealedFile.Checked>();
        long content = 0;
        for (SealedFile file : plan.files()) {
            try {
                parts.add(file.check());
            } catch (IOException e) {
                damaged.add(file);
                journal.spoil(file.chain());
                return List.of();
            }
            content += parts.getLast().segments().size();
            if (content >= MOST_CONTENT) {
                break;
            }
        }
        return parts;
    }

    private Chain replace(Chain before, List<SealedFile.Checked> parts, Tier tier) {
        SealedFile roll = SealedFile.roll(parts, tier);
        Chain chain = before.with(List.of(roll));
        List<SealedFile> files = parts.stream().map(SealedFile.Checked::file).toList();
        if (!files.stream().map(SealedFile::name).allMatch(new DiskContent(journal, chain)::holds)) {
            // It would hide its parts.
            journal.folder().remove(roll.path());
            throw Failure.of(journal.folder().location(roll.path()) + " could not be read back", "check the disk");
        }
        chain.removeRolledUp(files);
        return chain;
    }
}
