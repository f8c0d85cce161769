package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Joins claims and volumes again, in such a way that no volume is released, and none is taken from another claim. */
record Volumes(ObjectApi api) {
    /** The volume that a claim is bound to. */
    static Optional<Subject> of(JsonNode claim) {
        return Optional.of(claim.at("/spec/volumeName").asText())
                .filter(not(String::isEmpty))
                .map(name -> Subject.of("PersistentVolume", "", name));
    }

    /** What {@link #makeReadyFor} will have to do, if anything. It fails as that would. */
    Optional<String> noteOn(Subject claim, JsonNode stored) {
        return survivorOf(claim, stored)
                .map(volume ->
                        "it takes up the volume " + volume.at("/metadata/name").asText() + ", which has survived"
                                + (isDeletedWhenFree(volume)
                                        ? ", though its policy is Delete, so its storage may be gone"
                                        : ""));
    }

    /** A volume that outlived its claim still has that claim's uid. Only without it can the volume be bound to a new one. */
    void makeReadyFor(Subject claim, JsonNode stored) {
        ObjectNode patch = Json.object();
        patch.putObject("spec").putObject("claimRef").putNull("uid").putNull("resourceVersion");
        ObjectApi.Answer answer = ObjectApi.despiteConflicts(() -> survivorOf(claim, stored)
                .map(live -> {
                    Subject volume = of(stored).orElseThrow();
                    return api.patch(new ObjectApi.Resource("v1", volume.kind()), volume.key(), live, patch);
                })
                .orElse(new ObjectApi.Answer.Stored(stored)));
        if (Attempt.of(answer::orThrow) instanceof Attempt.Failed<JsonNode>(var cause)) {
            throw cause.within("its volume could not be made ready");
        }
    }

    /** For a claim that has been made anew without its volume: whether that volume is still there, and nobody else's. */
    Optional<Failure> strandedVolumeOf(Subject claim, JsonNode stored) {
        return of(stored)
                .filter(volume -> api.find(volume.kind(), volume.key())
                        .filter(live -> claimIn(live.at("/spec/claimRef")).equals(claim))
                        .isPresent())
                .map(volume -> Failure.of(
                        "it has been made anew, without the volume "
                                + volume.key().name() + " that has its data",
                        "to go back to that, scale its workload down, delete the claim, and run this again"));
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
        // Asked after the volume, so that a claim which was bound meanwhile is seen.
        Optional<JsonNode> today = api.find(claim.kind(), claim.key());
        boolean stale = holder.has("uid")
                && today.map(made -> !made.at("/metadata/uid").equals(holder.get("uid")) && of(made).equals(of(stored)))
                        .orElse(true);
        return live.filter(_ -> stale);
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

    /** A StatefulSet removes the Pods that are beyond its number, and its policy may then delete their claims. */
    void requireNoClaimLostTo(Subject set, JsonNode stored) {
        if (!stored.at("/spec/persistentVolumeClaimRetentionPolicy/whenScaled")
                .asText()
                .equals("Delete")) {
            return;
        }
        long first = stored.at("/spec/ordinals/start").asLong();
        long end = first + stored.at("/spec/replicas").asLong();
        String stem = set.key().name() + "-";
        List<String> surplus =
                api.namesBeside(new ObjectApi.Resource("v1", BuiltInKinds.named("Pod")), set.key()).stream()
                        .filter(pod -> pod.matches(Pattern.quote(stem) + "\\d{1,9}"))
                        .filter(pod -> {
                            long ordinal = Long.parseLong(pod.substring(stem.length()));
                            return ordinal < first || ordinal >= end;
                        })
                        .toList();
        if (!surplus.isEmpty()) {
            throw Failure.of(
                    "it would remove " + Text.some(surplus) + ", and its policy would then delete the claims too",
                    "scale down yourself first, if that is what you want");
        }
    }

    private static Subject claimIn(JsonNode reference) {
        return Subject.of(
                "PersistentVolumeClaim",
                reference.path("namespace").asText(),
                reference.path("name").asText());
    }
}
