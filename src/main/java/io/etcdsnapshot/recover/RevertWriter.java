package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.ObjectApi.Answer;
import io.etcdsnapshot.kube.ObjectApi.Resource;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.merge.Merge;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.DeletionRisks;
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.Ruling;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Amends or deletes one object, if that is still as the plan has seen it. */
final class RevertWriter {
    private final Candidate candidate;
    private final Subject subject;
    private final Resource resource;
    private final ObjectApi api;
    private final boolean dryRun;

    /** @param candidate the object as a snapshot has it */
    RevertWriter(Candidate candidate) {
        this.candidate = candidate;
        this.subject = candidate.subject();
        this.resource = candidate.resource().orElseThrow(candidate::notServed);
        this.dryRun = candidate.scene().options().dryRun();
        this.api = dryRun
                ? candidate.scene().api().rehearsing()
                : candidate.scene().api();
    }

    /** A write or a hold. What a recovery would skip in silence is a change that the operator expects to be reverted. */
    static Ruling rulingOn(Candidate wanted, JsonNode live) {
        Ruling ruling = wanted.rule().onOverwriting(wanted, live);
        return ruling instanceof Ruling.Skip(var why)
                ? Ruling.hold(why, "change it yourself, if that is what you want")
                : ruling;
    }

    Fate amend(Fate planned, Intent.Amend intent) {
        // The answer may have taken a while, in which the objects around it can have changed.
        if (rulingOn(candidate.as(intent.wanted()), intent.live()) instanceof Ruling.Hold(var why)) {
            return Fate.held(subject, why);
        }
        Optional<JsonNode> written = unlessOvertaken(intent.live(), live -> {
            ObjectNode object = intent.wanted().deepCopy();
            FreshCopy.carryOver(live, object, "", "status");
            FreshCopy.carryOver(
                    live, object, "/metadata", "resourceVersion", "managedFields", "generation", "finalizers");
            return api.replace(resource, subject.key(), object);
        });
        if (written.isEmpty()) {
            return overtaken();
        }
        Fate fate = dryRun ? planned : handBack(planned, written.get());
        Merge undone = Merge.of(candidate.shape(), intent.wanted(), intent.live(), written.get(), _ -> true);
        return undone.changesNothing()
                ? fate
                : fate.despite(Failure.of(
                        "the API server has given " + FieldChange.listed(undone.fields()) + " another value",
                        "look for a webhook or a default that sets it"));
    }

    private Fate handBack(Fate fate, JsonNode written) {
        Function<JsonNode, Answer> patch = live -> FieldManagers.patchForFields(live, candidate.object())
                .map(change -> api.patch(resource, subject.key(), live, change))
                .orElse(new Answer.Stored(live));
        try {
            Answer first = patch.apply(written);
            var _ = (first instanceof Answer.Conflict
                            ? ObjectApi.despiteConflicts(
                                    () -> patch.apply(current().orElse(written)))
                            : first)
                    .orThrow();
            return fate;
        } catch (Failure e) {
            return fate.despite(Failure.of(
                    "its fields are not back with their managers: " + e.problem(),
                    "a server-side apply has to force conflicts once"));
        }
    }

    Fate delete(Fate planned, Intent.Delete intent, DeletionRisks risks) {
        if (risks.rulingOn(candidate.as(intent.live())) instanceof Ruling.Hold(var why)) {
            return Fate.held(subject, why);
        } else if (current().isEmpty()) {
            return planned.noting(List.of("it had gone already"));
        }
        return unlessOvertaken(intent.live(), live -> api.delete(resource, subject.key(), live))
                .map(answer -> answer.at("/metadata/finalizers")
                        .valueStream()
                        .map(JsonNode::asText)
                        .toList())
                .map(finalizers -> finalizers.isEmpty()
                        ? planned
                        : planned.noting(List.of("it stays until " + Text.some(finalizers) + " is done")))
                .orElseGet(this::overtaken);
    }

    /** Empty if somebody has changed the object since. A controller's report of its status is no such change. */
    private Optional<JsonNode> unlessOvertaken(JsonNode seen, Function<JsonNode, Answer> write) {
        Answer answer = write.apply(seen);
        if (answer instanceof Answer.Conflict conflict) {
            answer = ObjectApi.despiteConflicts(() -> current()
                    .filter(live -> settingsOf(live).equals(settingsOf(seen)))
                    .map(write)
                    .orElse(conflict));
        }
        return answer instanceof Answer.Conflict ? Optional.empty() : Optional.of(answer.orThrow());
    }

    private static JsonNode settingsOf(JsonNode object) {
        ObjectNode settings = object.<ObjectNode>deepCopy().without("status");
        Json.remove(settings, "/metadata", List.of("resourceVersion", "managedFields", "generation", "finalizers"));
        return settings;
    }

    private Optional<JsonNode> current() {
        return api.find(resource, subject.key());
    }

    private Fate overtaken() {
        return Fate.of(subject, Result.CONFLICT)
                .despite(Failure.of("it has changed since the plan was made", "run this again"));
    }
}
