package io.etcdsnapshot.read;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;

/** Tries the copies that an operand may mean, until one is fit to be used. */
public final class Opener {
    /** Reads one copy in full, and keeps whatever it made of it only if it is told to. */
    interface Reading extends AutoCloseable {
        Verification verification();

        @Override
        void close();
    }

    private final Finder.Search search;
    private final Reporter reporter;
    private final String purpose;
    private List<Suspicion> ofTwin = List.of();
    private List<Finder.Found> considered = List.of();
    private Optional<Moment> built = Optional.empty();
    private final List<PassedOver> passedOver = new ArrayList<>();
    private final SortedSet<String> otherClusters = new TreeSet<>();

    /** Why a copy that may be good could not be read. Only its twin may stand in for it, never an older snapshot. */
    private Optional<Map.Entry<Copy, Failure>> unread = Optional.empty();

    public Opener(Finder.Search search, Reporter reporter) {
        this(search, reporter, "restored");
    }

    /** The purpose completes "it cannot be". */
    public Opener(Finder.Search search, Reporter reporter, String purpose) {
        this.purpose = purpose;
        this.search = search;
        this.reporter = reporter;
    }

    /**
     * Returns the reading of the chosen copy, which the caller closes. {@code latest} is the first that is good. A snapshot
     * that was named may be suspect, or a member's own file.
     */
    <R extends Reading> R open(SnapshotOperand operand, Function<Finder.Found, R> read) {
        Finder.Choice choice = search.one(operand);
        considered = choice.copies();
        boolean latest = operand instanceof SnapshotOperand.Latest;
        if (choice.copies().isEmpty()) {
            throw nothingFor(operand);
        }
        var suspect = new ArrayList<Finder.Found>();
        for (Finder.Found found : choice.copies()) {
            requireTwinOfUnread(Optional.of(found.copy()));
            if (latest && isKnownBad(found, choice)) {
                continue;
            }
            R reading = read.apply(found);
            if (isForeign(reading.verification(), choice)) {
                reading.close();
                continue;
            }
            if (reading.verification() instanceof Verification.Intact intact) {
                if (intact.isGood()
                        && !latest
                        && verdictOn(found, choice).orElse(null) instanceof Verdict.Suspect twin) {
                    ofTwin = twin.suspicions();
                }
                if (intact.isGood() || (!latest && found.equals(choice.copies().getLast()))) {
                    built = found.moment();
                    search.wanted().at().ifPresent(_ -> announce(intact));
                    return reading;
                }
                suspect.add(found);
            } else if (reading.verification() instanceof Verification.Unsealed && !latest) {
                return reading;
            }
            reading.close();
            passOver(reading.verification(), choice, operand);
        }
        if (!latest && !suspect.isEmpty()) {
            return read.apply(suspect.getFirst());
        }
        requireTwinOfUnread(Optional.empty());
        throw noneLeft(operand, choice);
    }

    private void announce(Verification.Intact chosen) {
        Copy copy = chosen.copy();
        reporter.info("Using "
                + chosen.summary()
                        .state()
                        .map(state -> "revision " + state.revision())
                        .orElse("the state") + " as of " + copy.created() + ", from "
                + (built.isPresent() ? "the journal" : "the snapshot " + copy.name()) + " in the store " + copy.store()
                + ".");
        built.ifPresent(moment -> moment.cautions().forEach(reporter::warn));
        // Without a journal, nobody expects more than the snapshot before.
        search.wanted()
                .time()
                .map(time -> Collections.min(List.of(time, search.begun())))
                .filter(time -> search.isJournaled()
                        && copy.created().plus(Period.EXACT_WITHIN).isBefore(time))
                .ifPresent(
                        time -> reporter.warn(
                                "That is " + Text.duration(Duration.between(copy.created(), time)) + " earlier than "
                                        + time.truncatedTo(ChronoUnit.MILLIS)
                                        + ", whose exact state the journal cannot give. `etcd-snapshot status` shows what it holds."));
    }

    private void requireTwinOfUnread(Optional<Copy> next) {
        if (unread.isPresent()
                && next.filter(copy ->
                                copy.name().isTwinOf(unread.get().getKey().name()))
                        .isEmpty()) {
            throw unread.get().getValue();
        }
    }

    private String tryTwin(Copy copy, Failure cause, Finder.Choice choice) {
        Copy twin = choice.copies().stream()
                .map(Finder.Found::copy)
                .dropWhile(not(copy::equals))
                .skip(1)
                .filter(other -> other.name().isTwinOf(copy.name()))
                .findFirst()
                .orElseThrow(() -> cause);
        unread = Optional.of(Map.entry(copy, cause));
        reporter.warn("Trying " + twin.location() + ": " + cause.sentence());
        return "";
    }

