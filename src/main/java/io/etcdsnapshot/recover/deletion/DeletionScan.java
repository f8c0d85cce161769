package io.etcdsnapshot.recover.deletion;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.journal.read.ChangeSearch.Change;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.HelmRelease;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Rule;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns the journal's changes since one of its bases into deletions. It keeps only what it learns of keys that were deleted. */
final class DeletionScan {

    /** What one version of an object tells. The content is a hash, and 0 if that cannot be read. */
    record Version(boolean marked, int content, Optional<Map<String, String>> labels, boolean routine) {
        static final Version UNKNOWN = new Version(false, 0, Optional.empty(), false);
    }

    /** @param version empty if the key has gone */
    record Step(Change change, Optional<Version> version) {
        boolean isDeleting() {
            return version.map(Version::marked).orElse(true);
        }
    }

    private final ClusterState base;
    private final Past past;
    private final Map<Key, List<Step>> newestFirst = new HashMap<>();
    private final Set<Key> written = new HashSet<>();

    DeletionScan(ClusterState base) {
        this.base = base;
        this.past = new Past(base);
    }

    /** Of a change to an object. It is without the value, so that many fit in memory. */
    Step stepOf(Change change) {
        return new Step(change.withoutValue(), change.effect().value().map(this::versionIn));
    }

    /** They come newest first. */
    void add(Step step) {
        Key key = step.change().effect().key();
        if (step.isDeleting() || newestFirst.containsKey(key)) {
            newestFirst.computeIfAbsent(key, _ -> new ArrayList<>()).add(step);
        } else {
            written.add(key);
        }
    }

    /** Whether it was written again after its last deletion. */
    boolean wasMadeAgain(Deletion deletion) {
        return written.contains(deletion.start().effect().key());
    }

    private Version versionIn(Entry entry) {
        Subject subject = past.subjectAt(entry.key());
        if (!(base.read(entry) instanceof StoredObject stored)) {
            return Version.UNKNOWN;
        }
        JsonNode object = stored.tree();
        // Helm marks a release before it deletes the first of its objects.
        boolean marked = stored.metadata().hasNonNull("deletionTimestamp")
                || (HelmRelease.isRecord(subject)
                        && HelmRelease.statusOf(object).startsWith("uninstall"));
        Rule rule = Rules.of(subject.kind());
        boolean controlled = object.at("/metadata/ownerReferences")
                .valueStream()
                .anyMatch(owner -> owner.path("controller").asBoolean());
        boolean routine = (controlled && rule.whenControlled() != Rule.WhenControlled.RECOVER)
                || rule.reasonToSkip(subject, object, past).isPresent()
                || subject.kind().is("PersistentVolume")
                || (HelmRelease.isRecord(subject)
                        && HelmRelease.statusOf(object).equals("superseded"));
        return new Version(
                marked, FreshCopy.comparable(subject.kind(), object).hashCode(), Optional.of(stored.labels()), routine);
    }

    List<Deletion> deletions() {
        return newestFirst.entrySet().stream()
                .flatMap(each -> deletionsOf(each.getKey(), each.getValue().reversed()).stream())
                .toList();
    }

    private List<Deletion> deletionsOf(Key key, List<Step> steps) {
        var deletions = new ArrayList<Deletion>();
        Optional<Version> whole = base.keys().find(key).map(this::versionIn);
        Optional<Change> edit = Optional.empty();
        for (int i = 0; i < steps.size(); i++) {
            Step first = steps.get(i);
            if (!first.isDeleting()) {
                edit = whole.map(Version::content).equals(first.version().map(Version::content))
                        ? edit
                        : Optional.of(first.change());
                whole = first.version();
                continue;
            }
            while (i + 1 < steps.size()
                    && steps.get(i).version().isPresent()
                    && steps.get(i + 1).isDeleting()) {
                i++;
            }
            Step last = steps.get(i);
            boolean over = last.version().isEmpty() || i + 1 < steps.size();
            Version version = whole.or(first::version).orElse(Version.UNKNOWN);
            deletions.add(new Deletion(
                    past.subjectAt(key),
                    first.change(),
                    over ? Optional.of(last.change().time()) : Optional.empty(),
                    version.marked() && whole.isPresent(),
                    edit,
                    version.labels(),
                    version.routine()));
            whole = last.version().isEmpty() ? Optional.empty() : whole;
        }
        return deletions;
    }
}
