package io.etcdsnapshot.inspect.recover;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;

/** Joins claims and volumes again, in such a way that no volume is released, and none is taken from another claim. */
record Volumes(ObjectApi api) {
    /** The volume that a claim is bound to. */
    static Optional<Subject> of(JsonNode claim) {
        return Optional.of(claim.at("/spec/volumeName").asText())
                .filter(not(String::isEmpty))
                .map(name -> Subject.of("PersistentVolume", "", name));
    }

    /** What {@link #makeReadyFor} will have to do, or what it will fail with. */
    List<String> notesOn(Subject claim, JsonNode stored) {
        return survivorOf(claim, stored)
                .map(volume -> List.of(
                        "it takes up the volume " + volume.at("/metadata/name").asText() + ", which has survived"
                                + (isDeletedWhenFree(volume)
                                        ? ", though its policy is Delete, so its storage may be gone"
                                        : "")))
                .orElse(List.of());
    }

    /** A volume that outlived its claim still has that claim's uid. Only without it can the volume be bound to a new one. */
    void makeReadyFor(Subject claim, JsonNode stored) {
        ObjectNode patch = Json.object();
        patch.putObject("spec").putObject("claimRef").putNull("uid").putNull("resourceVersion");
        ObjectApi.Answer answer = ObjectApi.despiteConflicts(() -> {
            Optional<JsonNode> live = survivorOf(claim, stored);
            // The uid is not an old one if someone else has made the claim by now.
            if (live.isEmpty() || api.find(claim.kind(), claim.key()).isPresent()) {
                return new ObjectApi.Answer.Stored(stored);
            }
            Subject volume = of(stored).orElseThrow();
            return api.patch(new ObjectApi.Resource("v1", volume.kind()), volume.key(), live.get(), patch);
        });
        if (Attempt.of(answer::orThrow) instanceof Attempt.Failed<JsonNode>(var cause)) {
            throw cause.within("its volume could not be made ready");
        }
    }

    /** The live volume, if it has to be made ready. */
    private Optional<JsonNode> survivorOf(Subject claim, JsonNode stored) {
        Optional<JsonNode> live = of(stored).flatMap(volume -> api.find(volume.kind(), volume.key()));
        if (live.isEmpty()) {
            return live;
        }
        String name = live.get().at("/metadata/name").asText();
        JsonNode holder = live.get().at("/spec/claimRef");
        if (live.get().path("metadata").has("deletionTimestamp")) {
            throw Failure.of("its volume " + name + " is being deleted");
        } else if (holder.isObject() && !claimIn(holder).equals(claim)) {
            ObjectKey other = claimIn(holder).key();
            throw Failure.of(
                    "its volume " + name + " now belongs to the claim " + other.namespace() + "/" + other.name());
        }
        return live.filter(_ -> holder.has("uid"));
    }

    /** A claim that outlived its volume takes it back only if the volume names that very claim. */
    void pointAtLiveClaim(ObjectNode volume) {
        for (ObjectNode reference : Json.objectsAt(volume, "/spec/claimRef")) {
            Subject claim = claimIn(reference);
            api.find(claim.kind(), claim.key())
                    .filter(live -> live.at("/spec/volumeName").equals(volume.at("/metadata/name"))
                            && !live.path("metadata").has("deletionTimestamp"))
                    .ifPresent(live -> reference.set("uid", live.at("/metadata/uid")));
        }
    }

    static boolean isDeletedWhenFree(JsonNode volume) {
        return volume.at("/spec/persistentVolumeReclaimPolicy").asText().equals("Delete");
    }

    /** Whether putting the stored StatefulSet in the live one's place would have claims deleted. */
    static boolean wouldLoseClaims(JsonNode stored, JsonNode live) {
        return stored.at("/spec/persistentVolumeClaimRetentionPolicy/whenScaled")
                        .asText()
                        .equals("Delete")
                && (stored.at("/spec/replicas").asLong()
                                < live.at("/spec/replicas").asLong()
                        || stored.at("/spec/ordinals/start").asLong()
                                != live.at("/spec/ordinals/start").asLong());
    }

    private static Subject claimIn(JsonNode reference) {
        return Subject.of(
                "PersistentVolumeClaim",
                reference.path("namespace").asText(),
                reference.path("name").asText());
    }
}
