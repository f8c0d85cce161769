package io.etcdsnapshot.recover.deletion;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.JournalReader;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.inspect.ObjectSelection.Resolved;
import io.etcdsnapshot.journal.read.ChangeSearch.Change;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Subject;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Predicate;

/** Finds in the journal where the last burst of deletions among some objects began. */
public final class DeletionSearch {
    /**
     * The burst that was found.
     *
     * @param objects how many went in it
     * @param cutOff a deletion shortly before it, which cannot be undone from the same moment
     * @param outdated the selected objects that were made or edited after its start
     * @param certain false if the journal lacks some of the time since, in which there may have been another
     */
    public record Accident(
            Change start, long objects, Optional<Change> cutOff, List<Subject> outdated, boolean certain) {
        public Point before() {
            return new Point.Revision(start.revision() - 1, Optional.of(start.time()));
        }
    }

    private final JournalReader reader;
    private final ObjectSelection selection;
    private final List<Resolved> terms;

    public DeletionSearch(JournalReader reader, ObjectSelection selection) {
        this.reader = reader;
        this.selection = selection;
        this.terms = reader.resolve(selection);
    }

    /** It reads back to ever older bases, until it has a burst that lies wholly after one. */
    public Accident find() {
        Attempt<Burst> found = new Attempt.Failed<>(noDeletionOf("anything up to that time"));
        for (Map.Entry<Instant, StoredCopy> window : windows().entrySet()) {
            try (ClusterState base = reader.open(window.getValue())) {
                if (!base.prefix().equals(reader.prefix())) {
                    break;
                }
                DeletionScan scan = scan(base, window.getKey());
                found = Attempt.of(() -> lastBurstIn(scan));
            }
            if (found.value()
                    .filter(burst -> !burst.mayReachBackTo(window.getKey()))
                    .isPresent()) {
                break;
            }
        }
        Burst burst = found.orThrow();
        return new Accident(
                burst.start(),
                burst.objects(),
                burst.cutOff().filter(this::isWanted).map(Deletion::start),
                burst.editedSince()
                        .filter(this::isWanted)
                        .map(Deletion::subject)
                        .distinct()
                        .toList(),
                reader.changes().isUnbrokenSince(burst.start().time()));
    }

    /** The newest base, the second, the fourth and so on, and the oldest. Each stands under the time from which to read. */
    private SequencedMap<Instant, StoredCopy> windows() {
        List<Map.Entry<Instant, StoredCopy>> bases = reader.changes().bases().entrySet().stream()
                .filter(base -> !base.getKey().minusSeconds(1).isAfter(reader.until()))
                .toList();
        var windows = new LinkedHashMap<Instant, StoredCopy>();
        for (int nth = 1; nth < bases.size(); nth *= 2) {
            windows.put(
                    bases.get(nth - 1).getKey().minusSeconds(1),
                    bases.get(nth - 1).getValue());
        }
        if (!bases.isEmpty()) {
            windows.put(Instant.MIN, bases.getLast().getValue());
        }
        return windows;
    }

    private DeletionScan scan(ClusterState base, Instant from) {
        var scan = new DeletionScan(base);
        reader.changes()
                .visit(ObjectKey.where(base.prefix(), this::mayMatter), from, reader.until(), scan::stepOf, step -> {
                    scan.add(step);
                    return true;
                });
        // What could not be read may hold a newer one.
        reader.changes().failures().stream().findFirst().ifPresent(failure -> {
            throw Failure.of(
                    "the deletion cannot be found for certain: " + failure.problem(),
                    "choose a store with --store, or the moment with --at",
                    failure);
        });
        return scan;
    }

    /** The selected objects, whatever may have gone with them, and whatever may have taken them along. */
    private boolean mayMatter(ObjectKey key) {
        Optional<Kind> builtIn = BuiltInKinds.in(key.directory());
        if (isSpelledOut(key)) {
            return true;
        } else if (builtIn.filter(kind -> Rules.of(kind).isOfTheMoment()).isPresent()) {
            return false;
        }
        return selection.namespace().map(key.namespace()::equals).orElse(true)
                || liesInASelectedNamespace(key)
                || builtIn.filter(kind -> kind.is("CustomResourceDefinition")).isPresent()
                || isTheNamespace(key);
    }

    private boolean liesInASelectedNamespace(ObjectKey key) {
        return !key.namespace().isEmpty()
                && isSpelledOut(Subject.of("Namespace", "", key.namespace()).key());
    }

    private boolean isWanted(Deletion deletion) {
        return isAnAccident(deletion)
                || liesInASelectedNamespace(deletion.subject().key());
    }

    private boolean isSpelledOut(ObjectKey key) {
        return terms.stream().anyMatch(term -> !term.term().isAll() && term.matches(key));
    }

    private boolean isTheNamespace(ObjectKey key) {
        return selection
                .namespace()
                .map(name -> Subject.of("Namespace", "", name).key())
                .equals(Optional.of(key));
    }

    /** That of each name, or else the one of all the selected objects. */
    private List<Deletion> lastOf(List<Deletion> deletions) {
        if (selection.isByName()) {
            return terms.stream()
                    .map(term -> newest(
                            deletions,
                            deletion -> term.matches(deletion.subject().key()),
                            described(term)))
                    .toList();
        }
        return List.of(newest(deletions, this::isAnAccident, "anything that you have selected"));
    }

    private boolean isAnAccident(Deletion deletion) {
        ObjectKey key = deletion.subject().key();
        boolean selected =
                terms.stream().anyMatch(term -> term.matches(key)) || (selection.isEverything() && isTheNamespace(key));
        return selected
                && deletion.labels().map(selection.labels()::matches).orElse(true)
                && (!deletion.routine() || isSpelledOut(key));
    }

    private static Deletion newest(List<Deletion> deletions, Predicate<Deletion> test, String what) {
        return deletions.stream()
                .filter(test)
                .max(comparing(Deletion::start, Deletion.IN_ORDER))
                .orElseThrow(() -> noDeletionOf(what));
    }

    private static Failure noDeletionOf(String what) {
        return Failure.of(
                "the journal has no deletion of " + what,
                "`etcd-snapshot history` shows what it has, and which snapshots hold the object");
    }

    private static String described(Resolved term) {
        return term.kinds().stream()
                        .findFirst()
                        .map(Kind::qualified)
                        .orElse(term.term().word())
                + " " + term.term().name().orElseThrow()
                + (term.isNamespaced()
                        ? term.namespace()
                                .map(name -> " in the namespace " + name)
                                .orElse("")
                        : "");
    }

    private void requireToBeTheLast(Deletion deletion, DeletionScan scan) {
        Instant time = deletion.time();
        if (scan.wasMadeAgain(deletion) && !reader.changes().isUnbrokenSince(time)) {
            throw Failure.of(
                    deletion.subject()
                            + " was made again after its last deletion in the journal, which lacks some of the time since",
                    "leave --before-deletion out and give --at now for its last known state, or add --at " + time
                            + " for the one before that deletion");
        }
    }

    private Burst lastBurstIn(DeletionScan scan) {
        List<Deletion> deletions = scan.deletions();
        List<Deletion> last = lastOf(deletions);
        last.forEach(deletion -> requireToBeTheLast(deletion, scan));
        return new Burst(last, deletions);
    }
}
