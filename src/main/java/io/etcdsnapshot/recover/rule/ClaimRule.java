package io.etcdsnapshot.recover.rule;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Joins a claim to its volume again, in such a way that no volume is released, and none is taken from another claim. */
final class ClaimRule implements Rule {
    private static final List<String> OF_A_BOUND_CLAIM = List.of(
            "pv.kubernetes.io/bind-completed",
            "pv.kubernetes.io/bound-by-controller",
            "volume.beta.kubernetes.io/storage-provisioner",
            "volume.kubernetes.io/storage-provisioner",
            "volume.kubernetes.io/selected-node");

    /** What has become of a claim's volume. */
    private sealed interface Supply {
        /** It had none, or that is free for it, or is made again. */
        record Ready() implements Supply {}

        /** It has outlived the claim, and still has that claim's uid. Only without it can it be bound to a new one. */
        record Released(Subject volume, JsonNode live) implements Supply {}

        record Unusable(String why, String otherWay) implements Supply {}
    }

    /** The live ones, by the uid of the claim that each has or had. */
    private record VolumesByClaim() implements Scene.Survey<Map<String, Subject>> {
        @Override
        public Map<String, Subject> of(Scene scene) {
            return scene.allLive("PersistentVolume", "").stream()
                    .filter(volume -> volume.at("/spec/claimRef").has("uid"))
                    .collect(Collectors.toMap(
                            volume -> volume.at("/spec/claimRef/uid").asText(),
                            volume -> Subject.of(
                                    "PersistentVolume",
                                    "",
                                    volume.at("/metadata/name").asText()),
                            (one, _) -> one));
        }
    }

    @Override
    public Rank rank() {
        return Rank.CLAIMS;
    }

    @Override
    public List<Subject> needs(Candidate candidate) {
        return supplyOf(candidate) instanceof Supply.Unusable
                ? List.of()
                : volumeOf(candidate).stream().toList();
    }

