package io.etcdsnapshot.recover;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.kube.ObjectApi.Resource;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.Action.Work;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.Scope.Role;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.Deployers;
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Rank;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Ruling;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Decides what is to become of each object, by the rule of its kind. It reads the cluster, and changes nothing. */
final class Planner {
    /** For so many objects of a kind in one namespace, a listing is the quicker way to learn which are missing. */
    private static final int WORTH_A_LISTING = 20;

    private record Group(Kind kind, String namespace) {
        static Group of(Subject subject) {
            return new Group(subject.kind(), subject.namespace());
        }
    }

    private final Scene scene;
    private final Past past;
    private final Scope scope;
    private final Map<Group, Long> groupSizes;
    private final Map<Subject, Action> actions = new HashMap<>();
    private final Map<Subject, Subject> leftTo = new ConcurrentHashMap<>();
    private final Set<Subject> needed = new HashSet<>();

    Planner(Scene scene, Scope scope) {
        this.scene = scene;
        this.past = scene.past();
        this.scope = scope;
        this.groupSizes = scope.roles().keySet().stream().collect(groupingBy(Group::of, counting()));
    }

    /** In the order of the work. */
    List<Action> plan(Reporter reporter) {
        for (List<Subject> wave = List.copyOf(scope.roles().keySet()); !wave.isEmpty(); ) {
            List<Action> decided = new Progress(reporter, Transfer.COMPARING, wave.size()).map(wave, this::consider);
            decided.forEach(action -> actions.put(action.subject(), action));
            // What another object needs cannot wait for a controller, even if it had been left to one.
            wave = decided.stream()
                    .flatMap(Action::companions)
                    .filter(needed::add)
                    .filter(each -> !actions.containsKey(each)
                            || actions.get(each).planned().result() == Result.SKIPPED)
                    .toList();
            wave.forEach(leftTo::remove);
        }
        List<Subject> left = List.copyOf(leftTo.keySet());
        new Progress(reporter, Transfer.COMPARING, left.size())
                .map(
                        left,
                        subject ->
                                Attempt.failureOf(() -> requireAMaker(subject)).map(e -> Fate.failed(subject, e)))
                .forEach(orphan -> orphan.ifPresent(fate -> actions.put(fate.subject(), Action.settled(fate))));
        return actions.values().stream()
                .sorted(comparing(Action::rank)
                        .thenComparing(action -> action.subject().key().path()))
                .toList();
    }

    private Action consider(Subject subject) {
        if (Rules.of(subject.kind()).isOfTheMoment() && !scene.isNamed(subject)) {
            return skipped(subject, "the cluster keeps these itself");
        }
        try {
            return switch (past.read(subject).orElseThrow()) {
                case StoredObject stored -> decide(new Candidate(subject, stored, scene));
                case Reading.Unreadable unreadable -> unreadable(subject, unreadable);
            };
        } catch (Failure e) {
            return Action.settled(Fate.failed(subject, e));
        }
    }

    private static Action skipped(Subject subject, String why) {
        return Action.settled(Fate.of(subject, Result.SKIPPED, why));
    }

    private Action unreadable(Subject subject, Reading.Unreadable unreadable) {
        Optional<JsonNode> live = scene.live(subject);
        if (live.isEmpty() || mayOverwrite(subject)) {
            throw unreadable.failure();
        }
        requireStaying(live.get());
        return Action.settled(
                Fate.of(subject, Result.EXISTS, "it was not compared, because in the snapshot " + unreadable.why()),
                inSnapshot(subject.holders()));
    }

    private Action decide(Candidate candidate) {
        Subject subject = candidate.subject();
        if (!needed.contains(subject)) {
            Optional<String> reason = candidate.rule().reasonToSkip(subject, candidate.object(), past);
            Optional<Subject> controller = past.controllerOf(subject, candidate.object());
            if (reason.isPresent() && !scene.isNamed(subject)) {
                return skipped(subject, reason.get());
            } else if (controller.isPresent() && isLeftTo(controller.get(), candidate)) {
                leftTo.put(subject, controller.get());
                return skipped(subject, "it is left to " + controller.get());
            }
        }
        Attempt<Optional<JsonNode>> live = Attempt.of(() -> find(candidate));
        if (live.failure().isPresent()
                && scope.roleOf(subject) == Role.NEEDED
                && candidate.rule().rank().compareTo(Rank.NAMESPACES_AND_CLASSES) <= 0) {
            // Whoever administers one namespace may not see these, and can do without.
            return skipped(subject, live.failure().get().problem());
        }
        return live.orThrow().map(found -> existing(candidate, found)).orElseGet(() -> missing(candidate));
    }

