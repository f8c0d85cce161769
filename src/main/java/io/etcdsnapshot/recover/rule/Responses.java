package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.recover.merge.Field;
import io.etcdsnapshot.recover.merge.FieldSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Tells a change from what controllers did in response to it. They will respond to the revert too. */
public final class Responses {
    private static final String AUTOSCALER = "HorizontalPodAutoscaler";
    private static final Field REPLICAS = Field.of("spec", "replicas");

    /** Taking it back would undo no restart, but cause one more. */
    private static final Field RESTARTED_AT =
            Field.of("spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt");

    /** By their names as field managers. Within k3s, all of Kubernetes' own have that one name. */
    private static final Set<String> CONTROLLERS = Set.of(
            "kube-controller-manager",
            "kube-scheduler",
            "kubelet",
            "kube-apiserver",
            "k3s",
            "keda",
            "clusterrole-aggregation-controller",
            "cainjector",
            "cert-manager-cainjector");

    public static boolean isController(String manager) {
        return CONTROLLERS.contains(manager);
    }

    /** Whether the cluster makes the whole object and keeps it up, with no owner to say so. */
    public static boolean isKeptUp(Subject subject, JsonNode object, Past past) {
        return Rules.of(subject.kind()).reasonToSkip(subject, object, past).equals(Optional.of(Rules.MADE_AGAIN));
    }

    /**
     * Of the change in one field from a stored object to a later state of it.
     *
     * @param willStay of a live autoscaler. Replicas that no autoscaler will look after go back, whoever has set them.
     */
    public static boolean include(
            Field field, Candidate before, JsonNode after, JsonNode live, Predicate<Subject> willStay) {
        // Nobody owns a field that was removed, and its last owner need not be who removed it.
        Set<String> owners = field.in(after).isMissingNode() ? Set.of() : FieldSet.ownersOf(field, after);
        boolean isAControllers = !owners.isEmpty() && CONTROLLERS.containsAll(owners);
        if (field.equals(REPLICAS)) {
            return (isAControllers || !field.in(live).equals(field.in(after))) && isAutoscaled(before, after, willStay);
        }
        return isAControllers || field.equals(RESTARTED_AT);
    }

    /** An autoscaler rests while there are no replicas, unless it is KEDA's. */
    private static boolean isAutoscaled(Candidate before, JsonNode after, Predicate<Subject> willStay) {
        Subject subject = before.subject();
        boolean rests =
                REPLICAS.in(before.object()).asLong() == 0 || REPLICAS.in(after).asLong() == 0;
        return before.scene().allLive(AUTOSCALER, subject.namespace()).stream()
                .filter(autoscaler -> autoscaler
                                .at("/spec/scaleTargetRef/kind")
                                .asText()
                                .equals(subject.kind().name())
                        && autoscaler.at("/spec/scaleTargetRef/name").asText().equals(subject.name())
                        && willStay.test(subject.beside(
                                AUTOSCALER, autoscaler.at("/metadata/name").asText())))
                .anyMatch(autoscaler -> !rests
                        || autoscaler
                                .at("/metadata/ownerReferences/0/kind")
                                .asText()
                                .equals("ScaledObject"));
    }

    private Responses() {}
}
