package io.etcdsnapshot.recover;

import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.reverseOrder;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.SecretValues;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.Action.Work;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.Rank;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Carries a plan out, rank by rank, or has the API server rehearse it. It goes on past a refusal. */
final class Execution {
    private static final String UNTRIED =
            "The API server could not try what needs objects that are not there yet, so a quota or a webhook may still refuse that.";

    private static final String STILL_REFUSED =
            "A quota or a webhook refuses some of this now. That is tried again, since the revert may lift the refusal.";

    private final Scene scene;
    private final Reporter reporter;
    private final SequencedMap<Subject, Action> plan = new LinkedHashMap<>();
    private final Map<Subject, Fate> fates = new ConcurrentHashMap<>();
    private final AdmissionLag admission = new AdmissionLag();
    private final Function<Action, Fate> reviser;
    /** What has been written before its owners, and for each owner, what waits for it. */
    private final Set<Subject> ownerless = ConcurrentHashMap.newKeySet();

    private final Map<Subject, Collection<Subject>> dependents = new ConcurrentHashMap<>();
    /** Only then is a webhook that does not answer worth waiting for. */
    private final boolean startsWorkloads;

    /** Whether a revert takes webhooks back, whose refusals then need not be final. */
    private final boolean liftsWebhooks;

    /** The same for quotas, under which a deletion makes room too. */
    private final boolean liftsQuotas;

    Execution(Scene scene, List<Action> actions, Reporter reporter) {
        this(scene, actions, Action::planned, reporter);
    }

    /** @param reviser carries out, or rehearses, an action that has an intent */
    Execution(Scene scene, List<Action> actions, Function<Action, Fate> reviser, Reporter reporter) {
        this.reviser = reviser;
        this.liftsWebhooks = actions.stream().anyMatch(action -> action.revises() && action.rank() == Rank.ADMISSION);
        this.liftsQuotas = actions.stream()
                .anyMatch(action -> action.deletes() || (action.revises() && action.rank() == Rank.QUOTAS));
        this.scene = scene;
        this.reporter = reporter;
        actions.forEach(action -> plan.put(action.subject(), action));
        this.startsWorkloads = actions.stream()
                .anyMatch(action -> action.writes()
                        && !action.deletes()
                        && Rules.of(action.subject().kind()).mayServeWebhooks());
    }

    /** What has become of each object so far, in the order of the work. */
    List<Fate> fates() {
        return plan.keySet().stream().map(fates::get).filter(Objects::nonNull).toList();
    }

    void run() {
        run(List.copyOf(plan.values()));
        if (liftsQuotas
                && !scene.options().dryRun()
                && fates().stream()
                        .anyMatch(fate ->
                                fate.fault().filter(AdmissionLag::isOfAQuota).isPresent())) {
            admission.noteClearing();
            run(plan.values().stream()
                    .filter(action ->
                            action.writes() && fateOf(action.subject()).isLacking())
                    .toList());
        }
    }

    private void run(List<Action> actions) {
        var progress = new Progress(reporter, Transfer.RECOVERING, actions.size());
        takeInOrder(actions.stream().filter(Action::clearsTheWay).toList(), reverseOrder(), progress, this::take);
        if (liftsWebhooks) {
            admission.noteClearing();
        }
        List<Action> others = actions.stream().filter(not(Action::clearsTheWay)).toList();
        // The rest is finished before anything is made that could refuse the finishing.
        Map<Boolean, List<Action>> stages = others.stream()
                .filter(not(Action::deletes))
                .collect(partitioningBy(action -> action.rank().canRefuseOthers()));
        for (boolean last : List.of(false, true)) {
            List<Action> stage = stages.getOrDefault(last, List.of());
            takeInOrder(stage, naturalOrder(), progress, this::take);
            if (startsWorkloads && !scene.options().dryRun()) {
                awaitWebhooks(stage);
            }
            List<Subject> rest = List.copyOf(ownerless);
            new Progress(reporter, Transfer.RECOVERING, rest.size()).forEach(rest, this::handOver);
        }
        // An object goes once nothing uses it.
        takeInOrder(others.stream().filter(Action::deletes).toList(), reverseOrder(), progress, this::take);
    }

