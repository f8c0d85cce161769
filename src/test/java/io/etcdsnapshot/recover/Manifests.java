package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;

/** Objects for the tests, each as a YAML document. */
final class Manifests {
    static final String OPEN_SCHEMA =
            "schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}";

    /** Of a namespaced kind, with one version, v1, whose status is its operator's. */
    static String definition(String kind, String group) {
        return definition(
                kind,
                group,
                "Namespaced",
                "{name: v1, served: true, storage: true, subresources: {status: {}}, " + OPEN_SCHEMA + "}");
    }

    static String definition(String kind, String group, String scope, String versions) {
        return """
                {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
                  metadata: {name: %2$ss.%3$s, annotations: {api-approved.kubernetes.io: unapproved}},
                  spec: {group: %3$s, scope: %4$s, names: {kind: %1$s, plural: %2$ss}, versions: [%5$s]}}
                """.formatted(kind, kind.toLowerCase(Locale.ROOT), group, scope, versions);
    }

    /** Its storage class has its name. */
    static String volume(String name, String policy) {
        return """
                {apiVersion: v1, kind: PersistentVolume, metadata: {name: %1$s}, spec: {storageClassName: %1$s, persistentVolumeReclaimPolicy: %2$s,
                  accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: disk.example.com, volumeHandle: %1$s}}}
                """.formatted(name, policy);
    }

    static String claim(String name, String storageClass) {
        return """
                {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s},
                  spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
                """.formatted(name, storageClass);
    }

    /** Its claims are called data-NAME-0 and so on. */
    static String statefulSet(String name, int replicas, String whenScaled) {
        return """
                {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %1$s}, spec: {replicas: %2$d, selector: {matchLabels: {app: %1$s}},
                  podManagementPolicy: Parallel, persistentVolumeClaimRetentionPolicy: {whenScaled: %3$s},
                  template: {metadata: {labels: {app: %1$s}}, spec: {containers: [{name: a, image: a}]}},
                  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
                """.formatted(name, replicas, whenScaled);
    }

    static String autoscaler(String set, int least, int most) {
        return """
                {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %1$s},
                  spec: {minReplicas: %2$d, maxReplicas: %3$d, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: %1$s}}}
                """.formatted(set, least, most);
    }

    /** The rest is more of its Pods' spec. */
    static String deployment(String name, String rest) {
        return """
                {apiVersion: apps/v1, kind: Deployment, metadata: {name: %1$s}, spec: {selector: {matchLabels: {app: %1$s}},
                  template: {metadata: {labels: {app: %1$s}}, spec: {containers: [{name: a, image: a}], %2$s}}}}
                """.formatted(name, rest);
    }

    static String job(String name) {
        return "{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}"
                .formatted(name);
    }

    static String secret(String name) {
        return "{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {word: hunter2}}".formatted(name);
    }

    static String ownedBy(String manifest, JsonNode owner) {
        return manifest.replaceFirst(
                "metadata: \\{",
                "metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}], "
                        .formatted(
                                owner.path("apiVersion"),
                                owner.path("kind"),
                                owner.at("/metadata/name"),
                                owner.at("/metadata/uid")));
    }

    private Manifests() {}
}
