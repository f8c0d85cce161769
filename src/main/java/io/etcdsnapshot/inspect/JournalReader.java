package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.Reading;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads objects out of the journal, with the definitions and the keys of its newest base. That is opened when it is first needed. */
public final class JournalReader implements AutoCloseable {
    private final ChangeSearch journal;
    private final Snapshots snapshots;
    private @Nullable ClusterState base;

    public JournalReader(ChangeSearch journal, Snapshots snapshots) {
        this.journal = journal;
        this.snapshots = snapshots;
    }

    public ChangeSearch changes() {
        return journal;
    }

    /** Later changes are not asked about. */
    public Instant until() {
        return snapshots.wanted().time().orElse(Instant.MAX);
    }

    /** It fails if there is no journal. */
    ClusterState base() {
        if (base == null) {
            StoredCopy newest = journal.newestBase()
                    .orElseThrow(() -> journal.failures().stream()
                            .findFirst()
                            .orElse(Failure.of(
                                    "there is no journal of this cluster",
                                    "`etcd-snapshot history` shows the last snapshot that has an object")));
            base = ClusterState.of(_ -> snapshots.opener().toRead(newest), _ -> false, snapshots.keys());
        }
        return base;
    }

    public KeyPrefix prefix() {
        return base().prefix();
    }

    /** One of the bases, with all its keys. The caller closes it. */
    public ClusterState open(StoredCopy copy) {
        return ClusterState.of(_ -> snapshots.opener().toRead(copy), _ -> true, snapshots.keys());
    }

    /** Empty for a deletion. */
    Optional<Reading> read(ChangeSearch.Change change) {
        return change.effect().value().map(base()::read);
    }

    public List<ObjectSelection.Resolved> resolve(ObjectSelection selection) {
        ClusterState known = base();
        return selection.resolve(term -> ObjectSelection.required(kindsOf(term), term, known));
    }

    /** A definition that has been deleted since is in the journal, because a deletion writes it once more. */
    List<Kind> kindsOf(ObjectSelection.Term term) {
        List<Kind> known = base().kinds().called(term.word());
        return known.isEmpty() ? new Kinds(this::journaledDefinitions).called(term.word()) : known;
    }

    Optional<Kind> kindOf(ObjectSelection.Term term) {
        List<Kind> kinds = kindsOf(term);
        return kinds.size() == 1 ? Optional.of(kinds.getFirst()) : Optional.empty();
    }

    private void journaledDefinitions(Consumer<Reading> visitor) {
        var seen = new HashSet<Key>();
        journal.visit(
                ClusterState.DEFINITION.keysUnder(base().prefix()),
                Instant.MIN,
                Instant.MAX,
                change -> change,
                change -> {
                    change.effect()
                            .value()
                            .filter(entry -> seen.add(entry.key()))
                            .map(base()::read)
                            .ifPresent(visitor);
                    return true;
                });
    }

    @Override
    public void close() {
        if (base != null) {
            base.close();
        }
    }
}
