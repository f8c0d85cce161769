package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Without its claims, a StatefulSet would make empty ones. With fewer replicas than Pods, it may delete some. */
public final class StatefulSetRule extends WorkloadRule {
    private static final Pattern ORDINAL = Pattern.compile("-\\d{1,10}$");

    /** A set's claims are named for their template, the set, and a number. */
    private record ClaimsByStem(String namespace) implements Scene.Survey<Map<String, List<Subject>>> {
        @Override
        public Map<String, List<Subject>> of(Scene scene) {
            return scene.past().all("PersistentVolumeClaim", namespace).stream()
                    .collect(Collectors.groupingBy(claim -> stemOf(claim.name())));
        }
    }

    /** The occasion is {@code whenScaled} or {@code whenDeleted}. */
    public static boolean deletesClaims(JsonNode set, String occasion) {
        return set.at("/spec/persistentVolumeClaimRetentionPolicy")
                        .path(occasion)
                        .asText()
                        .equals("Delete")
                && !set.at("/spec/volumeClaimTemplates").isEmpty();
    }

    /** Empty for a name that ends in no number. */
    static String stemOf(String name) {
        Matcher ordinal = ORDINAL.matcher(name);
        return ordinal.find() ? name.substring(0, ordinal.start()) : "";
    }

    static List<String> claimStemsOf(JsonNode set) {
        return set.at("/spec/volumeClaimTemplates")
                .valueStream()
                .map(template -> template.at("/metadata/name").asText() + "-"
                        + set.at("/metadata/name").asText())
                .toList();
    }

    static List<Subject> storedClaimsOf(JsonNode set, String namespace, Scene scene) {
        Map<String, List<Subject>> claims = scene.once(new ClaimsByStem(namespace));
        return claimStemsOf(set).stream()
                .flatMap(stem -> claims.getOrDefault(stem, List.of()).stream())
                .toList();
    }

    @Override
    public List<Subject> needs(Candidate candidate) {
        return Stream.concat(
                        storedClaimsOf(candidate.object(), candidate.subject().namespace(), candidate.scene()).stream(),
                        super.needs(candidate).stream())
                .toList();
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        return riskOf(candidate).map(risk -> rulingOn(candidate, risk)).orElse(Ruling.write());
    }

    /** A Pod that is being replaced is in no listing. */
    @Override
    public Ruling onOverwriting(Candidate candidate, JsonNode live) {
        return riskOf(candidate)
                .map(risk -> rulingOn(candidate, risk.withPodsOf(live)))
                .orElse(Ruling.write());
    }

    private static Optional<ScaleDown> riskOf(Candidate candidate) {
        return ScaleDown.of(candidate.subject(), candidate.object(), candidate.scene());
    }

    private static Ruling rulingOn(Candidate candidate, ScaleDown risk) {
        List<String> surplus =
                risk.podsBeyond(candidate.object().at("/spec/replicas").asLong());
        return surplus.isEmpty()
                ? AutoscalerRule.objectionTo(candidate, risk).orElse(Ruling.write())
                : Ruling.hold(
                        "it would remove " + Text.some(surplus) + ", and its policy would then delete the claims too",
                        "scale down yourself first, if that is what you want");
    }
}
