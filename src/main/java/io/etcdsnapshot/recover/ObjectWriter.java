package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.ObjectApi.Answer;
import io.etcdsnapshot.kube.ObjectApi.Resource;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.Rule;
import io.etcdsnapshot.recover.rule.Ruling;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Makes or replaces one object. Whatever keeps it from that is a {@link Failure}, worded as a clause. */
final class ObjectWriter {
    /** @param live the object as we have left it, unless it has turned out to be somebody else's */
    record Written(Fate fate, Optional<JsonNode> live) {}

    private final Candidate candidate;
    private final Subject subject;
    private final Rule rule;
    private final Resource resource;
    private final ObjectApi api;
    private final boolean dryRun;

    ObjectWriter(Candidate candidate) {
        this.candidate = candidate;
        this.subject = candidate.subject();
        this.rule = candidate.rule();
        this.resource = candidate.resource().orElseThrow(candidate::notServed);
        this.dryRun = candidate.scene().options().dryRun();
        this.api = candidate.scene().writer();
    }

    Written create(Fate planned) {
        ObjectNode object = freshCopy();
        rule.adapt(candidate, object);
        List<JsonNode> owners = Owners.today(candidate).references();
        if (!owners.isEmpty()) {
            object.withObjectProperty("metadata").putArray("ownerReferences").addAll(owners);
        }
        String manager = FieldManagers.toCreate(candidate);
        if (!dryRun) {
            rule.preparation(candidate).ifPresent(preparation -> {
                var _ = send(object, form -> api.rehearsing().create(resource, subject.key(), form, manager))
                        .orThrow();
                preparation.run();
            });
        }
        Answer answer = send(object, form -> api.create(resource, subject.key(), form, manager));
        JsonNode live = answer instanceof Answer.Conflict
                ? api.find(resource, subject.key()).orElseGet(answer::orThrow)
                : answer.orThrow();
        if (!dryRun) {
            rule.awaitReady(candidate);
        }
        // If the answer to a create is lost, the client sends it again and is told that the name is taken.
        boolean ours = answer instanceof Answer.Stored
                || FieldManagers.includeUs(live)
                || (FieldManagers.include(live, manager) && FreshCopy.isPartOf(subject.kind(), object, live));
        if (ours) {
            return withStatus(planned.noting(alterations(object, live)), live);
        } else if (rule.isPlaceholder(subject, live)) {
            return overwrite(planned);
        }
        Fate overtaken = Fate.of(subject, Result.EXISTS, "something else made it meanwhile")
                .noting(alterations(object, live));
        return new Written(
                rule.onFinding(candidate, live).orElse(null) instanceof Ruling.Hold(var why)
                        ? overtaken.as(Result.HELD).despite(why)
                        : overtaken,
                Optional.empty());
    }

    /** The live object keeps its identity, its owners and its finalizers. */
    Written overwrite(Fate planned) {
        JsonNode before = current();
        JsonNode made = amend(before, live -> {
            ObjectNode object = freshCopy();
            FreshCopy.carryOver(live, object, "/metadata", "uid", "resourceVersion", "ownerReferences", "finalizers");
            rule.keep(live, object);
            return Optional.of(send(object, form -> api.replace(resource, subject.key(), form)));
        });
        if (!dryRun) {
            rule.awaitReady(candidate);
        }
        // What is left of a difference may be the server's own doing, and then it has written nothing.
        boolean same = !dryRun
                && before.at("/metadata/resourceVersion").equals(made.at("/metadata/resourceVersion"))
                && candidate.wantedStatus().isEmpty()
                && !Owners.areLackedBy(made, candidate);
        return withStatus(
                (same ? Fate.of(subject, Result.EXISTS) : planned).noting(alterations(candidate.object(), made)), made);
    }

    Written prepare(Fate planned) {
        rule.preparation(candidate).ifPresent(Runnable::run);
        return complete(planned);
    }

    Written complete(Fate planned) {
        JsonNode live = current();
        return live.path("status").isEmpty() ? withStatus(planned, live) : new Written(planned, Optional.of(live));
    }

    /** Its operator is watching, so this follows at once. */
    private Written withStatus(Fate fate, JsonNode live) {
        Optional<JsonNode> status = candidate.wantedStatus();
        if (status.isEmpty() || dryRun) {
            return new Written(fate, Optional.of(live));
        }
        try {
            JsonNode latest = amend(live, seen -> {
                ObjectNode object = seen.<ObjectNode>deepCopy().set("status", status.get());
                return Optional.of(api.replaceStatus(resource, subject.key(), object));
            });
            return new Written(fate, Optional.of(latest));
        } catch (Failure e) {
            return new Written(fate.despite(e.within("it lacks its status")), Optional.of(live));
        }
    }

    /** Gives an object that we have written its owners, and then its field managers. */
    Fate handOver(Fate fate, Optional<JsonNode> seen) {
        try {
            Owners owners = Owners.today(candidate);
            JsonNode tied = patch(seen.orElseGet(this::current), owners::patchFor);
            var _ = patch(tied, live -> FieldManagers.patchFor(live, candidate.object()));
            return fate.noting(owners.lacking().stream()
                    .map(owner -> "it no longer has " + owner + " as an owner")
                    .toList());
        } catch (Failure e) {
            return fate.despite(
                    Failure.of("it lacks its owners or its field managers: " + e.problem(), "run this again"));
        }
    }

    private JsonNode patch(JsonNode seen, Function<JsonNode, Optional<ObjectNode>> patch) {
        return amend(seen, live -> patch.apply(live).map(change -> api.patch(resource, subject.key(), live, change)));
    }

    private JsonNode amend(JsonNode seen, Function<JsonNode, Optional<Answer>> change) {
        return ObjectApi.amend(seen, this::current, change).orThrow();
    }

    private JsonNode current() {
        return api.find(resource, subject.key())
                .orElseThrow(() -> Failure.of("it was deleted meanwhile", "run this again"));
    }

    private ObjectNode freshCopy() {
        ObjectNode object = FreshCopy.of(subject.kind(), candidate.object()).put("apiVersion", resource.apiVersion());
        return candidate.keepsStatusApart() ? object.without("status") : object;
    }

    private Answer send(ObjectNode object, Function<JsonNode, Answer> request) {
        Answer first = request.apply(object);
        if (!(first instanceof Answer.Refused refusal)) {
            return first;
        }
        return EmptyFields.without(refusal, object)
                .map(rest -> send(rest, request))
                .or(() -> rule.fallbacks(candidate, object, refusal)
                        .map(request)
                        .filter(Predicate.not(Answer.Refused.class::isInstance))
                        .findFirst())
                .orElse(first);
    }

    private List<String> alterations(ObjectNode wanted, JsonNode made) {
        List<String> paths = candidate.as(wanted).differencesFrom(made);
        return paths.isEmpty() ? List.of() : List.of("it differs from the snapshot in " + Text.some(paths));
    }
}
