package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Which objects are not put back, because the cluster makes them itself or is better off without them. */
final class Exemptions {
    private static final String[] OF_THE_MOMENT = {
        "CertificateSigningRequest",
        "CSINode",
        "CSIStorageCapacity",
        "Event",
        "IPAddress",
        "Lease",
        "LeaseCandidate",
        "Node",
        "PodCertificateRequest",
        "ResourceSlice",
        "StorageVersion",
        "VolumeAttachment"
    };

    /** A controller would make these again, but not with what was in them. */
    static final String[] HOLDING_DATA = {"Secret", "ConfigMap", "PersistentVolumeClaim", "PersistentVolume"};

    /** Why it is skipped unless it is asked for by its name. */
    static Optional<String> of(Subject subject, JsonNode object, ClusterState snapshot) {
        Kind kind = subject.kind();
        if (kind.is(OF_THE_MOMENT) || kind.resource().equals("etcdsnapshotfiles.k3s.cattle.io")) {
            return Optional.of("the cluster keeps these itself");
        } else if (hasFinished(kind, object)) {
            return Optional.of("it had finished, and would run again");
        }
        return isMadeByTheCluster(subject, object, snapshot)
                ? Optional.of("the cluster makes it again")
                : Optional.empty();
    }

    private static boolean hasFinished(Kind kind, JsonNode object) {
        if (kind.is("Pod")) {
            return Set.of("Succeeded", "Failed")
                    .contains(object.at("/status/phase").asText());
        }
        return kind.is("Job")
                && object.at("/status/conditions")
                        .valueStream()
                        .anyMatch(condition -> Set.of("Complete", "Failed")
                                        .contains(condition.path("type").asText())
                                && condition.path("status").asText().equals("True"));
    }

    private static boolean isMadeByTheCluster(Subject subject, JsonNode object, ClusterState snapshot) {
        ObjectKey key = subject.key();
        return switch (subject.kind().builtInName()) {
            case "Pod" -> object.at("/metadata/annotations").has("kubernetes.io/config.mirror");
            case "ConfigMap" -> key.name().equals("kube-root-ca.crt");
            case "ServiceAccount" -> isDefaultAccount(subject) && isBare(FreshCopy.of(subject.kind(), object));
            case "Endpoints" ->
                snapshot.readable(Subject.of("Service", key.namespace(), key.name())
                                .key())
                        .filter(service -> !service.tree().at("/spec/selector").isEmpty())
                        .isPresent();
            default -> false;
        };
    }

    static boolean isDefaultAccount(Subject subject) {
        return subject.kind().is("ServiceAccount") && subject.key().name().equals("default");
    }

    private static boolean isBare(ObjectNode object) {
        Json.remove(object, "/metadata", List.of("name", "namespace"));
        return object.path("metadata").isEmpty()
                && object.without(List.of("apiVersion", "kind", "metadata")).isEmpty();
    }

    /** The owner that would make it again. */
    static Optional<Subject> controllerOf(Subject subject, JsonNode object, Kinds kinds) {
        return object.at("/metadata/ownerReferences")
                .valueStream()
                .filter(reference -> reference.path("controller").asBoolean())
                .findFirst()
                .flatMap(reference -> subject.owner(reference, kinds))
                // A claim that a Pod controls is that Pod's scratch space.
                .filter(owner -> !subject.kind().is(HOLDING_DATA)
                        || (subject.kind().is("PersistentVolumeClaim")
                                && owner.kind().is("Pod")));
    }

    private Exemptions() {}
}
