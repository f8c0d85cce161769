package io.etcdsnapshot.journal.read;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.NoIdentity;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.SegmentName;
import io.etcdsnapshot.journal.format.Stretch;
import io.etcdsnapshot.read.StoredKeys;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Reads stored chains in full. Without an identity, it checks the stored bytes of encrypted ones, and how they are tied. */
public record ChainCheck(JournalCatalog journals, ClusterChoice clusters, CopyChecker checker) {

    /**
     * What was found of one chain.
     *
     * @param cluster its label, if a base tells
     * @param opened false if some of it is encrypted, and stayed so
     * @param problem a clause that can follow "because"
     * @param damaged whether the problem is the chain's own, and not that it could not be read
     */
    public record Checked(
            StoreId store,
            String location,
            Optional<String> cluster,
            long segments,
            long firstRevision,
            long lastRevision,
            boolean opened,
            Optional<String> problem,
            boolean damaged) {}

    public record Result(List<Checked> chains, List<Failure> unlisted) {
        public static final Result NOTHING = new Result(List.of(), List.of());

        public List<Checked> failed() {
            return chains.stream().filter(chain -> chain.problem().isPresent()).toList();
        }
    }

    /** It tells of each chain as soon as that is done. */
    public Result run(Set<StoreId> stores, Optional<String> cluster, Consumer<Checked> each) {
        List<JournalCatalog.Holding> holdings = journals.inUse(stores);
        Lineage wanted = cluster.isEmpty()
                ? Lineage.ANY
                : Attempt.of(() ->
                                clusters.among(JournalCatalog.basesOf(holdings), cluster, ClusterChoice.Purpose.READ))
                        .value()
                        .orElse(Lineage.called(cluster.get()));
        var checked = new ArrayList<Checked>();
        for (JournalCatalog.Holding holding : holdings) {
            for (Chain chain : holding.chains()) {
                if (!chain.segments().isEmpty()
                        && chain.bases().stream().allMatch(base -> wanted.mayOwn(base.stored()))) {
                    Checked result = check(chain, holding);
                    if (result.problem().isEmpty() || !isBeingRemoved(chain)) {
                        checked.add(result);
                        each.accept(result);
                    }
                }
            }
        }
        return new Result(checked, JournalCatalog.failuresOf(holdings));
    }

    private boolean isBeingRemoved(Chain chain) {
        Store bases = chain.folder().bases();
        return checker.reporter()
                .attempt(
                        "a second look at " + chain.id(),
                        () -> chain.bases().isEmpty()
                                ? chain.folder().read(chain.id().note(), 1).isEmpty()
                                : chain.bases().stream()
                                        .allMatch(base ->
                                                bases.find(base.copy().name()).isEmpty()))
                .orElse(false);
    }

    private Checked check(Chain chain, JournalCatalog.Holding holding) {
        try {
            requireWhole(chain, holding);
            boolean opened = true;
            for (Chain.Base base : chain.bases()) {
                opened &= checkBase(base.stored());
            }
            return checked(chain, checkSegments(chain) && opened, Optional.empty(), false);
        } catch (IOException e) {
            return checked(chain, false, Optional.of(Causes.message(e)), e instanceof Damaged);
        } catch (Failure e) {
            return checked(chain, false, Optional.of(e.sentence()), false);
        }
    }

    private static Checked checked(Chain chain, boolean opened, Optional<String> problem, boolean damaged) {
        List<SegmentFile> segments = chain.segments();
        return new Checked(
                chain.folder().id(),
                chain.location(),
                chain.bases().stream()
                        .flatMap(base -> base.stored().originIfTold().cluster().label().stream())
                        .findFirst(),
                segments.getLast().name().last() - segments.getFirst().name().first() + 1,
                segments.getFirst().name().from(),
                segments.getLast().name().to(),
                opened,
                problem,
                damaged);
    }

    private void requireWhole(Chain chain, JournalCatalog.Holding holding) throws Damaged {
        if (!chain.hasLegibleNote()) {
            throw new Damaged("its note is missing or garbled, or only a later release can read it");
        }
        Optional<SegmentName> behind = chain.afterAHole(holding.chains());
        if (behind.isPresent()) {
            throw new Damaged("segment " + (behind.get().first() - 1) + " is missing, which ends at revision "
                    + behind.get().from());
        }
        SegmentFile last = chain.segments().getLast();
        if (holding.spans().stream().noneMatch(span -> span.includes(last))) {
            throw new Damaged("no good base leads to its end, revision "
                    + last.name().to() + (chain.bases().isEmpty() ? ", though one may still be on its way" : ""));
        }
    }

    /** Returns whether it was opened. */
    private boolean checkBase(StoredCopy base) throws Damaged {
        Verification read = checker.verify(base, Database.Depth.PAGES);
        if (read instanceof Verification.Damaged damaged) {
            throw new Damaged("its base " + base.name() + " is damaged: " + damaged.problem());
        } else if (base.verdict() instanceof Verdict.Suspect suspect && Chain.canStartFrom(suspect)) {
            throw new Damaged("its base " + base.name() + " is suspect, because " + suspect.objection());
        } else if (read.isSuspect() || StoredKeys.areLost(base)) {
            throw new Damaged("its base " + base.name() + ", or its keys, are not what its summary describes");
        } else if (read instanceof Verification.Encrypted closed && closed.isChecked()) {
            return false;
        }
        var _ = read.requireIntact();
        return true;
    }

    /** Returns whether all were opened. */
    private boolean checkSegments(Chain chain) throws IOException {
        boolean opened = true;
        LongConsumer progress = ReadAhead.progress(chain.segments(), Transfer.VERIFYING, checker.reporter());
        try (var segments = new ReadAhead(chain.folder(), chain.segments(), checker.identities(), progress)) {
            Optional<Segment> last = Optional.empty();
            while (segments.hasNext()) {
                try {
                    Stretch read = segments.next(Segment.Visitor.NONE);
                    Segment.Header start = read.first();
                    // The courses of a fork lie side by side, and a roll may stand in for a file that was read already.
                    if (last.isPresent()
                            && !chain.isForked()
                            && start.number() == last.get().next().number()) {
                        start.requireToFollow(last.get());
                    }
                    last = Optional.of(read.last());
                } catch (NoIdentity e) {
                    if (!checker.identities().isEmpty()) {
                        throw Failure.of(
                                "no identity that was given opens all its segments",
                                "give --identity for each of their recipients");
                    }
                    opened = false;
                }
            }
        }
        return opened;
    }
}
