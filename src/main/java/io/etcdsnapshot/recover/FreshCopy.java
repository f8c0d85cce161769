package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Takes out of a stored object what belonged to its former life, and would have it refused, collected or never bound. */
final class FreshCopy {

    private static final List<String> METADATA = List.of(
            "uid",
            "resourceVersion",
            "generation",
            "creationTimestamp",
            "deletionTimestamp",
            "deletionGracePeriodSeconds",
            "managedFields",
            "ownerReferences");

    private static final List<String> OF_A_BOUND_CLAIM = List.of(
            "pv.kubernetes.io/bind-completed",
            "pv.kubernetes.io/bound-by-controller",
            "volume.beta.kubernetes.io/storage-provisioner",
            "volume.kubernetes.io/storage-provisioner",
            "volume.kubernetes.io/selected-node");

    private static final List<String> JOB_LABELS = List.of("controller-uid", "batch.kubernetes.io/controller-uid");

    /** It has no owners, since theirs are new uids. */
    static ObjectNode of(Kind kind, JsonNode stored) {
        ObjectNode object = stored.deepCopy();
        Json.remove(object, "/metadata", METADATA);
        removeItems(
                object.path("metadata"),
                "finalizers",
                name -> Set.of("orphan", "foregroundDeletion").contains(name.asText()));
        if (!kind.isBuiltIn()) {
            // The server drops a status that is a controller's. Where the definition has none such, it is the user's
            // data.
            return object;
        }
        object.remove("status");
        switch (kind.name()) {
            // With its old claim's uid it would count as released, and might be destroyed.
            case "PersistentVolume" -> Json.remove(object, "/spec/claimRef", List.of("uid", "resourceVersion"));
            case "PersistentVolumeClaim" -> Bookkeeping.removeAnnotations(object, OF_A_BOUND_CLAIM);
            case "Secret" -> secret(object);
            case "ServiceAccount" -> {
                String token = object.at("/metadata/name").asText() + "-token-";
                removeItems(
                        object,
                        "secrets",
                        secret -> secret.path("name").asText().startsWith(token));
            }
            case "Job" -> job(object);
            case "Pod" -> pod(object);
            default -> {}
        }
        return object;
    }

    static boolean isToken(JsonNode secret) {
        return secret.path("type").asText().equals("kubernetes.io/service-account-token");
    }

    /** The service account that a token is for. */
    static String accountOf(JsonNode secret) {
        return secret.at("/metadata/annotations")
                .path("kubernetes.io/service-account.name")
                .asText();
    }

    /** The paths at which a live object is not as it would be if it were made from the stored one. */
    static List<String> differences(Kind kind, JsonNode stored, JsonNode live) {
        return Bookkeeping.differences(comparable(kind, stored), comparable(kind, live));
    }

    private static JsonNode comparable(Kind kind, JsonNode object) {
        ObjectNode plain = Bookkeeping.without(of(kind, object));
        Json.remove(plain, "/metadata", List.of("finalizers"));
        return plain.without("apiVersion");
    }

    private static void secret(ObjectNode secret) {
        if (isToken(secret)) {
            Bookkeeping.removeAnnotations(secret, List.of("kubernetes.io/service-account.uid"));
            // The controller fills all of it in again.
            Json.remove(secret, "/data", List.of("token", "ca.crt", "namespace"));
            if (secret.path("data").isEmpty()) {
                secret.remove("data");
            }
        }
    }

    private static void job(ObjectNode job) {
        if (!job.at("/spec/manualSelector").asBoolean()) {
            Json.remove(job, "/spec", List.of("selector"));
            Json.remove(job, "/metadata/labels", JOB_LABELS);
            Json.remove(job, "/spec/template/metadata/labels", JOB_LABELS);
        }
    }

    private static void pod(ObjectNode pod) {
        Json.remove(pod, "/spec", List.of("nodeName", "priority", "ephemeralContainers"));
        Predicate<JsonNode> isTokenVolume =
                volume -> volume.path("name").asText().startsWith("kube-api-access-");
        removeItems(pod.path("spec"), "volumes", isTokenVolume);
        for (String containers : List.of("/spec/containers", "/spec/initContainers")) {
            Json.objectsAt(pod, containers).forEach(container -> removeItems(container, "volumeMounts", isTokenVolume));
        }
    }

    private static void removeItems(JsonNode parent, String name, Predicate<JsonNode> unwanted) {
        if (parent instanceof ObjectNode object
                && object.get(name) instanceof ArrayNode items
                && items.removeIf(unwanted).isEmpty()) {
            object.remove(name);
        }
    }

    private FreshCopy() {}
}
