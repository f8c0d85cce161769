package io.etcdsnapshot.inspect;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.journal.read.ChangeSearch.Change;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.read.Point;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds in the journal where something's last deletion began. */
public record DeletionSearch(JournalReader reader) {
    /** A deletion that has paused for longer than this is not followed further back. */
    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

    /**
     * The change with which it began, of the object itself or of what held it.
     *
     * @param certain false if the journal lacks some of the time since, in which there may have been another
     */
    public record Deletion(Change start, boolean certain) {
        public Point before() {
            return new Point.Revision(start.revision() - 1, Optional.of(start.time()));
        }
    }

    /** That of the named objects, or of a whole namespace. Of several, it is the earliest. */
    public Deletion of(ObjectSelection selection) {
        ClusterState base = reader.base();
        String namespace = selection.namespace().orElse("");
        List<Change> starts = selection.isByName()
                ? selection.terms().stream()
                        .map(term -> lastOf(
                                reader.kindOf(term).orElseThrow(() -> ObjectSelection.unknownKind(term.word(), base)),
                                namespace,
                                term.name().orElseThrow()))
                        .toList()
                : List.of(lastOf(BuiltInKinds.named("Namespace"), "", namespace));
        Change first = Collections.min(starts, comparing(Change::time).thenComparingLong(Change::revision));
        return new Deletion(first, reader.changes().isUnbrokenSince(first.time()));
    }

    private Change lastOf(Kind kind, String namespace, String name) {
        KeyPrefix prefix = reader.base().prefix();
        Key key = kind.keyOf(namespace, name).under(prefix);
        String object = kind.qualified() + " " + name + (kind.namespaced() ? " in the namespace " + namespace : "");
        Change last = newest(key, Instant.MIN, reader.until(), this::isDeleting)
                .orElseThrow(() -> Failure.of(
                        "the journal has no deletion of " + object,
                        "`etcd-snapshot history` shows what it has, and which snapshots hold the object"));
        if (!reader.changes().isUnbrokenSince(last.time())
                && newest(key, last.time(), reader.until(), _ -> true)
                        .filter(not(this::isDeleting))
                        .isPresent()) {
            throw Failure.of(
                    object
                            + " was made again after its last deletion in the journal, which lacks some of the time since",
                    "leave --before-deletion out and give --at now for its last known state, or add --at " + last.time()
                            + " for the one before that deletion");
        }
        Change start = startOf(last);
        // What goes with its namespace or its definition can be put back only from before that began to go.
        Stream<ObjectKey> holders = Stream.concat(
                Stream.of(BuiltInKinds.named("Namespace").keyOf("", namespace)).filter(_ -> kind.namespaced()),
                Stream.of(BuiltInKinds.named("CustomResourceDefinition").keyOf("", kind.resource()))
                        .filter(_ -> !kind.isBuiltIn()));
        return holders.flatMap(holder -> deletingBefore(holder.under(prefix), start).stream())
                .map(this::startOf)
                .min(comparingLong(Change::revision))
                .orElse(start);
    }

    /** An object with finalizers or a grace period is first marked, and written several times before it goes. */
    private Change startOf(Change last) {
        return Stream.iterate(
                        Optional.of(last),
                        Optional::isPresent,
                        later -> deletingBefore(last.effect().key(), later.orElseThrow()))
                .flatMap(Optional::stream)
                .toList()
                .getLast();
    }

    /** The key's last change before another, if that left it marked for deletion. */
    private Optional<Change> deletingBefore(Key key, Change later) {
        return newest(
                        key,
                        later.time().minus(LONGEST_PAUSE),
                        later.time(),
                        change -> change.revision() < later.revision())
                .filter(change -> change.effect().value().isPresent() && isDeleting(change));
    }

    private Optional<Change> newest(Key key, Instant from, Instant to, Predicate<Change> test) {
        var found = new ArrayList<Change>();
        reader.changes().visit(key::equals, from, to, change -> !(test.test(change) && found.add(change)));
        // What could not be read may hold a newer one.
        reader.changes().failures().stream().findFirst().ifPresent(failure -> {
            throw Failure.of(
                    "the deletion cannot be found for certain: " + failure.problem(),
                    "choose a store with --store, or the moment with --at",
                    failure);
        });
        return found.stream().findFirst();
    }

    private boolean isDeleting(Change change) {
        return reader.read(change)
                .map(reading -> reading instanceof StoredObject object
                        && object.metadata().hasNonNull("deletionTimestamp"))
                .orElse(true);
    }
}