    private boolean isLeftTo(Subject controller, Candidate candidate) {
        boolean named = scene.isNamed(candidate.subject());
        return switch (candidate.rule().whenControlled()) {
            case LEAVE_UNLESS_NAMED -> !named;
            case LEAVE_TO_BUILT_IN -> !named || controller.kind().isBuiltIn();
            case RECOVER -> false;
        };
    }

    private Optional<JsonNode> find(Candidate candidate) {
        Subject subject = candidate.subject();
        return candidate
                .resource()
                .or(() -> scene.api().resource(subject.kind()))
                .filter(resource -> mayBeThere(subject, resource))
                .flatMap(resource -> scene.api().find(resource, subject.key()));
    }

    private boolean mayBeThere(Subject subject, Resource resource) {
        return groupSizes.getOrDefault(Group.of(subject), 0L) < WORTH_A_LISTING
                || Attempt.of(() ->
                                scene.liveNames(resource, subject.namespace()).contains(subject.name()))
                        .value()
                        .orElse(true);
    }

    private Action missing(Candidate candidate) {
        Subject subject = candidate.subject();
        Kind kind = subject.kind();
        return switch (candidate.rule().onCreating(candidate)) {
            case Ruling.Skip(var why) ->
                Action.settled(Fate.of(subject, Result.SKIPPED, why).advising(Deployers.adviceOnLeaving(candidate)));
            case Ruling.Hold(var why) -> Action.settled(Fate.held(subject, why));
            case Ruling.Write(var notes) -> {
                boolean definitionIsComing = kind.source() == Kind.Source.DEFINITION
                        && scene.api().resource(kind).isEmpty();
                if (candidate.resource().isEmpty() && !definitionIsComing) {
                    throw candidate.notServed();
                }
                yield writing(
                        Work.CREATE,
                        candidate,
                        Fate.of(subject, Result.CREATED)
                                .noting(dying(candidate))
                                .noting(notes));
            }
        };
    }

    private static List<String> dying(Candidate candidate) {
        return candidate.stored().metadata().has("deletionTimestamp")
                ? List.of("it was being deleted when the snapshot was taken"
                        + (candidate.subject().kind().is("Namespace") ? ", so an earlier one may hold more of it" : ""))
                : List.of();
    }

    private Action existing(Candidate candidate, JsonNode live) {
        requireStaying(live);
        Subject subject = candidate.subject();
        List<String> differences = differences(candidate, live);
        Fate untouched = Fate.of(subject, Result.EXISTS)
                .noting(differences.isEmpty() ? List.of() : List.of("it differs in " + Text.some(differences)));
        if (differences.isEmpty() || !mayOverwrite(subject)) {
            return kept(candidate, live, untouched, differences);
        }
        return switch (candidate.rule().onOverwriting(candidate, live)) {
            case Ruling.Skip(var why) -> kept(candidate, live, untouched.noting(List.of(why)), differences);
            case Ruling.Hold(var why) ->
                Action.settled(untouched.as(Result.HELD).despite(why));
            case Ruling.Write(var notes) ->
                writing(
                        Work.OVERWRITE,
                        candidate,
                        Fate.of(subject, Result.OVERWRITTEN, "it differed in " + Text.some(differences))
                                .noting(notes));
        };
    }

    private boolean mayOverwrite(Subject subject) {
        Role role = scope.roleOf(subject);
        return scene.options().overwrite() && (role == Role.NAMED || role == Role.SELECTED);
    }

