package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds out what a copy's summary does not say, by reading the copy and by comparing it with those before it. Each is read once. */
public final class Examiner {
    private final Supplier<CopyChecker> checker;
    private final BaselineSearch baselines;
    private final Set<StoredCopy> tried = ConcurrentHashMap.newKeySet();
    private final Set<StoredCopy> compared = ConcurrentHashMap.newKeySet();

    public Examiner(Catalog catalog, JournalBases journal, Supplier<CopyChecker> checker, Reporter reporter) {
        this.checker = checker;
        this.baselines = new BaselineSearch(catalog, journal, this::read, reporter);
    }

    public BaselineSearch baselines() {
        return baselines;
    }

    /** It reads the copy if nothing else tells. */
    public Ownership ownerOf(StoredCopy copy, Lineage cluster) {
        if (cluster.ownerOf(copy) == Ownership.UNKNOWN && copy.hidesItsOrigin()) {
            read(copy);
        }
        return cluster.ownerOf(copy);
    }

    /** Whether it is shown to be good. One that is not may only have an {@link StoredCopy#obstacle}. */
    public boolean isGood(StoredCopy copy) {
        if (copy.verdict().isGood() && copy.isUnread()) {
            read(copy);
        }
        return compare(copy).isGood() && copy.summary().isPresent();
    }

    /** Makes the comparison that its save could not, or that nobody has made, and gives the verdict. */
    public Verdict compare(StoredCopy copy) {
        copy.summary()
                .filter(summary ->
                        !summary.compared() && summary.suspicions().isEmpty() && !copy.isAlone() && compared.add(copy))
                .flatMap(Summary::state)
                .ifPresent(state -> {
                    Baseline baseline = baselines.before(copy, state);
                    Optional<Suspicion> loss = baseline.lossOfKeys(state);
                    if (loss.isPresent() || baseline.isSettled()) {
                        copy.remember(copy.summary().orElseThrow().compared(loss));
                    }
                });
        return copy.verdict();
    }

    /** Takes in a reading that the caller has made, and adds to it what the other copies show. */
    public Verification judge(StoredCopy copy, Verification read) {
        if (copy.isAlone()) {
            return read;
        }
        learn(copy, read);
        if (!(read instanceof Verification.Intact intact)) {
            return read;
        }
        var _ = compare(copy);
        return copy.summary()
                .filter(known -> known.fingerprint().matches(intact.summary().fingerprint()))
                .map(intact::describedAs)
                .orElseGet(() -> intact.with(copy.suspicionsOfTwins()));
    }

    /** A base of release 2 was never compared, whatever its summary says. */
    public boolean isGoodBase(StoredCopy base) {
        return compare(base).isGood()
                && (BaselineSearch.isSettled(base, true)
                        || base.state()
                                .flatMap(state -> baselines.before(base, state).lossOfKeys(state))
                                .isEmpty());
    }

    /** Of a moment of a journal, which is in no store. How far its own history went later says nothing against it. */
    public Optional<Suspicion> lossOfKeys(StoredCopy base, Summary moment, Copy built) {
        return moment.state().flatMap(state -> {
            Baseline baseline = baselines.of(
                    new BaselineSearch.Subject(
                            built.name(), built.created().plusNanos(1), moment.unsettledOrigin(), state, built.size()),
                    true);
            return (isGoodBase(base) ? baseline.withoutJournal() : baseline).lossOfKeys(state);
        });
    }

    void read(StoredCopy copy) {
        if (!tried.add(copy)) {
            return;
        } else if (copy.name().isEncrypted() && checker.get().identities().isEmpty()) {
            copy.couldNotBeRead(Failure.of("it is encrypted"));
            return;
        }
        learn(copy, checker.get().verify(copy, Database.Depth.PAGES));
    }

    private void learn(StoredCopy copy, Verification read) {
        tried.add(copy);
        switch (read) {
            case Verification.Unreadable(var _, var cause) -> copy.couldNotBeRead(cause);
            case Verification.Encrypted _ -> copy.couldNotBeRead(Failure.of("it is encrypted"));
            case Verification.Unsealed _ -> {}
            case Verification.Damaged(var _, var problem) -> {
                // What can be seen at a glance needs no note, and may be a file that is still being written.
                if (!(copy.verdict() instanceof Verdict.Damaged)) {
                    var bytes = new Fingerprint(
                            Fingerprint.UNKNOWN.database(),
                            new Fingerprint.Digest("", copy.copy().size()));
                    note(
                            copy,
                            copy.summary().orElse(Summary.addedTo(copy.marks(), bytes)),
                            Stream.of(new Suspicion(Suspicion.Kind.DAMAGED, problem)));
                }
            }
            case Verification.Intact intact
            when intact.summary().state().isEmpty() && copy.summary().isEmpty() ->
                copy.couldNotBeRead(Failure.of(
                        intact.pageReport() instanceof PageReport.Unchecked(var why, var _)
                                ? why
                                : "its pages say nothing"));
            case Verification.Intact intact when CopyChecker.wasSealed(intact) -> {}
            case Verification.Intact intact
            when intact.summary().suspicions().contains(Suspicion.MISMATCH) ->
                copy.summary().ifPresent(stored -> note(copy, stored, Stream.of(Suspicion.MISMATCH)));
            case Verification.Intact intact
            when copy.summary().isEmpty() -> note(copy, intact.summary(), copy.suspicionsOfTwins().stream());
            case Verification.Intact intact -> {
                if (copy.hidesItsOrigin()
                        || copy.isUnread()
                        || !Verdict.of(intact.summary()).equals(copy.verdict())) {
                    note(copy, intact.summary(), Stream.empty());
                }
                if (intact.pageReport().contents().isPresent()) {
                    copy.pagesWereRead();
                }
            }
        }
    }

    /** A summary that is garbled, or of other bytes, may be the only trace of what happened, and stays as it is. */
    private static void note(StoredCopy copy, Summary summary, Stream<Suspicion> more) {
        if (copy.claimed().equals(copy.summary())
                && copy.store()
                        .linkTarget(copy.copy())
                        .filter(_ -> !copy.verdict().isGood())
                        .isEmpty()) {
            copy.remember(summary.withSuspicions(Stream.concat(summary.suspicions().stream(), more)));
        }
    }
}
