package io.etcdsnapshot.check;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.read.Finder;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.read.SnapshotOperand;
import io.etcdsnapshot.read.StoredKeys;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads stored copies in full. It needs neither etcd nor the API server. */
public final class Verify {
    /**
     * What was found.
     *
     * @param excused archived copies, unless the operator asked for a snapshot that has no other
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

    private final Finder finder;
    private final CopyChecker checker;
    private final Reporter reporter;

    public Verify(Finder finder, CopyChecker checker, Reporter reporter) {
        this.finder = finder;
        this.checker = checker;
        this.reporter = reporter;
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
        var done = new HashMap<Copy, Verification>();
        Function<Finder.Found, Verification> check = found ->
                done.computeIfAbsent(found.copy(), copy -> withKeys(found, checker.verify(found.store(), copy, depth)));
        for (Finder.Found found : arguments.isEmpty() ? search.all().copies() : named(search, check, missing::add)) {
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

    /** Without them, the copy would not bring back a node that is lost whole. */
    private static Verification withKeys(Finder.Found found, Verification read) {
        try {
            return hasPassed(read) && StoredKeys.areLost(found.store(), found.copy())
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
                .filter(each -> all || read.contains(each.copy().name().plain()))
                .collect(toSet());
    }

    /** In the order of {@code list}. */
    private List<Finder.Found> named(
            Finder.Search search, Function<Finder.Found, Verification> check, Consumer<Failure> unmatched) {
        var found = new LinkedHashMap<Copy, Finder.Found>();
        for (SnapshotOperand operand : search.operands()) {
            try {
                copiesOf(operand, search, check).forEach(each -> found.put(each.copy(), each));
            } catch (Failure e) {
                if (e.kind() == Failure.Kind.USAGE) {
                    throw e;
                }
                unmatched.accept(e);
            }
        }
        return found.values().stream()
                .sorted(comparing(Finder.Found::copy, Copy.OLDEST_FIRST))
                .toList();
    }

    /** {@code latest} is the newest that is believed good. If it proves bad, that is what the operator wants to hear. */
    private List<Finder.Found> copiesOf(
            SnapshotOperand operand, Finder.Search search, Function<Finder.Found, Verification> check) {
        var opener = new Opener(search, reporter);
        Finder.Choice choice = search.each(operand);
        if (choice.copies().isEmpty()) {
            throw operand instanceof SnapshotOperand.Stored stored ? stored.notFound() : opener.nothingFor(operand);
        } else if (!(operand instanceof SnapshotOperand.Latest)) {
            return choice.copies();
        }
        for (Finder.Found newest : choice.copies()) {
            if (!opener.isKnownBad(newest, choice) && !opener.isForeign(check.apply(newest), choice)) {
                return choice.copies().stream()
                        .filter(twin ->
                                twin.copy().name().isTwinOf(newest.copy().name()))
                        .toList();
            }
        }
        throw opener.noneLeft(operand, choice);
    }

    private boolean wasPruned(Finder.Found found) {
        SnapshotName name = found.copy().name();
        return !reporter.attempt(
                        "a second look for " + name, () -> found.store().holds(name))
                .orElse(true);
    }
}
