package io.etcdsnapshot.recover.window;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.inspect.Overview.Share;
import io.etcdsnapshot.kube.object.ManagedFields;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.merge.Field;
import io.etcdsnapshot.recover.merge.FieldSet;
import io.etcdsnapshot.recover.merge.Merge;
import io.etcdsnapshot.recover.merge.Shape;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.FreshCopy;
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

/** Tells one field manager's changes from the others'. */
public final class ManagerEdits implements Authorship {
    private record Edit(JsonNode before, JsonNode after, Set<Field> fields) {
        /** If what holds one of its fields has gone since, a merge asks about that. */
        boolean covers(Field field) {
            return fields.contains(field) || fields.stream().anyMatch(own -> own.overlaps(field));
        }
    }

    private record Edits(List<Edit> own, Set<Field> unsigned) {
        JsonNode replayedOn(JsonNode start, Shape shape) {
            JsonNode object = start;
            for (Edit edit : own) {
                object = Merge.of(shape, /* before= */ edit.after, /* after= */ edit.before, object, edit::covers)
                        .result();
            }
            return object;
        }
    }

    private final String manager;
    private final Writes writes;
    private final Set<String> seen = new ConcurrentSkipListSet<>();

    public ManagerEdits(String manager, Writes writes) {
        this.manager = manager;
        this.writes = writes;
    }

    @Override
    public Optional<String> manager() {
        return Optional.of(manager);
    }

    /** A mistyped name must not pass for "nothing to revert". It goes by the objects that have been asked about. */
    public void requireSeen() {
        if (!seen.contains(manager)) {
            throw Failure.of(
                    "no change by " + manager + " was found among these objects in the window",
                    seen.isEmpty()
                            ? "`etcd-snapshot history` names the manager of each change"
                            : "there are changes by " + String.join(", ", seen));
        }
    }

    /** The object with the values that the manager gave last, and the same with its changes taken back. */
    @Override
    public Share shareOf(Candidate old, Candidate now) {
        Edits edits = editsOf(old);
        JsonNode after = edits.replayedOn(FreshCopy.revertible(now), old.shape());
        JsonNode before = after;
        var tangles = new LinkedHashSet<Field>();
        for (Edit edit : edits.own.reversed()) {
            Merge undone = Merge.of(old.shape(), edit.before, edit.after, before, edit::covers);
            undone.conflicts().forEach(conflict -> tangles.add(conflict.field()));
            before = undone.result();
        }
        return new Share(before, after, List.copyOf(tangles), List.copyOf(edits.unsigned));
    }

    @Override
    public Maker makerOf(Subject subject) {
        List<String> makers = ManagedFields.ownersOfChanges(Optional.empty(), firstOf(subject), StoredObject::tree);
        seen.addAll(makers);
        if (makers.equals(List.of(manager))) {
            return Maker.COUNTS;
        }
        return makers.isEmpty() || makers.contains(manager) ? Maker.UNKNOWN : Maker.OTHER;
    }

    @Override
    public Candidate firstStateOf(Candidate made) {
        return made.as(firstOf(made.subject()).tree());
    }

    @Override
    public JsonNode asLeft(Candidate made) {
        return editsOf(made).replayedOn(FreshCopy.revertible(firstStateOf(made)), made.shape());
    }

    /** Others of its name may have come and gone before. */
    private StoredObject firstOf(Subject subject) {
        List<StoredObject> states =
                writes.stepsOf(subject).stream().map(Writes.Step::after).toList();
        return states.stream()
                .filter(state -> state.uid().equals(states.getLast().uid()))
                .findFirst()
                .orElseThrow();
    }

    private Edits editsOf(Candidate object) {
        var edits = new Edits(new ArrayList<>(), new LinkedHashSet<>());
        Function<StoredObject, JsonNode> form = state -> FreshCopy.revertible(object.as(state.tree()));
        for (Writes.Step step : writes.stepsOf(object.subject())) {
            JsonNode now = form.apply(step.after());
            JsonNode old = step.before().map(form).orElse(now);
            if (old.equals(now)) {
                continue;
            }
            Function<Field, Collection<String>> writersOf = writersIn(step, form);
            var own = new HashSet<Field>();
            for (Field field : Merge.differences(object.shape(), old, now)) {
                Collection<String> writers = writersOf.apply(field);
                seen.addAll(writers);
                if (writers.isEmpty() || (writers.contains(manager) && writers.size() > 1)) {
                    edits.unsigned.add(field);
                } else if (writers.contains(manager)) {
                    own.add(field);
                }
            }
            if (!own.isEmpty()) {
                edits.own.add(new Edit(old, now, own));
            }
        }
        return edits;
    }

    /** Of several writes, only the last owner of each field is known, and nobody owns one that was removed. */
    private static Function<Field, Collection<String>> writersIn(
            Writes.Step step, Function<StoredObject, JsonNode> form) {
        JsonNode after = step.after().tree();
        if (!step.isOneWrite()) {
            return field -> field.in(after).isMissingNode() ? List.of() : FieldSet.ownersOf(field, after);
        }
        List<String> writers = ManagedFields.writersOf(step.before(), step.after(), form, false);
        return _ -> writers;
    }
}
