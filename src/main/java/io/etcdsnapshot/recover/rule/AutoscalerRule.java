package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An autoscaler may scale a StatefulSet down, and after an outage there is no load to keep it up.
 *
 * @param least the field of its spec that has the fewest replicas
 * @param most likewise
 */
record AutoscalerRule(String least, int usualLeast, String most, int usualMost) implements Rule {
    static final AutoscalerRule BUILT_IN = new AutoscalerRule("minReplicas", 1, "maxReplicas", 1);
    static final AutoscalerRule KEDA = new AutoscalerRule("minReplicaCount", 0, "maxReplicaCount", 100);

    /** Against writing a set that a live autoscaler scales. KEDA makes one of those, and may go below its minimum. */
    static Optional<Ruling> objectionTo(Candidate set, ScaleDown risk) {
        Scene scene = set.scene();
        return scene.allLive("HorizontalPodAutoscaler", set.subject().namespace()).stream()
                .filter(autoscaler -> setOf(set.subject(), autoscaler).equals(Optional.of(set.subject())))
                .flatMap(autoscaler -> scene
                        .past()
                        .controllerOf(set.subject(), autoscaler)
                        .filter(owner -> Rules.of(owner.kind()).equals(KEDA))
                        .flatMap(scene::live)
                        .map(scaled -> KEDA.objectionTo(set, scaled, risk))
                        .orElseGet(() -> BUILT_IN.objectionTo(set, autoscaler, risk))
                        .stream())
                .findFirst();
    }

    /** What it scales, if that is a StatefulSet. */
    private static Optional<Subject> setOf(Subject neighbour, JsonNode autoscaler) {
        JsonNode target = autoscaler.at("/spec/scaleTargetRef");
        return target.path("kind").asText().equals("StatefulSet")
                ? Optional.of(
                        neighbour.beside("StatefulSet", target.path("name").asText()))
                : Optional.empty();
    }

    @Override
    public Rank rank() {
        return Rank.CUSTOM_RESOURCES;
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        Scene scene = candidate.scene();
        return setOf(candidate.subject(), candidate.object()).stream()
                .flatMap(set -> risksOf(set, scene))
                .flatMap(risk -> objectionTo(candidate, candidate.object(), risk).stream())
                .min(Comparator.comparing(Ruling.Write.class::isInstance))
                .orElse(Ruling.write());
    }

    @Override
    public Ruling onOverwriting(Candidate candidate, JsonNode live) {
        return onCreating(candidate);
    }

    /** A revert may leave a set with the policy of one of its forms and the replicas of the other. */
    private static Stream<ScaleDown> risksOf(Subject set, Scene scene) {
        List<JsonNode> forms = formsOf(set, scene).toList();
        return forms.stream()
                .flatMap(form -> ScaleDown.of(set, form, scene).stream())
                .map(risk -> risk.withPodsOf(forms.getFirst()).withPodsOf(forms.getLast()));
    }

    /** The set as it is, and as this recovery may leave it. */
    private static Stream<JsonNode> formsOf(Subject set, Scene scene) {
        Optional<JsonNode> live = scene.live(set);
        return live.isPresent() && !scene.options().overwrite()
                ? live.stream()
                : Stream.concat(live.stream(), scene.past().objectOf(set).stream());
    }

    /** Against writing the autoscaler or the set. A name overrules what may happen, but not what is sure to. */
    private Optional<Ruling> objectionTo(Candidate candidate, JsonNode autoscaler, ScaleDown risk) {
        JsonNode spec = autoscaler.path("spec");
        String scaler = "the autoscaler " + autoscaler.at("/metadata/name").asText();
        String harm = " scale " + risk.set() + " down, whose policy then deletes claims";
        if (!risk.podsBeyond(spec.path(most).asLong(usualMost)).isEmpty()) {
            return Optional.of(Ruling.hold(
                    scaler + " would" + harm, "scale down yourself first, or change the policy whenScaled to Retain"));
        }
        return risk.podsBeyond(spec.path(least).asLong(usualLeast)).isEmpty()
                ? Optional.empty()
                : Optional.of(Ruling.unlessNamed(candidate, scaler + " may" + harm));
    }
}
