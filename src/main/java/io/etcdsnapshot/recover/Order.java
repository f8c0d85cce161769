package io.etcdsnapshot.recover;

import io.etcdsnapshot.kube.object.Kind;
import java.util.Comparator;
import java.util.List;

/** The order in which kinds are made. Whatever holds data comes before whatever might make an empty one in its place. */
final class Order {
    private static final List<String> FIRST = List.of(
            "CustomResourceDefinition",
            "Namespace",
            "PriorityClass",
            "RuntimeClass",
            "IngressClass",
            "StorageClass",
            "VolumeAttributesClass",
            "PersistentVolume",
            "PersistentVolumeClaim",
            "ClusterRole",
            "Role",
            "ServiceAccount",
            "ClusterRoleBinding",
            "RoleBinding",
            "Secret",
            "ConfigMap",
            "LimitRange",
            "NetworkPolicy",
            "Service");

    /** Each of these can refuse other objects: a quota until it has been counted, a webhook until its Pods run. */
    private static final List<String> LAST = List.of(
            "ResourceQuota",
            "APIService",
            "MutatingAdmissionPolicy",
            "MutatingAdmissionPolicyBinding",
            "ValidatingAdmissionPolicy",
            "ValidatingAdmissionPolicyBinding",
            "MutatingWebhookConfiguration",
            "ValidatingWebhookConfiguration");

    static final Comparator<Subject> OF_CREATION = Comparator.<Subject>comparingInt(subject -> rankOf(subject.kind()))
            .thenComparing(subject -> subject.key().path());

    static boolean canRefuseOthers(Kind kind) {
        return kind.isBuiltIn() && LAST.contains(kind.name());
    }

    /** Custom resources follow the other built-in kinds, since a Deployment may be what serves their webhooks. */
    private static int rankOf(Kind kind) {
        if (!kind.isBuiltIn()) {
            return FIRST.size() + 1;
        } else if (canRefuseOthers(kind)) {
            return FIRST.size() + 2 + LAST.indexOf(kind.name());
        }
        return FIRST.contains(kind.name()) ? FIRST.indexOf(kind.name()) : FIRST.size();
    }

    private Order() {}
}
