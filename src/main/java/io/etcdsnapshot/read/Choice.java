package io.etcdsnapshot.read;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.format.Wrapper;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The copies that one operand may mean, in the order in which to try them until one is fit to be used. */
public final class Choice {
    /** One that has been read in full, with all that speaks against it. */
    record Chosen(Candidate candidate, ReadableCopy content, Verification.Intact verified) {}

    private final Finder.Search search;
    private final SnapshotOperand operand;
    private final List<Candidate> candidates;
    private final Lineage cluster;
    private final Examiner examiner;
    private final Reporter reporter;
    private final List<PassedOver> passedOver = new ArrayList<>();

    /** Why a copy that may be good could not be read. Only its twin may stand in for it, never an older snapshot. */
    private Optional<Map.Entry<Candidate, Failure>> unread = Optional.empty();

    Choice(
            Finder.Search search,
            SnapshotOperand operand,
            List<Candidate> candidates,
            Lineage cluster,
            Examiner examiner,
            Reporter reporter) {
        this.search = search;
        this.operand = operand;
        this.candidates = candidates;
        this.cluster = cluster;
        this.examiner = examiner;
        this.reporter = reporter;
    }

    public List<Candidate> candidates() {
        return candidates;
    }

    boolean isLatest() {
        return operand instanceof SnapshotOperand.Latest;
    }

    List<PassedOver> passedOver() {
        return List.copyOf(passedOver);
    }

    /**
     * {@code latest} is the first that is good. A snapshot that was named may be suspect, or a member's own file.
     *
     * @param purpose completes "it cannot be"
     */
    Chosen open(Function<Candidate, ReadableCopy> reader, String purpose) {
        requireSome();
        Optional<Candidate> suspect = Optional.empty();
        for (Candidate candidate : candidates) {
            requireTwinOfUnread(Optional.of(candidate));
            if (isLatest() && isKnownBad(candidate)) {
                continue;
            }
            ReadableCopy content = reader.apply(candidate);
            boolean chosen = false;
            try {
                Verification read = judge(candidate, content.verification());
                if (!(read instanceof Verification.Intact intact)) {
                    passOver(candidate, read, purpose);
                } else if (admits(candidate)) {
                    chosen = intact.isGood() || isTakenThoughSuspect(candidate);
                    if (chosen) {
                        return new Chosen(candidate, content, intact);
                    }
                    suspect = suspect.or(() -> Optional.of(candidate));
                    passOver(candidate, read, purpose);
                }
            } finally {
                if (!chosen) {
                    content.close();
                }
            }
        }
        if (!isLatest() && suspect.isPresent()) {
            return new Choice(search, operand, List.of(suspect.get()), cluster, examiner, reporter)
                    .open(reader, purpose);
        }
        requireTwinOfUnread(Optional.empty());
        throw noneLeft();
    }

    /** Damage to a copy that was stored whole may be that of this one transfer, and is left for {@code verify} to note. */
    private Verification judge(Candidate candidate, Verification read) {
        if (candidate.moment().isEmpty()) {
            return read instanceof Verification.Damaged
                            && candidate.source().summary().isPresent()
                    ? read
                    : examiner.judge(candidate.source(), read);
        }
        return read instanceof Verification.Intact built
                ? built.with(examiner.lossOfKeys(candidate.source(), built.summary(), built.copy()).stream()
                        .toList())
                : read;
    }

    /** Keys that were deleted within one history are what a look at that moment should show. A wiped etcd is another history. */
    private boolean isTakenThoughSuspect(Candidate candidate) {
        if (candidate.moment().isEmpty()) {
            return !isLatest() && candidate.equals(candidates.getLast());
        }
        return search.wanted().time().isEmpty() || examiner.isGoodBase(candidate.source());
    }

    /** A copy that has no summary shows its cluster only once it has been read. */
    public boolean admits(Candidate read) {
        Ownership owner =
                read.moment().isPresent() ? examiner.ownerOf(read.source(), cluster) : cluster.ownerOf(read.source());
        if (owner != Ownership.OURS) {
            tell(
                    read.copy(),
                    read.source()
                            .origin()
                            .cluster()
                            .label()
                            .filter(_ -> owner == Ownership.FOREIGN)
                            .map(label -> "it is of cluster " + label)
                            .orElse("nothing shows that it is of this cluster"));
        }
        return owner == Ownership.OURS;
    }

