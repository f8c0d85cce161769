package io.etcdsnapshot.recover;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.kube.ObjectApi.Resource;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.Action.Work;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.Scope.Role;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.OneOffTasks;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Finds the objects that are wanted or needed, and has a {@link Decision} made for each. It reads the cluster, and changes nothing. */
final class Planner {
    /** Says what is to be done with an object, or nothing if that is to be recovered as usual. */
    @FunctionalInterface
    interface FirstWord {
        /** An object is needed if another of the plan has use for it. */
        Optional<Action> on(Subject subject, boolean isNeeded);
    }

    static final String MOMENTARY = "the cluster keeps these itself";

    /** For so many objects of a kind in one namespace, a listing is the quicker way to learn which are missing. */
    private static final int WORTH_A_LISTING = 20;

    private final Scene scene;
    private final Past past;
    private final Scope scope;
    private final FirstWord firstWord;
    private final Map<Group, Long> groupSizes;
    private final Map<Subject, Action> actions = new HashMap<>();
    private final Map<Subject, Subject> leftTo = new ConcurrentHashMap<>();
    private final Set<Subject> needed = new HashSet<>();

    Planner(Scene scene, Scope scope, FirstWord firstWord) {
        this.firstWord = firstWord;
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
                    .filter(past::has)
                    .filter(each -> !actions.containsKey(each)
                            || Set.of(Result.SKIPPED, Result.LEFT)
                                    .contains(actions.get(each).planned().result()))
                    .toList();
            wave.forEach(leftTo::remove);
        }
        List<Subject> left = List.copyOf(leftTo.keySet());
        new Progress(reporter, Transfer.COMPARING, left.size())
                .map(left, this::fateIfOrphaned)
                .forEach(orphan -> orphan.ifPresent(fate -> actions.put(fate.subject(), Action.settled(fate))));
        return actions.values().stream()
                .sorted(comparing(Action::rank)
                        .thenComparing(action -> action.subject().key().path()))
                .toList();
    }

    private Action consider(Subject subject) {
        if (scope.exclusions().has(subject)) {
            return Action.skipped(subject, Exclusions.NOTE);
        }
        try {
            return firstWord.on(subject, needed.contains(subject)).orElseGet(() -> recovering(subject));
        } catch (Failure e) {
            return Action.settled(Fate.failed(subject, e));
        }
    }

    private Action recovering(Subject subject) {
        if (Rules.of(subject.kind()).isOfTheMoment() && !scene.isNamed(subject)) {
            return Action.skipped(subject, MOMENTARY);
        }
        return switch (past.read(subject).orElseThrow()) {
            case StoredObject stored -> decide(new Candidate(subject, stored, scene));
            case Reading.Unreadable unreadable -> unreadable(subject, unreadable);
        };
    }

    private Action unreadable(Subject subject, Reading.Unreadable unreadable) {
        Optional<JsonNode> live = scene.live(subject);
        if (live.isEmpty() || (scene.options().overwrite() && scope.isChosen(subject))) {
            throw unreadable.failure();
        }
        Decision.requireStaying(live.get());
        return Action.inPlace(
                Work.NONE,
                Fate.of(subject, Result.EXISTS, "it was not compared, because in the snapshot " + unreadable.why()));
    }

    private Action decide(Candidate candidate) {
        Subject subject = candidate.subject();
        if (!needed.contains(subject)) {
            Optional<String> reason = candidate.rule().reasonToSkip(subject, candidate.object(), past);
            Optional<Subject> controller = past.controllerOf(subject, candidate.object());
            if (reason.isPresent() && !scene.isNamed(subject)) {
                return Action.skipped(subject, reason.get());
            } else if (controller.isPresent() && candidate.isLeftTo(controller.get())) {
                leftTo.put(subject, controller.get());
                return Action.skipped(subject, "it is left to " + controller.get());
            }
        }
        Attempt<Optional<JsonNode>> live = Attempt.of(() -> find(candidate));
        if (live.failure().isPresent()
                && scope.roleOf(subject) == Role.NEEDED
                && candidate.rule().rank().mayBeHidden()) {
            return Action.skipped(subject, live.failure().get().problem());
        }
        var decision = new Decision(candidate, scope);
        return live.orThrow().map(decision::ifPresent).orElseGet(decision::ifMissing);
    }

    private Optional<JsonNode> find(Candidate candidate) {
        Subject subject = candidate.subject();
        return candidate
                .resource()
                .or(() -> scene.cluster().resource(subject.kind()))
                .filter(resource -> mayBeThere(subject, resource))
                .flatMap(resource -> scene.cluster().find(resource, subject.key()));
    }

    private boolean mayBeThere(Subject subject, Resource resource) {
        return groupSizes.getOrDefault(Group.of(subject), 0L) < WORTH_A_LISTING
                || Attempt.of(() ->
                                scene.liveNames(resource, subject.namespace()).contains(subject.name()))
                        .value()
                        .orElse(true);
    }

    private Optional<Fate> fateIfOrphaned(Subject subject) {
        try {
            requireAMaker(subject);
            Subject controller = requireNonNull(leftTo.get(subject));
            return outlastsItsTask(subject, controller)
                    ? Optional.of(Fate.held(
                            subject,
                            Failure.of(
                                    "it was made by " + controller + ", which is not run again",
                                    "to have it without that, ask for it by its name")))
                    : Optional.empty();
        } catch (Failure e) {
            return Optional.of(Fate.failed(subject, e));
        }
    }

    /** Such as the database that a restore has made. */
    private boolean outlastsItsTask(Subject subject, Subject controller) {
        return OneOffTasks.isTask(controller.kind())
                && !OneOffTasks.isTask(subject.kind())
                && !subject.kind().is("Pod")
                && actions.containsKey(controller)
                && actions.get(controller).planned().result() == Result.SKIPPED
                && scene.live(subject).isEmpty();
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
