package io.etcdsnapshot.inspect.recover;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.recover.Fate.Result;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides what is to become of each object. It reads the cluster, and changes nothing. */
final class Planner {
    /** Why an object is in the plan. */
    enum Role {
        NAMED,
        SELECTED,
        /** It lies in a namespace that was named. */
        CONTAINED,
        /** Another cannot do without it. */
        NEEDED
    }

    private final ClusterState snapshot;
    private final ObjectApi api;
    private final Recovery.Options options;
    private final Needs needs;
    private final Map<Subject, Role> roles;
    private final Map<Subject, Action> actions = new HashMap<>();
    private final Map<Subject, Subject> leftTo = new HashMap<>();

    /** The roles are those of the objects that were asked for. */
    Planner(ClusterState snapshot, ObjectApi api, Recovery.Options options, Map<Subject, Role> roles) {
        this.snapshot = snapshot;
        this.api = api;
        this.options = options;
        this.needs = new Needs(snapshot);
        this.roles = roles;
    }

    List<Action> plan() {
        roles.keySet().forEach(this::consider);
        Map.copyOf(leftTo).keySet().forEach(this::requireAMaker);
        return actions.values().stream()
                .sorted(comparing(Action::subject, Order.OF_CREATION))
                .toList();
    }

    private void consider(Subject subject) {
        if (actions.containsKey(subject)) {
            return;
        }
        Interrupted.check();
        Action action;
        try {
            action = switch (snapshot.find(subject.key()).orElseThrow()) {
                case StoredObject object -> decide(subject, object, roles.getOrDefault(subject, Role.NEEDED));
                case Reading.Unreadable unreadable -> unreadable(subject, unreadable);
            };
        } catch (Failure e) {
            action = new Action(Fate.of(subject, Result.FAILED, e.sentence()), List.of());
        }
        actions.put(subject, action);
        action.needs().forEach(this::consider);
    }

    private Action unreadable(Subject subject, Reading.Unreadable unreadable) {
        Optional<JsonNode> live = api.find(subject.kind(), subject.key());
        if (live.isEmpty() || (options.overwrite() && roles.containsKey(subject))) {
            throw unreadable.failure();
        }
        requireStaying(live.get());
        return new Action(
                Fate.of(subject, Result.EXISTS, "it was not compared, because in the snapshot " + unreadable.why()),
                needs.surroundings(subject));
    }

    private Action decide(Subject subject, StoredObject stored, Role role) {
        ObjectNode object = stored.tree();
        Optional<String> exemption = Exemptions.of(subject, object, snapshot).filter(_ -> role != Role.NAMED);
        // A built-in controller answers one object too many by deleting one, so not even a name overrules it.
        Optional<Subject> controller = Exemptions.controllerOf(subject, object, snapshot.kinds())
                .filter(owner -> role != Role.NEEDED
                        && (role != Role.NAMED || owner.kind().source() == Kind.Source.BUILT_IN));
        if (exemption.isPresent()) {
            return new Action(Fate.of(subject, Result.SKIPPED, exemption.get()), List.of());
        } else if (controller.isPresent()) {
            leftTo.put(subject, controller.get());
            return new Action(Fate.of(subject, Result.SKIPPED, "it is left to " + controller.get()), List.of());
        }
        Optional<JsonNode> live = api.resource(subject.kind(), versionsOf(stored))
                .or(() -> api.resource(subject.kind()))
                .flatMap(resource -> api.find(resource, subject.key()));
        return live.isPresent() ? existing(subject, stored, live.get(), role) : missing(subject, stored);
    }

    static List<String> versionsOf(StoredObject stored) {
        return List.of(stored.apiVersion(), stored.storedVersion());
    }

    private Action missing(Subject subject, StoredObject stored) {
        requireWhole(stored);
        ObjectNode object = stored.tree();
        if (api.resource(subject.kind(), versionsOf(stored)).isEmpty()
                && (subject.kind().source() != Kind.Source.DEFINITION
                        || api.resource(subject.kind()).isPresent())) {
            throw notServed(stored);
        }
        var notes = new ArrayList<>(remarksOn(subject.kind(), object));
        if (subject.kind().is("PersistentVolumeClaim")) {
            notes.addAll(new Volumes(api).notesOn(subject, object));
        }
        stored.omission().ifPresent(fields -> notes.add("it is made without " + fields));
        needs.mounted(subject, object).forEach(this::consider);
        return new Action(
                new Fate(subject, Result.CREATED, notes),
                Stream.concat(needs.surroundings(subject).stream(), needs.vital(subject, object).stream())
                        .toList());
    }