    /** Writes files in the place of objects. */
    void export(Export export) {
        takeInOrder(
                List.copyOf(plan.values()),
                naturalOrder(),
                new Progress(reporter, Transfer.RECOVERING, plan.size()),
                action -> action.work() == Work.NONE
                        ? action.planned()
                        : export.write(candidateOf(action.subject()), action.planned()));
    }

    private void takeInOrder(
            List<Action> actions, Comparator<Rank> order, Progress progress, Function<Action, Fate> taker) {
        for (List<Action> rank : actions.stream()
                .collect(groupingBy(Action::rank, () -> new TreeMap<>(order), Collectors.toList()))
                .values()) {
            Map<Group, Subject> lacking = firstLackingOfEachGroup();
            progress.forEach(rank, action -> {
                settle(action.subject(), () -> obstacleTo(action, lacking).orElseGet(() -> taker.apply(action)));
                // Some operators refuse a Secret that is not theirs, and do not look again.
                dependents.getOrDefault(action.subject(), List.of()).forEach(this::handOverIfOwned);
            });
        }
    }

    /** An object that has no namespace may use what lies in any, so each counts for none too. */
    private Map<Group, Subject> firstLackingOfEachGroup() {
        var lacking = new HashMap<Group, Subject>();
        plan.keySet().stream().filter(this::isLacking).forEach(subject -> {
            lacking.putIfAbsent(Group.of(subject), subject);
            lacking.putIfAbsent(new Group(subject.kind(), ""), subject);
        });
        return lacking;
    }

    private Optional<Fate> obstacleTo(Action action, Map<Group, Subject> lacking) {
        Subject subject = action.subject();
        Stream<Subject> awaited = action.work() == Work.CREATE || action.work() == Work.OVERWRITE
                ? Rules.of(subject.kind()).awaits().stream()
                        .flatMap(kind -> Stream.ofNullable(
                                lacking.get(new Group(BuiltInKinds.named(kind), subject.namespace()))))
                : Stream.empty();
        return action.holders().stream()
                .filter(this::hasFailed)
                .findFirst()
                .map(holder -> Fate.failed(subject, Failure.of("it needs " + holder + ", which has failed")))
                .or(() -> Stream.concat(action.needs().stream().filter(this::isLacking), awaited)
                        .findFirst()
                        .map(need -> Fate.held(subject, Failure.of("it waits for " + need + ", which is not back"))));
    }

    private boolean hasFailed(Subject subject) {
        return isLacking(subject) && fateOf(subject).result() == Result.FAILED;
    }

    private boolean isLacking(Subject subject) {
        return fates.containsKey(subject)
                && fateOf(subject).isLacking()
                && !requireNonNull(plan.get(subject)).isThereAnyway();
    }

    private Fate take(Action action) {
        if (!action.writes()) {
            return action.planned();
        } else if (scene.options().dryRun()) {
            return rehearse(action);
        }
        // This stands only if the run is interrupted.
        fates.put(
                action.subject(), Fate.failed(action.subject(), Failure.of("it was being written when the run ended")));
        if (action.revises()) {
            return admission.outlast(action, () -> reviser.apply(action));
        }
        Candidate candidate = candidateOf(action.subject());
        var writer = new ObjectWriter(candidate);
        ObjectWriter.Written written = admission.outlast(action, () -> write(action, writer));
        if (written.live().isEmpty()) {
            return written.fate();
        }
        List<Subject> coming = ownersToCome(candidate);
        if (coming.isEmpty()) {
            return writer.handOver(written.fate(), written.live());
        }
        ownerless.add(action.subject());
        coming.forEach(owner -> dependents
                .computeIfAbsent(owner, _ -> new ConcurrentLinkedQueue<>())
                .add(action.subject()));
        return written.fate();
    }

