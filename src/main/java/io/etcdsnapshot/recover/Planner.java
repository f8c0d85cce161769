package io.etcdsnapshot.recover;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.Action.Work;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    private final Set<Subject> needed = new HashSet<>();
    private final Volumes volumes;

    /** The roles are those of the objects that were asked for. */
    Planner(ClusterState snapshot, ObjectApi api, Recovery.Options options, Map<Subject, Role> roles) {
        this.snapshot = snapshot;
        this.api = api;
        this.options = options;
        this.needs = new Needs(snapshot);
        this.roles = roles;
        this.volumes = new Volumes(api);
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
            action = Action.settled(Fate.failed(subject, e));
        }
        actions.put(subject, action);
        action.needs().forEach(this::require);
    }

    /** What another object needs cannot wait for a controller, even if it had been left to one. */
    private void require(Subject subject) {
        if (needed.add(subject) && leftTo.remove(subject) != null) {
            actions.remove(subject);
        }
        consider(subject);
    }

    private Action unreadable(Subject subject, Reading.Unreadable unreadable) {
        Optional<JsonNode> live = api.find(subject.kind(), subject.key());
        if (live.isEmpty() || (options.overwrite() && roles.containsKey(subject))) {
            throw unreadable.failure();
        }
        requireStaying(live.get());
        return new Action(
                Work.NONE,
                Fate.of(subject, Result.EXISTS, "it was not compared, because in the snapshot " + unreadable.why()),
                needs.surroundings(subject));
    }

    private Action decide(Subject subject, StoredObject stored, Role role) {
        ObjectNode object = stored.tree();
        Optional<String> exemption = Exemptions.of(subject, object, snapshot).filter(_ -> role != Role.NAMED);
        Optional<Subject> controller = Exemptions.controllerOf(subject, object, snapshot.kinds())
                .filter(owner -> !needed.contains(subject) && (role != Role.NAMED || isCounted(subject, owner)));
        if (exemption.isPresent()) {
            return Action.settled(Fate.of(subject, Result.SKIPPED, exemption.get()));
        } else if (controller.isPresent()) {
            leftTo.put(subject, controller.get());
            return Action.settled(Fate.of(subject, Result.SKIPPED, "it is left to " + controller.get()));
        }
        Attempt<Optional<JsonNode>> live = Attempt.of(() -> api.resource(subject.kind(), versionsOf(stored))
                .or(() -> api.resource(subject.kind()))
                .flatMap(resource -> api.find(resource, subject.key())));
        if (live.failure().isPresent()
                && role == Role.NEEDED
                && subject.kind().is("Namespace", "CustomResourceDefinition")) {
            // Whoever administers one namespace may not see these, and can do without.
            return Action.settled(
                    Fate.of(subject, Result.SKIPPED, live.failure().get().problem()));
        }
        return live.orThrow()
                .map(found -> existing(subject, stored, found, role))
                .orElseGet(() -> missing(subject, stored));
    }

    /** A built-in controller answers one of these too many by deleting one, so not even a name overrules it. */
    private static boolean isCounted(Subject subject, Subject controller) {
        return subject.kind().is("Pod", "ReplicaSet") && controller.kind().isBuiltIn();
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
            volumes.noteOn(subject, object).ifPresent(notes::add);
        } else if (subject.kind().is("StatefulSet")) {
            volumes.requireNoClaimLostTo(subject, object);
        }
        stored.omission().ifPresent(fields -> notes.add("it is made without " + fields));
        return writing(Work.CREATE, Fate.of(subject, Result.CREATED).noting(notes), object);
    }

    private Action writing(Work work, Fate planned, JsonNode object) {
        Subject subject = planned.subject();
        needs.mounted(subject, object).forEach(this::require);
        return new Action(
                work,
                planned,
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
        List<String> differences = differences(subject, stored, live);
        Fate untouched = Fate.of(subject, Result.EXISTS)
                .noting(differences.isEmpty() ? List.of() : List.of("it differs in " + Text.some(differences)));
        boolean overwrite =
                !differences.isEmpty() && options.overwrite() && (role == Role.NAMED || role == Role.SELECTED);
        if (overwrite && kind.is("PersistentVolume", "PersistentVolumeClaim")) {
            untouched = untouched.noting(List.of("volumes and claims are never overwritten"));
        } else if (overwrite) {
            requireWhole(stored);
            if (kind.is("StatefulSet")) {
                volumes.requireNoClaimLostTo(subject, stored.tree());
            }
            Fate planned = Fate.of(subject, Result.OVERWRITTEN, "it differed in " + Text.some(differences))
                    .noting(
                            kind.is("CustomResourceDefinition")
                                    ? List.of("fields that its old schema lacks are no longer served")
                                    : List.of());
            return writing(Work.OVERWRITE, planned, stored.tree());
        }
        return kind.is("PersistentVolumeClaim")
                ? existingClaim(untouched, stored.tree(), live)
                : new Action(Work.NONE, untouched, needs.surroundings(subject));
    }

    private List<String> differences(Subject subject, StoredObject stored, JsonNode live) {
        var paths = new ArrayList<>(FreshCopy.differences(subject.kind(), stored.tree(), live));
        if (!Owners.lostBy(subject, stored.tree(), live).isEmpty()) {
            paths.add("metadata.ownerReferences");
        }
        if (!subject.kind().isBuiltIn()
                && !stored.tree().path("status").equals(live.path("status"))
                && !api.keepsStatusApart(
                        new ObjectApi.Resource(live.path("apiVersion").asText(), subject.kind()))) {
            paths.add("status");
        }
        return paths;
    }

    /** That a claim is there does not mean that it has its data. */
    private Action existingClaim(Fate fate, JsonNode stored, JsonNode live) {
        Subject claim = fate.subject();
        if (!Volumes.of(live).equals(Volumes.of(stored))) {
            return new Action(
                    Work.NONE,
                    volumes.strandedVolumeOf(claim, stored).map(fate::despite).orElse(fate),
                    needs.surroundings(claim));
        } else if (live.at("/status/phase").asText().equals("Bound")) {
            return new Action(Work.NONE, fate, needs.surroundings(claim));
        }
        Optional<String> note = volumes.noteOn(claim, stored);
        return writing(
                note.isPresent() ? Work.REBIND : Work.NONE,
                fate.noting(note.stream().toList()),
                stored);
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
                .ifPresent(e -> actions.put(subject, Action.settled(Fate.failed(subject, e))));
    }
}