    /** Says why, once every copy has been passed over. */
    public Failure noneLeft(SnapshotOperand operand, Finder.Choice choice) {
        if (!otherClusters.isEmpty()) {
            return Failure.of(
                    "there is no such good snapshot of cluster " + choice.cluster() + ", only of "
                            + String.join(" and ", otherClusters),
                    "choose that with --cluster ID");
        }
        return operand instanceof SnapshotOperand.Stored stored
                ? Failure.of("no copy of " + stored.name() + " is sound", "try `download latest`")
                : Failure.of(
                        "none of the stored snapshots is sound",
                        "look in other nodes' directories, or ask for a suspect one by its name");
    }

    /** A copy that has no summary shows its cluster only once it has been read. */
    public boolean isForeign(Verification verification, Finder.Choice choice) {
        if (verification instanceof Verification.Intact intact && !choice.admits(intact)) {
            String id = intact.summary().origin().clusterId();
            otherClusters.add(id);
            tell(new PassedOver(intact.copy(), "it is of cluster " + id));
            return true;
        }
        return false;
    }

    public boolean isKnownBad(Finder.Found found, Finder.Choice choice) {
        Optional<Verdict> against = verdictOn(found, choice).filter(not(Verdict::isGood));
        against.ifPresent(verdict -> tell(new PassedOver(found.copy(), verdict.objection())));
        return against.isPresent();
    }

    /** Whether what was opened has been built from a journal. */
    boolean hasBuilt() {
        return built.isPresent();
    }

    /** Those that were stored with the copy that was opened, or with a twin. For a moment they are its base's. */
    Optional<KeyBundle> keysOf(Verification.Intact opened, Identities identities) {
        return built.isPresent()
                ? StoredKeys.ofBase(
                        considered.stream()
                                .flatMap(found -> found.moment().stream())
                                .toList(),
                        built.get(),
                        identities)
                : StoredKeys.among(considered, opened, identities);
    }

    List<PassedOver> passedOver() {
        return List.copyOf(passedOver);
    }

    private void tell(PassedOver caution) {
        passedOver.add(caution);
        reporter.warn(caution.sentence());
    }

    /** All that speaks against the copy that was opened. Reading one that has no summary does not show what its twin's says. */
    List<Suspicion> suspicions(Verification.Intact opened) {
        return opened.isGood() ? ofTwin : opened.summary().suspicions();
    }

    /** Empty for a moment, for a file that is in no store, and if a store will not say. */
    private Optional<Verdict> verdictOn(Finder.Found found, Finder.Choice choice) {
        Copy copy = found.copy();
        List<Copy> others = choice.copies().stream().map(Finder.Found::copy).toList();
        return search.stores()
                .find(copy.store())
                .filter(_ -> found.moment().isEmpty())
                .flatMap(_ -> reporter.attempt(
                        "the verdict on " + copy.location(),
                        () -> search.stores().verdict(copy, others)));
    }

    private void passOver(Verification verification, Finder.Choice choice, SnapshotOperand operand) {
        Copy copy = verification.copy();
        String why = switch (verification) {
            case Verification.Intact intact -> Suspicion.clause(intact.summary().suspicions());
            case Verification.Damaged damaged -> damaged.problem();
            case Verification.Unsealed _ -> "it is not a whole snapshot";
            case Verification.Unreadable(var _, var cause) -> tryTwin(copy, cause, choice);
            case Verification.Encrypted closed -> tryTwin(copy, closed.failure(), choice);
        };
        if (operand instanceof SnapshotOperand.AnyFile(var path)) {
            throw Failure.of(path + " cannot be " + purpose + ", because " + why);
        } else if (!why.isEmpty()) {
            tell(new PassedOver(copy, why));
        }
    }

    public Failure nothingFor(SnapshotOperand operand) {
        if (!search.unlisted().isEmpty()) {
            return search.unlisted().getFirst();
        } else if (search.wanted().at().orElse(null) instanceof Point.Revision(long number, var _)) {
            return Failure.of(
                    "revision " + number + " is in no journal, and no snapshot is of that very revision",
                    search.isJournaled()
                            ? "`etcd-snapshot status` shows the revisions that can be recovered"
                            : "`etcd-snapshot journal` keeps every revision from its start on");
        }
        String wanted = operand instanceof SnapshotOperand.Stored stored ? "snapshot " + stored.name() : "snapshot";
        String places = search.catalog().stores().stream().map(Store::prefix).collect(joining(" or "));
        return Failure.of(
                "there is no " + wanted
                        + search.wanted()
                                .time()
                                .map(at -> " from " + at + " or before")
                                .orElse("") + " in " + places,
                search.isJournaled()
                        ? "the journal does not reach back so far either, as `etcd-snapshot status` shows"
                        : "check the options with `etcd-snapshot list`"
                                + (operand instanceof SnapshotOperand.Latest
                                                && search.wanted().at().isEmpty()
                                        ? ", or add --at now if you keep a journal"
                                        : ""));
    }
}
