package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;

/** A Job runs from the start, and its selector holds its uid. */
final class JobRule extends WorkloadRule {
    private static final List<String> UID_LABELS = List.of("controller-uid", "batch.kubernetes.io/controller-uid");

    @Override
    public Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
        return OneOffTasks.hasFinished(stored) ? Optional.of(OneOffTasks.FINISHED) : Optional.empty();
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        // Even one that is suspended, since a queue may resume it.
        return OneOffTasks.rulingOn(candidate);
    }

    @Override
    public void clean(ObjectNode job) {
        if (!job.at("/spec/manualSelector").asBoolean()) {
            Json.remove(job, "/spec", List.of("selector"));
            Json.remove(job, "/metadata/labels", UID_LABELS);
            Json.remove(job, "/spec/template/metadata/labels", UID_LABELS);
        }
    }

    @Override
    public void keep(JsonNode live, ObjectNode job) {
        FreshCopy.carryOver(live, job, "/spec", "selector");
        FreshCopy.carryOver(live, job, "/spec/template/metadata", "labels");
    }
}