    static Failure notServed(StoredObject stored) {
        return Failure.of("the API server does not serve it as " + stored.apiVersion());
    }

    private static List<String> remarksOn(Kind kind, JsonNode object) {
        var remarks = new ArrayList<String>();
        if (object.path("metadata").has("deletionTimestamp")) {
            remarks.add("it was being deleted when the snapshot was taken"
                    + (kind.is("Namespace") ? ", so an earlier one may hold more of it" : ""));
        }
        if (kind.is("PersistentVolume") && Volumes.isDeletedWhenFree(object)) {
            remarks.add("its policy is Delete, so its storage has probably gone with it");
        } else if (kind.is("Secret") && FreshCopy.isToken(object)) {
            remarks.add("it gets a new token, and the old one stays invalid");
        } else if (kind.is("Job")) {
            remarks.add("it runs again from the start");
        }
        return remarks;
    }

    private Action existing(Subject subject, StoredObject stored, JsonNode live, Role role) {
        requireStaying(live);
        Kind kind = subject.kind();
        List<String> differences = FreshCopy.differences(kind, stored.tree(), live);
        List<Subject> surroundings = needs.surroundings(subject);
        if (kind.is("PersistentVolumeClaim") && Volumes.of(live).equals(Volumes.of(stored.tree()))) {
            needs.vital(subject, stored.tree()).forEach(this::consider);
        }
        if (differences.isEmpty()) {
            return new Action(Fate.of(subject, Result.EXISTS), surroundings);
        }
        Fate differing = Fate.of(subject, Result.EXISTS, "it differs in " + Text.some(differences));
        if (!options.overwrite() || (role != Role.NAMED && role != Role.SELECTED)) {
            return new Action(differing, surroundings);
        } else if (kind.is("PersistentVolume", "PersistentVolumeClaim")) {
            return new Action(differing.noting(List.of("volumes and claims are never overwritten")), surroundings);
        } else if (kind.is("StatefulSet") && Volumes.wouldLoseClaims(stored.tree(), live)) {
            throw Failure.of(
                    "it would be scaled down, and its policy would then delete claims", "scale it yourself first");
        }
        requireWhole(stored);
        return new Action(
                Fate.of(subject, Result.OVERWRITTEN, "it differed in " + Text.some(differences)), surroundings);
    }

    private static void requireStaying(JsonNode live) {
        if (live.path("metadata").has("deletionTimestamp")) {
            throw Failure.of("it is still being deleted", "run this again once it has gone");
        }
    }

    private void requireWhole(StoredObject stored) {
        if (stored.omission().isPresent() && !options.acceptUnknownFields()) {
            throw Failure.of("it has " + stored.omission().get(), "--accept-unknown-fields puts it back without that");
        }
    }

    /** "It is left to its controller" is only true if some owner above it is there, or is coming. */
    private void requireAMaker(Subject subject) {
        var above = new LinkedHashSet<Subject>();
        Optional<Subject> owner = Optional.ofNullable(leftTo.get(subject));
        while (owner.isPresent() && above.add(owner.get())) {
            Subject next = owner.get();
            if ((actions.containsKey(next) && !leftTo.containsKey(next))
                    || !(snapshot.find(next.key()).orElse(null) instanceof StoredObject stored)) {
                return;
            }
            owner = Exemptions.controllerOf(next, stored.tree(), snapshot.kinds());
        }
        Attempt.failureOf(() -> {
                    if (Stream.concat(above.reversed().stream(), Stream.of(subject))
                            .allMatch(each -> api.find(each.kind(), each.key()).isEmpty())) {
                        throw Failure.of(
                                "its controller is gone too", "recover " + above.getLast() + ", which makes it again");
                    }
                })
                .ifPresent(e ->
                        actions.put(subject, new Action(Fate.of(subject, Result.FAILED, e.sentence()), List.of())));
    }
}
