package io.etcdsnapshot.recover;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.ObjectApi.Answer;
import io.etcdsnapshot.kube.ObjectApi.Resource;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.merge.Merge;
import io.etcdsnapshot.recover.removal.DeletionRisks;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Ruling;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Amends and deletes the objects of one run of a revert, each only if it is still as the plan has seen it. */
final class Reviser {
    /** Beyond so many namespaces, listing the whole cluster takes fewer requests than it saves. */
    private static final int FEW_NAMESPACES = 5;

    private final Scene scene;
    private final ObjectApi api;
    private final Exclusions exclusions;
    private final DeletionRisks risks;
    private final Map<Subject, Optional<JsonNode>> outcomes = new ConcurrentHashMap<>();

    Reviser(Scene scene, Past after, Exclusions exclusions, List<Action> plan) {
        this.scene = scene;
        this.api = scene.writer();
        this.exclusions = exclusions;
        Set<Subject> faulty = plan.stream()
                .filter(action -> action.planned().fault().isPresent())
                .map(Action::subject)
                .collect(toSet());
        this.risks = new DeletionRisks(
                scene,
                after,
                subject -> exclusions.has(subject) || faulty.contains(subject),
                live -> outcomes.getOrDefault(live.subject(), Optional.of(live.object())),
                plan.stream()
                                .filter(Action::deletes)
                                .map(action -> action.subject().namespace())
                                .distinct()
                                .count()
                        > FEW_NAMESPACES);
    }

    Fate carryOut(Action action) {
        Subject subject = action.subject();
        return switch (action.intent().orElseThrow()) {
            case Intent.Stay _ -> action.planned();
            case Intent.Amend(var live, var wanted, var _) ->
                lostNeedOf(action)
                        .map(need -> Fate.held(
                                subject,
                                Failure.of("it needs " + need + ", which has been deleted since the plan was made")))
                        .orElseGet(() -> amend(Candidate.ofLive(subject, live, scene), wanted, action.planned()));
            case Intent.Delete(var live, var _, var _) ->
                delete(Candidate.ofLive(subject, live, scene), action.planned());
        };
    }

    private Optional<Subject> lostNeedOf(Action action) {
        return action.needs().stream()
                .filter(need -> !scene.options().dryRun()
                        && scene.past().has(need)
                        && !exclusions.has(need)
                        && scene.live(need).isEmpty())
                .findFirst();
    }

    private Fate amend(Candidate seen, ObjectNode wanted, Fate planned) {
        Subject subject = seen.subject();
        // The operator's answer may have taken a while, in which the objects around it can have changed.
        if (seen.rule().onOverwriting(seen.as(wanted), seen.object()) instanceof Ruling.Hold(var why)) {
            return Fate.held(subject, why);
        }
        Optional<JsonNode> written = unlessOvertaken(seen, live -> {
            // What controllers have reported since the plan was made is carried over.
            JsonNode object = live.equals(seen.object())
                    ? wanted
                    : Merge.of(seen.shape(), wanted, seen.object(), live, _ -> true)
                            .result();
            return api.replace(resourceOf(seen), subject.key(), object);
        });
        if (written.isEmpty()) {
            return overtaken(subject);
        }
        outcomes.put(subject, written);
        Fate fate = scene.options().dryRun() ? planned : handBack(seen.as(written.get()), planned);
        Merge undone = Merge.of(seen.shape(), wanted, seen.object(), written.get(), _ -> true);
        return undone.changesNothing()
                ? fate
                : fate.despite(Failure.of(
                        "the API server has given " + FieldChange.listed(undone.fields()) + " another value",
                        "look for a webhook or a default that sets it"));
    }

    private Fate handBack(Candidate written, Fate fate) {
        JsonNode stored = scene.past().objectOf(written.subject()).orElse(MissingNode.getInstance());
        try {
            var _ = ObjectApi.amend(
                            written.object(),
                            () -> current(written).orElse(written.object()),
                            live -> FieldManagers.patchForFields(live, stored)
                                    .map(patch -> api.patch(
                                            resourceOf(written),
                                            written.subject().key(),
                                            live,
                                            patch)))
                    .orThrow();
            return fate;
        } catch (Failure e) {
            return fate.despite(Failure.of(
                    "its fields are not back with their managers: " + e.problem(),
                    "a server-side apply has to force conflicts once"));
        }
    }

    private Fate delete(Candidate seen, Fate planned) {
        Subject subject = seen.subject();
        Ruling ruling = risks.rulingOn(seen);
        if (ruling instanceof Ruling.Hold(var why)) {
            return Fate.held(subject, why);
        } else if (current(seen).isEmpty()) {
            return Fate.of(subject, Result.SKIPPED, "it is gone already");
        }
        Optional<JsonNode> answer = unlessOvertaken(seen, live -> api.delete(resourceOf(seen), subject.key(), live));
        if (answer.isEmpty()) {
            return overtaken(subject);
        }
        outcomes.put(subject, Optional.empty());
        List<String> finalizers = answer.get()
                .at("/metadata/finalizers")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
        return planned.noting(ruling instanceof Ruling.Write(var notes) ? notes : List.of())
                .noting(
                        finalizers.isEmpty()
                                ? List.of()
                                : List.of("it stays until " + Text.some(finalizers) + " is done"));
    }

    /** Empty if somebody has changed the object since. A controller's bookkeeping is no such change. */
    private Optional<JsonNode> unlessOvertaken(Candidate seen, Function<JsonNode, Answer> write) {
        JsonNode settings = settingsOf(seen.object());
        Answer answer = ObjectApi.amend(
                seen.object(),
                () -> current(seen).orElse(Json.object()),
                live -> Optional.of(
                        settingsOf(live).equals(settings) ? write.apply(live) : new Answer.Conflict("it has changed")));
        boolean hasGone = answer instanceof Answer.Refused && current(seen).isEmpty();
        return (hasGone || answer instanceof Answer.Conflict) ? Optional.empty() : Optional.of(answer.orThrow());
    }

    private static JsonNode settingsOf(JsonNode object) {
        return Bookkeeping.without((ObjectNode) object)
                .put("uid", object.at("/metadata/uid").asText());
    }

    private Optional<JsonNode> current(Candidate seen) {
        return api.find(resourceOf(seen), seen.subject().key());
    }

    private static Resource resourceOf(Candidate live) {
        return new Resource(live.stored().apiVersion(), live.subject().kind());
    }

    static Fate overtaken(Subject subject) {
        return Fate.of(subject, Result.CONFLICT)
                .despite(Failure.of("it has changed since the plan was made", "run this again"));
    }
}