    /** Not so of one whose store will not say: reading it will show the trouble. */
    public boolean isKnownBad(Candidate candidate) {
        Optional<Verdict> against = candidate.moment().isPresent()
                ? Optional.empty()
                : reporter.attempt("the verdict on " + candidate.source(), () -> examiner.compare(candidate.source()))
                        .filter(not(Verdict::isGood));
        against.ifPresent(verdict -> tell(candidate.copy(), verdict.objection()));
        return against.isPresent();
    }

    private void passOver(Candidate candidate, Verification read, String purpose) {
        String why = switch (read) {
            case Verification.Intact intact -> Suspicion.clause(intact.summary().suspicions());
            case Verification.Damaged damaged -> damaged.problem();
            case Verification.Unsealed _ -> "it is not a whole snapshot";
            case Verification.Unreadable(var _, var cause)
            when Wrapper.caused(cause) && !isLatest() ->
                throw cause.within(read.copy().location());
            case Verification.Unreadable(var _, var cause) -> tryTwin(candidate, cause);
            case Verification.Encrypted closed -> tryTwin(candidate, closed.failure());
        };
        if (operand instanceof SnapshotOperand.AnyFile(var path)) {
            throw Failure.of(path + " cannot be " + purpose + ", because " + why);
        } else if (!why.isEmpty()) {
            tell(read.copy(), why);
        }
    }

    private void tell(Copy copy, String why) {
        passedOver.add(new PassedOver(copy, why));
        reporter.warn(passedOver.getLast().sentence());
    }

    private String tryTwin(Candidate failed, Failure cause) {
        Candidate twin = candidates.stream()
                .dropWhile(not(failed::equals))
                .skip(1)
                .filter(failed::isTwinOf)
                .findFirst()
                .orElseThrow(() -> cause);
        unread = Optional.of(Map.entry(failed, cause));
        reporter.warn("Trying " + twin.copy().location() + ": " + cause.sentence());
        return "";
    }

    private void requireTwinOfUnread(Optional<Candidate> next) {
        if (unread.isPresent() && next.filter(unread.get().getKey()::isTwinOf).isEmpty()) {
            throw unread.get().getValue();
        }
    }

    /** Says why, once every copy has been passed over. */
    public Failure noneLeft() {
        if (candidates.stream().noneMatch(candidate -> cluster.mayOwn(candidate.source()))) {
            return Failure.of(
                    "there is no such good snapshot of cluster " + cluster.label(),
                    "choose another with --cluster ID, or name a snapshot");
        }
        return operand instanceof SnapshotOperand.Stored stored
                ? Failure.of("no copy of " + stored.name() + " is sound", "try `download latest`")
                : Failure.of(
                        "none of the stored snapshots is sound",
                        "look in other nodes' directories, or ask for a suspect one by its name");
    }

    public void requireSome() {
        if (!candidates.isEmpty()) {
            return;
        } else if (!search.unlisted().isEmpty()) {
            throw search.unlisted().getFirst();
        } else if (search.wanted().at().orElse(null) instanceof Point.Revision(long number, var _)) {
            throw Failure.of(
                    "revision " + number + " is in no journal, and no snapshot is of that very revision",
                    search.isJournaled()
                            ? "`etcd-snapshot status` shows the revisions that can be recovered"
                            : "`etcd-snapshot journal` keeps every revision from its start on");
        }
        String wanted = operand instanceof SnapshotOperand.Stored stored ? "snapshot " + stored.name() : "snapshot";
        String places = search.listing().stores().stream().map(Store::prefix).collect(joining(" or "));
        throw Failure.of(
                "there is no " + wanted
                        + search.wanted()
                                .time()
                                .map(at -> " from " + at + " or before")
                                .orElse("") + " in " + places,
                search.isJournaled()
                        ? "the journal does not reach back so far either, as `etcd-snapshot status` shows"
                        : "check the options with `etcd-snapshot list`"
                                + (isLatest() && search.wanted().at().isEmpty()
                                        ? ", or add --at now if you keep a journal"
                                        : ""));
    }
}
