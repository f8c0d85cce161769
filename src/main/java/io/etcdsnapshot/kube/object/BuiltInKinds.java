package io.etcdsnapshot.kube.object;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.text.Text;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The kinds that every API server has. The schema tells which they are, but not their short names or their keys. */
public final class BuiltInKinds {
    private static final Map<String, String> SHORT_NAMES = Map.ofEntries(
            Map.entry("CertificateSigningRequest", "csr"),
            Map.entry("ConfigMap", "cm"),
            Map.entry("CronJob", "cj"),
            Map.entry("CustomResourceDefinition", "crd,crds"),
            Map.entry("DaemonSet", "ds"),
            Map.entry("Deployment", "deploy"),
            Map.entry("Endpoints", "ep"),
            Map.entry("Event", "ev"),
            Map.entry("HorizontalPodAutoscaler", "hpa"),
            Map.entry("Ingress", "ing"),
            Map.entry("IPAddress", "ip"),
            Map.entry("LimitRange", "limits"),
            Map.entry("Namespace", "ns"),
            Map.entry("NetworkPolicy", "netpol"),
            Map.entry("Node", "no"),
            Map.entry("PersistentVolume", "pv"),
            Map.entry("PersistentVolumeClaim", "pvc"),
            Map.entry("Pod", "po"),
            Map.entry("PodDisruptionBudget", "pdb"),
            Map.entry("PriorityClass", "pc"),
            Map.entry("ReplicaSet", "rs"),
            Map.entry("ReplicationController", "rc"),
            Map.entry("ResourceQuota", "quota"),
            Map.entry("Service", "svc"),
            Map.entry("ServiceAccount", "sa"),
            Map.entry("StatefulSet", "sts"),
            Map.entry("StorageClass", "sc"),
            Map.entry("VolumeAttributesClass", "vac"));

    private static final Map<String, Set<String>> CATEGORIES = Map.of(
            "all",
                    Set.of(
                            "CronJob",
                            "DaemonSet",
                            "Deployment",
                            "HorizontalPodAutoscaler",
                            "Job",
                            "Pod",
                            "ReplicaSet",
                            "ReplicationController",
                            "Service",
                            "StatefulSet"),
            "api-extensions",
                    Set.of(
                            "APIService",
                            "CustomResourceDefinition",
                            "MutatingAdmissionPolicy",
                            "MutatingAdmissionPolicyBinding",
                            "MutatingWebhookConfiguration",
                            "ValidatingAdmissionPolicy",
                            "ValidatingAdmissionPolicyBinding",
                            "ValidatingWebhookConfiguration"));

    /** Any other kind's directory is its plural. */
    private static final Map<String, String> DIRECTORIES = Map.of(
            "APIService", "apiregistration.k8s.io/apiservices",
            "CustomResourceDefinition", "apiextensions.k8s.io/customresourcedefinitions",
            "Endpoints", "services/endpoints",
            "Ingress", "ingress",
            "Node", "minions",
            "ReplicationController", "controllers",
            "Service", "services/specs");

    /** These are stored as JSON, so the schema does not have them. */
    private static final List<Schema.Stored> IN_JSON = List.of(
            new Schema.Stored(
                    "apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", false),
            new Schema.Stored("apiregistration.k8s.io/v1", "APIService", "apiservices", false));

    private static final Map<String, Kind> BY_DIRECTORY = everyVersion()
            .map(BuiltInKinds::kindOf)
            .collect(toMap(Kind::directory, kind -> kind, (one, _) -> one, TreeMap::new));

    private static final Map<String, Kind> BY_NAME =
            all().stream().collect(toMap(Kind::name, kind -> kind, (one, _) -> one));

    private static Stream<Schema.Stored> everyVersion() {
        return Stream.concat(Schema.builtIn().kinds().stream(), IN_JSON.stream());
    }

    /** Those that are neither alpha nor beta, and that a server therefore has without being asked. */
    public static Stream<String> stableVersionsOf(Kind kind) {
        return everyVersion()
                .filter(stored -> stored.kind().equals(kind.name()))
                .map(stored -> Kinds.versionOf(stored.apiVersion()))
                .filter(version -> version.matches("v\\d+"));
    }

    private static Kind kindOf(Schema.Stored stored) {
        return new Kind(
                Kinds.groupOf(stored.apiVersion()),
                stored.kind(),
                stored.plural(),
                stored.kind().toLowerCase(Locale.ROOT),
                Text.commaSeparated(SHORT_NAMES.getOrDefault(stored.kind(), "")),
                CATEGORIES.entrySet().stream()
                        .filter(category -> category.getValue().contains(stored.kind()))
                        .map(Map.Entry::getKey)
                        .toList(),
                stored.namespaced(),
                DIRECTORIES.getOrDefault(stored.kind(), stored.plural()),
                Kind.Source.BUILT_IN,
                List.of(),
                false);
    }

    public static Collection<Kind> all() {
        return BY_DIRECTORY.values();
    }

    public static Optional<Kind> in(String directory) {
        return Optional.ofNullable(BY_DIRECTORY.get(directory));
    }

    /** For a name that the code itself spells out. */
    public static Kind named(String name) {
        return requireNonNull(BY_NAME.get(name));
    }

    private BuiltInKinds() {}
}
