package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** A PersistentVolume is only an address. What lies there may be gone, or be in use by someone else. */
final class VolumeRule implements Rule {
    static final String NEVER_OVERWRITTEN = "volumes and claims are never overwritten";

    private record NamesByDisk() implements Scene.Survey<Map<String, String>> {
        @Override
        public Map<String, String> of(Scene scene) {
            return scene.allLive("PersistentVolume", "").stream()
                    .filter(live -> live.path("spec").has("csi"))
                    .collect(Collectors.toMap(
                            VolumeRule::diskOf,
                            live -> live.at("/metadata/name").asText(),
                            (one, _) -> one));
        }
    }

    private static String diskOf(JsonNode volume) {
        return volume.at("/spec/csi/driver").asText() + "/"
                + volume.at("/spec/csi/volumeHandle").asText();
    }

    @Override
    public Rank rank() {
        return Rank.VOLUMES;
    }

    @Override
    public WhenControlled whenControlled() {
        return WhenControlled.RECOVER;
    }

    @Override
    public boolean takesOwners() {
        return false;
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        Scene scene = candidate.scene();
        Optional<String> doubt = doubtAbout(candidate.object(), scene);
        if (doubt.isEmpty()) {
            return Ruling.write("it had the policy Retain, but nothing here shows that its storage is still there");
        } else if (candidate.isNamed() && scene.isForeign()) {
            return Ruling.write(
                    "it " + doubt.get(), "it gets the policy Retain, so that this cluster never deletes that");
        }
        return scene.options().newVolumes() && !candidate.isNamed()
                ? new Ruling.Skip("it " + doubt.get())
                : Ruling.unlessNamed(candidate, "it " + doubt.get());
    }

    /** Why a volume that is gone must not be made again unasked, in words that follow its name. */
    static Optional<String> doubtAbout(JsonNode stored, Scene scene) {
        if (scene.isForeign()) {
            return Optional.of("is another cluster's storage");
        } else if (!isRetained(stored)) {
            return Optional.of("had the policy " + policyOf(stored) + ", so its storage has probably gone with it");
        }
        return Optional.ofNullable(scene.once(new NamesByDisk()).get(diskOf(stored)))
                .filter(name -> !name.equals(stored.at("/metadata/name").asText()))
                .map(name -> "has its storage in use as the volume " + name);
    }

    static boolean isRetained(JsonNode volume) {
        return policyOf(volume).equals("Retain");
    }

    static String policyOf(JsonNode volume) {
        return volume.at("/spec/persistentVolumeReclaimPolicy").asText("Retain");
    }

    /** The claim that it is reserved for, if any. */
    static Optional<Subject> claimOf(JsonNode volume) {
        return Json.objectsAt(volume, "/spec/claimRef").stream()
                .findFirst()
                .map(claim -> Subject.of(
                        "PersistentVolumeClaim",
                        claim.path("namespace").asText(),
                        claim.path("name").asText()));
    }

    @Override
    public Ruling onOverwriting(Candidate candidate, JsonNode live) {
        return new Ruling.Skip(NEVER_OVERWRITTEN);
    }

    /** With its old claim's uid it would count as released, and might be destroyed. */
    @Override
    public void clean(ObjectNode volume) {
        Json.remove(volume, "/spec/claimRef", List.of("uid", "resourceVersion"));
    }

    @Override
    public void adapt(Candidate candidate, ObjectNode volume) {
        Scene scene = candidate.scene();
        if (scene.isForeign()) {
            volume.withObjectProperty("spec").put("persistentVolumeReclaimPolicy", "Retain");
        }
        // A claim that outlived its volume takes it back only if the volume names that very claim.
        claimOf(volume)
                .flatMap(scene::live)
                .filter(claim ->
                        claim.at("/spec/volumeName").equals(volume.at("/metadata/name")) && !Bookkeeping.isDying(claim))
                .ifPresent(claim -> volume.withObject("/spec/claimRef").set("uid", claim.at("/metadata/uid")));
    }
}