    private static ObjectWriter.Written write(Action action, ObjectWriter writer) {
        return switch (action.work()) {
            case CREATE -> writer.create(action.planned());
            case OVERWRITE -> writer.overwrite(action.planned());
            case PREPARE -> writer.prepare(action.planned());
            case COMPLETE -> writer.complete(action.planned());
            case NONE -> new ObjectWriter.Written(action.planned(), Optional.empty());
        };
    }

    /** The server's dry run knows nothing of what the plan would have made before. */
    private Fate rehearse(Action action) {
        Fate untried = action.planned().advising(List.of(UNTRIED));
        if (action.work() == Work.PREPARE || action.work() == Work.COMPLETE) {
            return action.planned();
        } else if (action.holders().stream().anyMatch(this::isCreated)) {
            return untried;
        }
        try {
            return action.revises()
                    ? reviser.apply(action)
                    : write(action, new ObjectWriter(candidateOf(action.subject())))
                            .fate();
        } catch (Failure e) {
            if (action.missedBy(e).anyMatch(this::isCreated)
                    || (startsWorkloads && WebhookWait.silenceIn(e.problem()).isPresent())) {
                return untried;
            }
            if ((liftsWebhooks && AdmissionLag.isOfAWebhook(e.problem()))
                    || (liftsQuotas && AdmissionLag.isOfAQuota(e.problem()))) {
                return action.planned().advising(List.of(STILL_REFUSED));
            }
            throw e;
        }
    }

    private boolean isCreated(Subject subject) {
        return plan.containsKey(subject) && requireNonNull(plan.get(subject)).work() == Work.CREATE;
    }

    /** One that has failed may yet come, once its webhook answers. */
    private List<Subject> ownersToCome(Candidate candidate) {
        return Owners.of(candidate).stream()
                .filter(owner -> isCreated(owner) && (!fates.containsKey(owner) || isLacking(owner)))
                .toList();
    }

    private void handOverIfOwned(Subject subject) {
        if (fates.containsKey(subject)
                && !isLacking(subject)
                && ownersToCome(candidateOf(subject)).isEmpty()) {
            handOver(subject);
        }
    }

    private void handOver(Subject subject) {
        if (ownerless.remove(subject)) {
            settle(subject, () -> new ObjectWriter(candidateOf(subject)).handOver(fateOf(subject), Optional.empty()));
        }
    }

    private void awaitWebhooks(List<Action> stage) {
        Duration patience = scene.options().patience();
        var wait = new WebhookWait(
                patience,
                action -> fateOf(action.subject()),
                again -> takeInOrder(
                        again, naturalOrder(), new Progress(reporter, Transfer.RECOVERING, again.size()), this::take),
                reporter);
        String advice = "A webhook has not answered within " + Text.duration(patience)
                + ". Run the same command again once its Pods are ready.";
        wait.outlast(stage)
                .forEach(action ->
                        fates.put(action.subject(), fateOf(action.subject()).advising(List.of(advice))));
    }

    private Fate fateOf(Subject subject) {
        return requireNonNull(fates.get(subject));
    }

    private Candidate candidateOf(Subject subject) {
        return new Candidate(subject, (StoredObject) scene.past().read(subject).orElseThrow(), scene);
    }

    /** A webhook's refusal may quote the object and the one that it replaces, so a Secret's values are taken out of whatever is said of it. */
    private void settle(Subject subject, Supplier<Fate> step) {
        Attempt<Fate> attempt = Attempt.of(step);
        Fate fate = attempt.failure().map(cause -> Fate.failed(subject, cause)).orElseGet(attempt::orThrow);
        if (subject.holdsSecrets() && fate.fault().isPresent()) {
            Optional<JsonNode> live =
                    Attempt.of(() -> scene.live(subject)).value().orElseGet(Optional::empty);
            for (JsonNode secret : Stream.concat(scene.past().objectOf(subject).stream(), live.stream())
                    .toList()) {
                fate = fate.reworded(text -> SecretValues.scrub(text, secret));
            }
        }
        fates.put(subject, fate);
    }
}