    @Override
    public Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
        return past.controllerOf(subject, stored)
                .filter(owner -> owner.kind().is("Pod"))
                .map(pod -> "it is the scratch space of " + pod);
    }

    @Override
    public WhenControlled whenControlled() {
        return WhenControlled.RECOVER;
    }

    /** Whether a claim goes with its owner is for today's policy to say, and some operators adopt only claims that have none. */
    @Override
    public boolean takesOwners() {
        return false;
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        return switch (supplyOf(candidate)) {
            case Supply.Ready _ -> Ruling.write();
            case Supply.Released(var volume, var _) -> takingUp(volume);
            case Supply.Unusable(var why, var _)
            when candidate.scene().options().newVolumes() ->
                Ruling.write("it gets a new, empty volume, because " + why);
            case Supply.Unusable(var why, var otherWay) ->
                Ruling.hold(why, "--new-volumes gives it an empty one" + otherWay);
        };
    }

    private static Ruling takingUp(Subject volume) {
        return Ruling.write("it takes up the volume " + volume.name() + ", which has survived");
    }

    @Override
    public Ruling onOverwriting(Candidate candidate, JsonNode live) {
        return new Ruling.Skip(VolumeRule.NEVER_OVERWRITTEN);
    }

    /** That a claim is there does not mean that it has its data. */
    @Override
    public Optional<Ruling> onFinding(Candidate candidate, JsonNode live) {
        Optional<Subject> volume = volumeOf(candidate);
        if (volume.isEmpty()) {
            return Optional.empty();
        } else if (!volume.equals(volumeOf(live))) {
            return Optional.of(madeAnew(candidate, volume.get()));
        } else if (live.at("/status/phase").asText().equals("Bound")) {
            return Optional.empty();
        }
        return Optional.of(
                switch (supplyOf(candidate)) {
                    case Supply.Ready _ -> Ruling.write();
                    case Supply.Released(var survivor, var _) -> takingUp(survivor);
                    case Supply.Unusable(var why, var otherWay) ->
                        Ruling.hold(
                                why, "once you have deleted the claim, --new-volumes gives it an empty one" + otherWay);
                });
    }

    private static Ruling madeAnew(Candidate candidate, Subject volume) {
        if (candidate.scene().options().newVolumes()) {
            return new Ruling.Skip("it has been made anew, without its old data");
        }
        return supplyOf(candidate) instanceof Supply.Unusable(var why, var _)
                ? Ruling.hold(
                        "it has been made anew, without its old data, and " + why,
                        "--new-volumes goes on with it as it is")
                : Ruling.hold(
                        "it has been made anew, without the volume " + volume.name() + " that has its data",
                        "to go back to that, scale its workload down, delete the claim, run this again, and scale up");
    }

    @Override
    public void clean(ObjectNode claim) {
        Bookkeeping.removeAnnotations(claim, OF_A_BOUND_CLAIM);
    }

    @Override
    public void detach(ObjectNode claim) {
        Json.remove(claim, "/spec", List.of("volumeName", "selector", "dataSource", "dataSourceRef"));
    }

    @Override
    public void adapt(Candidate candidate, ObjectNode claim) {
        if (supplyOf(candidate) instanceof Supply.Unusable(var why, var _)) {
            if (!candidate.scene().options().newVolumes()) {
                throw Failure.of(why, "run this again");
            }
            detach(claim);
        } else {
            volumeOf(candidate)
                    .ifPresent(volume -> claim.withObjectProperty("spec").put("volumeName", volume.name()));
        }
    }

    @Override
    public Optional<Runnable> preparation(Candidate candidate) {
        return supplyOf(candidate) instanceof Supply.Released ? Optional.of(() -> free(candidate)) : Optional.empty();
    }

    private static void free(Candidate candidate) {
        ObjectNode patch = Json.object();
        patch.putObject("spec").putObject("claimRef").putNull("uid").putNull("resourceVersion");
        ObjectApi.Answer answer = ObjectApi.despiteConflicts(() -> switch (supplyOf(candidate)) {
            case Supply.Released(var volume, var live) ->
                candidate.scene().api().patch(new ObjectApi.Resource("v1", volume.kind()), volume.key(), live, patch);
            case Supply.Ready _ -> new ObjectApi.Answer.Stored(candidate.object());
            case Supply.Unusable(var why, var _) -> throw Failure.of(why, "run this again");
        });
        Attempt.failureOf(answer::orThrow).ifPresent(cause -> {
            throw cause.within("its volume could not be made ready");
        });
    }

    private static Optional<Subject> volumeOf(JsonNode claim) {
        return Optional.of(claim.at("/spec/volumeName").asText())
                .filter(not(String::isEmpty))
                .map(name -> Subject.of("PersistentVolume", "", name));
    }

    /** As of now. */
    private static Supply supplyOf(Candidate claim) {
        Scene scene = claim.scene();
        return volumeOf(claim)
                .map(volume -> scene.live(volume)
                        .map(live -> survivor(claim, volume, live))
                        .orElseGet(() -> remade(volume, scene)))
                .orElse(new Supply.Ready());
    }

    /** One that was still waiting when the snapshot was taken may have been given its volume since. */
    private static Optional<Subject> volumeOf(Candidate claim) {
        return volumeOf(claim.object())
                .or(() -> Optional.ofNullable(claim.scene()
                        .once(new VolumesByClaim())
                        .get(claim.object().at("/metadata/uid").asText())));
    }

    private static Supply remade(Subject volume, Scene scene) {
        if (scene.isNamed(volume)) {
            return new Supply.Ready();
        }
        return scene.past()
                .objectOf(volume)
                .flatMap(stored -> VolumeRule.doubtAbout(stored, scene))
                .<Supply>map(doubt -> new Supply.Unusable(
                        "its volume " + volume.name() + " " + doubt,
                        ", or recover pv/" + volume.name() + " by name first if you are sure of that storage"))
                .orElse(new Supply.Ready());
    }

    private static Supply survivor(Candidate claim, Subject volume, JsonNode live) {
        String its = "its volume " + volume.name();
        Subject holder = VolumeRule.claimOf(live).orElse(claim.subject());
        if (Bookkeeping.isDying(live)) {
            return new Supply.Unusable(its + " is being deleted", "");
        } else if (!holder.equals(claim.subject())) {
            return new Supply.Unusable(
                    its + " now belongs to the claim " + holder.namespace() + "/" + holder.name(), "");
        }
        // Asked after the volume, so that a claim which was bound meanwhile is seen.
        JsonNode uid = live.at("/spec/claimRef/uid");
        if (uid.isMissingNode()
                || claim.scene()
                        .live(holder)
                        .filter(today -> today.at("/metadata/uid").equals(uid))
                        .isPresent()) {
            return new Supply.Ready();
        }
        return VolumeRule.isRetained(live) || claim.scene().isNamed(volume)
                ? new Supply.Released(volume, live)
                : new Supply.Unusable(
                        its + " has been released under the policy " + VolumeRule.policyOf(live)
                                + ", so its storage may be gone",
                        ", or give the volume the policy Retain first if you are sure of that storage");
    }
}
