package io.etcdsnapshot.check;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.read.Candidate;
import io.etcdsnapshot.read.Choice;
import io.etcdsnapshot.read.Finder;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.read.SnapshotOperand;
import io.etcdsnapshot.read.StoredKeys;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads stored copies in full. It needs neither etcd nor the API server. */
public record Verify(Finder finder, CopyChecker checker, Examiner examiner, Reporter reporter) {
    /**
     * What was found.
     *
     * @param excused archived copies, unless nothing else has passed, or the operator asked for a snapshot that has no other
     * @param missing operands that match no copy
     * @param unlisted stores that could not be listed
     */
    public record Result(
            List<Verification> copies, Set<Verification> excused, List<Failure> missing, List<Failure> unlisted) {
        public static final Result NOTHING = new Result(List.of(), Set.of(), List.of(), List.of());

        public List<Verification> failed() {
            return copies.stream()
                    .filter(copy -> !hasPassed(copy) && !excused.contains(copy))
                    .toList();
        }

        /** Those of which only the stored bytes were checked. */
        public List<Verification> unopened() {
            return copies.stream()
                    .filter(copy -> copy instanceof Verification.Encrypted && hasPassed(copy))
                    .toList();
        }
    }

    private static boolean hasPassed(Verification verification) {
        return switch (verification) {
            case Verification.Intact intact -> intact.isGood();
            case Verification.Encrypted closed ->
                closed.isChecked() && closed.suspicions().isEmpty();
            case Verification.Damaged _, Verification.Unsealed _, Verification.Unreadable _ -> false;
        };
    }

    /**
     * Verifies the named copies, or all of them.
     *
     * @param each told of each copy as soon as it is done
     */
    public Result run(
            List<String> arguments, SnapshotFilter wanted, Database.Depth depth, Consumer<Verification> each) {
        Finder.Search search = finder.search(arguments, wanted);
        var missing = new ArrayList<Failure>();
        var verified = new ArrayList<Verification>();
        var done = new HashMap<StoredCopy, Verification>();
        Function<StoredCopy, Verification> check = found -> done.computeIfAbsent(found, _ -> verify(found, depth));
        for (StoredCopy found : arguments.isEmpty() ? search.all() : named(search, check, missing::add)) {
            Verification verification = check.apply(found);
            if (verification instanceof Verification.Unreadable && arguments.isEmpty() && wasPruned(found)) {
                continue;
            }
            verified.add(verification);
            each.accept(verification);
            if (verification instanceof Verification.Intact intact) {
                checker.warnOf(intact);
            }
        }
        return new Result(verified, excused(verified, arguments.isEmpty()), missing, search.unlisted());
    }

    private Verification verify(StoredCopy found, Database.Depth depth) {
        try {
            Verification read = examiner.judge(found, checker.verify(found, depth));
            // Without its keys, the copy would not bring back a node that is lost whole.
            return hasPassed(read) && StoredKeys.areLost(found)
                    ? new Verification.Damaged(
                            found.copy(),
                            "the keys that were stored with it are missing or changed, though the snapshot itself has passed")
                    : read;
        } catch (Failure e) {
            return new Verification.Unreadable(found.copy(), e);
        }
    }

    private static Set<Verification> excused(List<Verification> verified, boolean all) {
        Set<SnapshotName> read = verified.stream()
                .filter(Verification.Intact.class::isInstance)
                .map(each -> each.copy().name().plain())
                .collect(toSet());
        return verified.stream()
                .filter(each -> each instanceof Verification.Unreadable unreadable && unreadable.isArchived())
                .filter(each -> (all && verified.stream().anyMatch(Verify::hasPassed))
                        || read.contains(each.copy().name().plain()))
                .collect(toSet());
    }

    /** In the order of {@code list}. */
    private List<StoredCopy> named(
            Finder.Search search, Function<StoredCopy, Verification> check, Consumer<Failure> unmatched) {
        var found = new LinkedHashSet<StoredCopy>();
        for (SnapshotOperand operand : search.operands()) {
            try {
                copiesOf(operand, search.each(operand), check).forEach(each -> found.add(each.source()));
            } catch (Failure e) {
                if (e.kind() == Failure.Kind.USAGE) {
                    throw e;
                }
                unmatched.accept(e);
            }
        }
        return found.stream().sorted(StoredCopy.OLDEST_FIRST).toList();
    }

    /** {@code latest} is the newest that is believed good. If it proves bad, that is what the operator wants to hear. */
    private static List<Candidate> copiesOf(
            SnapshotOperand operand, Choice choice, Function<StoredCopy, Verification> check) {
        if (choice.candidates().isEmpty() && operand instanceof SnapshotOperand.Stored stored) {
            throw stored.notFound();
        }
        choice.requireSome();
        if (!(operand instanceof SnapshotOperand.Latest)) {
            return choice.candidates();
        }
        for (Candidate newest : choice.candidates()) {
            if (!choice.isKnownBad(newest)
                    && (!(check.apply(newest.source()) instanceof Verification.Intact) || choice.admits(newest))) {
                return choice.candidates().stream().filter(newest::isTwinOf).toList();
            }
        }
        throw choice.noneLeft();
    }

    private boolean wasPruned(StoredCopy found) {
        return !reporter.attempt(
                        "a second look for " + found.name(), () -> found.store().holds(found.name()))
                .orElse(true);
    }
}
