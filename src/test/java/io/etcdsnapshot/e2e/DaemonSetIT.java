package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The journal's manifests, on a real API server. {@code scripts/try-image} tries their mounts. */
class DaemonSetIT {
    private static final String NAME = "etcd-snapshot-journal";
    private static final Path MANIFESTS = Path.of("packaging/kubernetes").toAbsolutePath();

    private final ApiServer api = ApiServer.fresh();
    private final Path own = Programs.newDirectory();

    /** As an operator's own kustomization would. */
    private void apply(String... overlays) {
        var text = new StringBuilder("resources:\n");
        for (String overlay : overlays) {
            text.append("  - ")
                    .append(own.relativize(MANIFESTS.resolve(overlay)))
                    .append('\n');
        }
        Programs.write(own.resolve("kustomization.yaml"), text.toString());
        assertThat(kubectl("apply", "--kustomize", own).err()).isEmpty();
    }

    /** Without the flag for kube-system that ApiServer adds, which would refuse the CronJob's Role in default. */
    private Result kubectl(Object... arguments) {
        return Programs.run("kubectl", "--kubeconfig", api.kubeconfig(), List.of(arguments))
                .succeeded();
    }

    private JsonNode pod() {
        return api.get("daemonset", NAME).at("/spec/template/spec");
    }

    @AfterEach
    void leaveTheSharedServerAsItWas() {
        kubectl("delete", "--wait=false", "--kustomize", own);
    }

    @ParameterizedTest
    @ValueSource(strings = {"k3s", "k3s-sqlite", "rke2", "kubeadm"})
    void itIsAskedForApartAndThenSharesTheSettingsOfTheCronJob(String distro) {
        apply(distro);
        assertThat(api.get("daemonsets").findValuesAsText("name")).doesNotContain(NAME);

        apply(distro, "journal/" + distro);

        JsonNode job = api.get("cronjob", "etcd-snapshot").at("/spec/jobTemplate/spec/template/spec");
        JsonNode pod = pod();
        assertThat(List.of(
                        "/nodeSelector",
                        "/containers/0/image",
                        "/containers/0/envFrom",
                        "/containers/0/resources/limits",
                        "/containers/0/securityContext"))
                .allSatisfy(field -> assertThat(pod.requiredAt(field)).isEqualTo(job.requiredAt(field)));
        assertThat(pod.findValues("secret")).hasSize(1).isEqualTo(job.findValues("secret"));
        assertThat(pod.at("/containers/0/args").valueStream().map(JsonNode::asText))
                .contains("--distro=" + distro.replace("-sqlite", ""));
    }

    /** Admission adds the token and the priority to a Pod, and not to its template. */
    @ParameterizedTest
    @ValueSource(strings = {"k3s", "rke2", "kubeadm"})
    void itsPodIsAdmittedAsCriticalAndWithNoToken(String distro) {
        apply("journal/" + distro);
        Path file = Programs.write(
                own.resolve("pod.json"),
                "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"metadata\": {\"name\": \"journal\"}, \"spec\": " + pod()
                        + "}");
        Path account = Programs.write(
                own.resolve("account.yaml"), "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}");
        api.kubectl("apply", "--filename", account).succeeded();

        JsonNode admitted = api.kubectl("create", "--dry-run=server", "--output=json", "--filename", file)
                .succeeded()
                .json();
        api.kubectl("delete", "--filename", account).succeeded();

        assertThat(admitted.at("/spec/priority").asLong()).isEqualTo(2_000_000_000);
        assertThat(admitted.findValues("serviceAccountToken")).isEmpty();
        assertThat(api.get("daemonset", NAME).at("/spec/updateStrategy/rollingUpdate/maxSurge"))
                .hasToString("0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"k3s", "rke2"})
    void itsArgumentsKeepAJournal(String distro) {
        apply("journal/" + distro);
        List<String> arguments = pod().at("/containers/0/args")
                .valueStream()
                .map(word -> word.asText().replace("$(NODE_NAME)", "n1"))
                .toList();

        try (EtcdServer etcd = EtcdServer.start(EtcdServer.MEMBER).withKeys()) {
            TestNode node = new TestNode("n1", distro).servedBy(etcd);
            try (Programs.Running journal = node.tool().start(arguments)) {
                Programs.await("a base", () -> journal.errors().contains("Following etcd at"));
                etcd.put("/later", "than the base");
                long revision = etcd.revision();

                Programs.await(
                        "the change",
                        () -> node.tool()
                                        .run("download", "latest", "--at-revision", revision, "--to", own)
                                        .exit()
                                == 0);

                journal.signal("TERM")
                        .finish()
                        .exited(143)
                        .said("Keeping the journal in " + node.server.resolve("db/journal"));
            }
        }
    }
}
