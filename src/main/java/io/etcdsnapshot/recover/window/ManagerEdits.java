package io.etcdsnapshot.recover.window;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.ManagedFields;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.merge.Conflict;
import io.etcdsnapshot.recover.merge.Field;
import io.etcdsnapshot.recover.merge.FieldSet;
import io.etcdsnapshot.recover.merge.Merge;
import io.etcdsnapshot.recover.merge.Shape;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Function;

/** Tells one field manager's changes from the others' in a window. Many threads may ask. */
public final class ManagerEdits {
    /**
     * A change of one object, between two of its forms.
     *
     * @param tangles the fields that somebody else changed between two of the manager's writes
     * @param unsigned the changed fields of which nothing tells who changed them
     */
    public record Change(JsonNode before, JsonNode after, List<Conflict> tangles, List<Field> unsigned) {
        public static Change between(JsonNode before, JsonNode after) {
            return new Change(before, after, List.of(), List.of());
        }
    }

    private record Edit(JsonNode before, JsonNode after, Set<Field> fields) {
        /** If what holds one of its fields has gone since, a merge asks about that. */
        boolean covers(Field field) {
            return fields.contains(field) || fields.stream().anyMatch(own -> own.overlaps(field));
        }
    }

    private final String manager;
    private final Writes writes;
    private final Set<String> seen = new ConcurrentSkipListSet<>();

    public ManagerEdits(String manager, Writes writes) {
        this.manager = manager;
        this.writes = writes;
    }

    public String manager() {
        return manager;
    }

    /** Those that have written any of the objects that were asked about. */
    public List<String> seen() {
        return List.copyOf(seen);
    }

    /** Those that may have made an object which is new. If there is not just one, it is not known. */
    public Set<String> makersOf(Subject subject, Function<StoredObject, JsonNode> form) {
        List<String> makers = ManagedFields.ownersOfChanges(Optional.empty(), firstOf(writes.stepsOf(subject)), form);
        seen.addAll(makers);
        return Set.copyOf(makers);
    }

    /** Others of its name may have come and gone before. */
    private static StoredObject firstOf(List<Writes.Step> steps) {
        return steps.stream()
                .map(Writes.Step::after)
                .filter(object -> object.uid().equals(steps.getLast().after().uid()))
                .findFirst()
                .orElseThrow();
    }

    /** An object that is new, with none of the changes that others have made to it. */
    public JsonNode asLeft(Subject subject, Shape shape, Function<StoredObject, JsonNode> form) {
        List<Writes.Step> steps = writes.stepsOf(subject);
        return replayed(editsOf(steps, shape, form, new HashSet<>()), shape, form.apply(firstOf(steps)));
    }

    /** The manager's share: the object with the values that it gave last, and the same with its changes taken back. */
    public Change shareOf(Subject subject, Shape shape, Function<StoredObject, JsonNode> form) {
        List<Writes.Step> steps = writes.stepsOf(subject);
        var unsigned = new LinkedHashSet<Field>();
        List<Edit> edits = editsOf(steps, shape, form, unsigned);
        JsonNode after = replayed(edits, shape, form.apply(steps.getLast().after()));
        JsonNode before = after;
        var tangles = new ArrayList<Conflict>();
        for (Edit edit : edits.reversed()) {
            Merge undone = Merge.of(shape, edit.before, edit.after, before, edit::covers);
            tangles.addAll(undone.conflicts());
            before = undone.result();
        }
        return new Change(before, after, tangles, List.copyOf(unsigned));
    }

    private static JsonNode replayed(List<Edit> edits, Shape shape, JsonNode start) {
        JsonNode object = start;
        for (Edit edit : edits) {
            object = Merge.of(shape, edit.after, edit.before, object, edit::covers)
                    .result();
        }
        return object;
    }

    private List<Edit> editsOf(
            List<Writes.Step> steps, Shape shape, Function<StoredObject, JsonNode> form, Set<Field> unsigned) {
        var edits = new ArrayList<Edit>();
        for (Writes.Step step : steps) {
            JsonNode now = form.apply(step.after());
            JsonNode old = step.before().map(form).orElse(now);
            var own = new HashSet<Field>();
            for (Field field : Merge.of(shape, old, now, now, _ -> true).reverted()) {
                Collection<String> writers = writersOf(field, step, form);
                seen.addAll(writers);
                if (writers.isEmpty() || (writers.contains(manager) && writers.size() > 1)) {
                    unsigned.add(field);
                } else if (writers.contains(manager)) {
                    own.add(field);
                }
            }
            if (!own.isEmpty()) {
                edits.add(new Edit(old, now, own));
            }
        }
        return edits;
    }

    /** Nobody owns a field that was removed, but the write that removed it may have left its mark on others. */
    private static Collection<String> writersOf(Field field, Writes.Step step, Function<StoredObject, JsonNode> form) {
        if (!step.isOneWrite()) {
            return field.in(step.after().tree()).isMissingNode()
                    ? List.of()
                    : FieldSet.ownersOf(field, step.after().tree());
        }
        List<String> owners = ManagedFields.ownersOfChanges(step.before(), step.after(), form);
        return owners.isEmpty() ? ManagedFields.renewed(step.before(), step.after(), false) : owners;
    }
}
