package io.etcdsnapshot.recover.rule;

import static java.util.Map.entry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Kind;
import java.util.Map;
import java.util.Optional;

/** Which rule each kind has. A new kind needs one more entry here, and a small rule can stand in this file too. */
public final class Rules {
    private static final Rule ORDINARY = new Plain(Rank.WORKLOADS);
    private static final Rule CUSTOM = new CustomResourceRule();
    private static final Rule MOMENTARY = new Momentary();
    private static final Rule CLASS = new Plain(Rank.NAMESPACES_AND_CLASSES);
    private static final Rule ROLE = new Plain(Rank.ROLES_AND_ACCOUNTS);
    private static final Rule SETTING = new Plain(Rank.SETTINGS);
    private static final Rule ADMISSION = new Plain(Rank.ADMISSION);

    /** By a built-in kind's name, or a custom kind's definition. */
    private static final Map<String, Rule> BY_KIND = Map.ofEntries(
            entry("CustomResourceDefinition", new DefinitionRule()),
            entry("Namespace", CLASS),
            entry("IngressClass", CLASS),
            entry("PriorityClass", CLASS),
            entry("RuntimeClass", CLASS),
            entry("StorageClass", CLASS),
            entry("VolumeAttributesClass", CLASS),
            entry("PersistentVolume", new VolumeRule()),
            entry("PersistentVolumeClaim", new ClaimRule()),
            entry("volumesnapshotcontents.snapshot.storage.k8s.io", new SnapshotContentRule()),
            entry("volumesnapshots.snapshot.storage.k8s.io", new VolumeSnapshotRule()),
            entry("ClusterRole", ROLE),
            entry("Role", ROLE),
            entry("ServiceAccount", new AccountRule()),
            entry("ClusterRoleBinding", SETTING),
            entry("RoleBinding", SETTING),
            entry("NetworkPolicy", SETTING),
            entry("Secret", new SecretRule()),
            entry("ConfigMap", new ConfigMapRule()),
            entry("Service", new ServiceRule()),
            entry("Endpoints", new EndpointsRule()),
            entry("Pod", new PodRule()),
            entry("LimitRange", new Plain(Rank.LIMITS)),
            entry("CronJob", new WorkloadRule("/spec/jobTemplate/spec/template/spec")),
            entry("DaemonSet", new WorkloadRule()),
            entry("Deployment", new DeploymentRule()),
            entry("Job", new JobRule()),
            entry("ReplicaSet", new ReplicaSetRule()),
            entry("ReplicationController", new WorkloadRule()),
            entry("StatefulSet", new StatefulSetRule()),
            entry("HorizontalPodAutoscaler", AutoscalerRule.BUILT_IN),
            entry("scaledobjects.keda.sh", AutoscalerRule.KEDA),
            entry("ResourceQuota", new Plain(Rank.QUOTAS)),
            entry("APIService", new ApiServiceRule()),
            entry("MutatingAdmissionPolicy", ADMISSION),
            entry("MutatingAdmissionPolicyBinding", ADMISSION),
            entry("MutatingWebhookConfiguration", ADMISSION),
            entry("ValidatingAdmissionPolicy", ADMISSION),
            entry("ValidatingAdmissionPolicyBinding", ADMISSION),
            entry("ValidatingWebhookConfiguration", ADMISSION),
            entry("CertificateSigningRequest", MOMENTARY),
            entry("CSINode", MOMENTARY),
            entry("CSIStorageCapacity", MOMENTARY),
            entry("Event", MOMENTARY),
            entry("IPAddress", MOMENTARY),
            entry("Lease", MOMENTARY),
            entry("LeaseCandidate", MOMENTARY),
            entry("Node", MOMENTARY),
            entry("PodCertificateRequest", MOMENTARY),
            entry("ResourceSlice", MOMENTARY),
            entry("StorageVersion", MOMENTARY),
            entry("VolumeAttachment", MOMENTARY),
            entry("etcdsnapshotfiles.k3s.cattle.io", MOMENTARY));

    static final String MADE_AGAIN = "the cluster makes it again";

    public static Rule of(Kind kind) {
        return kind.isBuiltIn()
                ? BY_KIND.getOrDefault(kind.name(), ORDINARY)
                : BY_KIND.getOrDefault(kind.resource(), CUSTOM);
    }

    private record Plain(Rank rank) implements Rule {}

    private record Momentary() implements Rule {
        @Override
        public boolean isOfTheMoment() {
            return true;
        }
    }

    private record EndpointsRule() implements Rule {
        @Override
        public Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
            return past.objectOf(subject.beside("Service", subject.name()))
                    .filter(service -> !service.at("/spec/selector").isEmpty())
                    .map(_ -> MADE_AGAIN);
        }
    }

    private record ApiServiceRule() implements Rule {
        /** Until its Service answers, it keeps discovery from being whole. */
        @Override
        public Rank rank() {
            return Rank.QUOTAS;
        }

        @Override
        public Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
            return stored.at("/metadata/labels").has("kube-aggregator.kubernetes.io/automanaged")
                    ? Optional.of(MADE_AGAIN)
                    : Optional.empty();
        }
    }

    private static final class ConfigMapRule extends DataRule {
        @Override
        public Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
            return subject.name().equals("kube-root-ca.crt") ? Optional.of(MADE_AGAIN) : Optional.empty();
        }
    }

    private static final class DeploymentRule extends WorkloadRule {
        @Override
        public void keep(JsonNode live, ObjectNode object) {
            FreshCopy.carryOver(live, object, "/metadata/annotations", "deployment.kubernetes.io/revision");
        }
    }

    private static final class ReplicaSetRule extends WorkloadRule {
        @Override
        public WhenControlled whenControlled() {
            return WhenControlled.LEAVE_TO_BUILT_IN;
        }
    }

    private Rules() {}
}
