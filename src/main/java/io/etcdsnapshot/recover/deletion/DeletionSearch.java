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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds in the journal where the last burst of deletions among some objects began. */
public final class DeletionSearch {
    /**
     * @param objects how many went in it, apart from those that a cluster deletes all day
     * @param cutOff a deletion shortly before it, which cannot be undone from the same moment
     * @param certain false if the journal lacks some of the time since, in which there may have been another
     */
    public record Accident(Change start, long objects, Optional<Change> cutOff, boolean certain) {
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

    /** It reads back to ever older bases, until it has a burst that lies well after one. */
    public Accident find() {
        List<Map.Entry<Instant, StoredCopy>> bases =
                List.copyOf(reader.changes().bases().entrySet());
        Attempt<Accident> found = new Attempt.Failed<>(noDeletionOf("anything up to that time"));
        for (int back = 0, oldest = bases.size() - 1;
                back <= oldest;
                back = back == oldest ? back + 1 : Math.min(2 * back + 1, oldest)) {
            Instant from =
                    back == oldest ? Instant.MIN : bases.get(back).getKey().minusSeconds(1);
            if (from.isAfter(reader.until())) {
                continue;
            }
            try (ClusterState base = reader.open(bases.get(back).getValue())) {
                if (!base.prefix().equals(reader.prefix())) {
                    break;
                }
                DeletionScan scan = scan(base, from);
                found = Attempt.of(() -> accidentIn(scan));
            }
            if (found.value()
                    .filter(accident -> accident.start()
                            .time()
                            .minus(DeletionScan.LONGEST_WAIT)
                            .isAfter(from))
                    .isPresent()) {
                break;
            }
        }
        return found.orThrow();
    }

    private DeletionScan scan(ClusterState base, Instant from) {
        var scan = new DeletionScan(base);
        reader.changes().visit(ObjectKey.where(base.prefix(), this::mayMatter), from, reader.until(), change -> {
            scan.add(change);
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
                || terms.stream().anyMatch(term -> term.names("Namespace"))
                || builtIn.filter(kind -> kind.is("CustomResourceDefinition")).isPresent()
                || isTheNamespace(key);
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
        Instant time = deletion.end().equals(Instant.MAX) ? deletion.start().time() : deletion.end();
        if (scan.wasMadeAgain(deletion) && !reader.changes().isUnbrokenSince(time)) {
            throw Failure.of(
                    deletion.subject()
                            + " was made again after its last deletion in the journal, which lacks some of the time since",
                    "leave --before-deletion out and give --at now for its last known state, or add --at " + time
                            + " for the one before that deletion");
        }
    }

    private Accident accidentIn(DeletionScan scan) {
        List<Deletion> deletions = scan.deletions();
        List<Deletion> last = lastOf(deletions);
        last.forEach(deletion -> requireToBeTheLast(deletion, scan));
        Burst burst = Burst.endingIn(last, deletions);
        return new Accident(
                burst.start(),
                burst.deletions().stream().map(Deletion::subject).distinct().count(),
                burst.cutOff().filter(this::isAnAccident).map(Deletion::start),
                reader.changes().isUnbrokenSince(burst.start().time()));
    }
}