    /** It is not overwritten, but may still lack something that it can be given at nobody's cost. */
    private Action kept(Candidate candidate, JsonNode live, Fate untouched, List<String> differences) {
        Subject subject = candidate.subject();
        List<Subject> holders = inSnapshot(subject.holders());
        Ruling ruling = candidate.rule().onFinding(candidate, live).orElse(null);
        if (ruling instanceof Ruling.Hold(var why)) {
            return Action.settled(untouched.despite(why), holders);
        } else if (ruling instanceof Ruling.Write(var notes)) {
            return new Action(
                    Work.COMPLETE,
                    untouched.noting(notes),
                    holders,
                    inSnapshot(candidate.rule().needs(candidate)),
                    List.of());
        }
        var rest = new ArrayList<>(differences);
        var notes = new ArrayList<String>();
        if (candidate.wantedStatus().isPresent() && live.path("status").isEmpty() && rest.remove("status")) {
            notes.add("it gets its status back");
        }
        if (FieldManagers.includeUs(live)) {
            rest.remove(Owners.PATH);
            notes.add("it gets back the owners and field managers that an earlier run had yet to give it");
        } else if (rest.contains(Owners.PATH) && Owners.of(candidate).stream().anyMatch(this::isComing)) {
            rest.remove(Owners.PATH);
            notes.add("it gets its owner back");
        }
        if (rest.isEmpty() && !notes.isEmpty()) {
            return new Action(
                    Work.COMPLETE, Fate.of(subject, Result.EXISTS).noting(notes), holders, List.of(), List.of());
        }
        return Action.settled(
                differences.isEmpty() ? untouched : untouched.advising(Deployers.adviceOnLeaving(candidate)), holders);
    }

    private boolean isComing(Subject owner) {
        return scope.roleOf(owner) != Role.NEEDED && scene.live(owner).isEmpty();
    }

    private List<String> differences(Candidate candidate, JsonNode live) {
        Kind kind = candidate.subject().kind();
        var paths = new ArrayList<>(FreshCopy.differences(kind, candidate.object(), live));
        if (Owners.areLackedBy(live, candidate)) {
            paths.add(Owners.PATH);
        }
        boolean statusCounts = !kind.isBuiltIn()
                && (!candidate.keepsStatusApart() || candidate.wantedStatus().isPresent());
        if (statusCounts && !FreshCopy.statusOf(candidate.object()).equals(FreshCopy.statusOf(live))) {
            paths.add("status");
        }
        return paths;
    }

    private Action writing(Work work, Candidate candidate, Fate planned) {
        StoredObject stored = candidate.stored();
        // A status is not sent, and a field that holds a zero has most likely never been set.
        Optional<String> loss = stored.omission(field -> !field.isInStatus() && !field.zero());
        if (loss.isPresent() && !scene.options().acceptUnknownFields()) {
            throw Failure.of("it has " + loss.get(), "--accept-unknown-fields puts it back without that");
        }
        return new Action(
                work,
                planned.noting(
                                stored
                                        .omission(field -> !field.isInStatus())
                                        .map(fields -> "it is made without " + fields)
                                        .stream()
                                        .toList())
                        .noting(Deployers.notesOn(candidate))
                        .advising(Deployers.adviceOn(candidate)),
                inSnapshot(candidate.subject().holders()),
                inSnapshot(candidate.rule().needs(candidate)),
                inSnapshot(candidate.rule().brings(candidate)));
    }

    private List<Subject> inSnapshot(List<Subject> subjects) {
        return subjects.stream().distinct().filter(past::has).toList();
    }

    private static void requireStaying(JsonNode live) {
        if (live.path("metadata").has("deletionTimestamp")) {
            throw Failure.of("it is still being deleted", "run this again once it has gone");
        }
    }

    /** "It is left to its controller" is only true if some owner above it is there, or is coming. */
    private void requireAMaker(Subject subject) {
        var above = new LinkedHashSet<Subject>();
        Optional<Subject> owner = Optional.ofNullable(leftTo.get(subject));
        while (owner.isPresent() && above.add(owner.get())) {
            Subject next = owner.get();
            Optional<JsonNode> stored = past.objectOf(next);
            if ((actions.containsKey(next) && !leftTo.containsKey(next)) || stored.isEmpty()) {
                return;
            }
            owner = past.controllerOf(next, stored.get());
        }
        if (Stream.concat(above.reversed().stream(), Stream.of(subject))
                .allMatch(each -> scene.live(each).isEmpty())) {
            throw Failure.of("its controller is gone too", "recover " + above.getLast() + ", which makes it again");
        }
    }
}
