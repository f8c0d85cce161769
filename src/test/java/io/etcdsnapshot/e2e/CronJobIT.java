package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.SqliteNode;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The manifests in {@code packaging/kubernetes}, on a real API server. {@code scripts/try-image} tries their mounts. */
class CronJobIT {
    private final ApiServer api = ApiServer.fresh();
    private final Path account = Programs.newDirectory();
    private final Path manifests = Programs.newDirectory().resolve("manifests.yaml");

    /** Returns the pod's spec. */
    private JsonNode apply(String distro) {
        Path overlay = Path.of("packaging/kubernetes", distro).toAbsolutePath();
        Programs.write(
                manifests,
                Programs.run("kubectl", "kustomize", overlay).succeeded().out());
        // Without the flag for kube-system that ApiServer adds, which would refuse the Role in default.
        assertThat(Programs.run("kubectl", "--kubeconfig", api.kubeconfig(), "apply", "--filename", manifests)
                        .succeeded()
                        .err())
                .isEmpty();
        return api.get("cronjob", "etcd-snapshot").at("/spec/jobTemplate/spec/template/spec");
    }

    @AfterEach
    void leaveTheSharedServerAsItWas() {
        Programs.run("kubectl", "--kubeconfig", api.kubeconfig(), "delete", "--wait=false", "--filename", manifests)
                .succeeded();
    }

    /** Fills a directory as the kubelet fills the pod's volume. */
    private void mountAccount(JsonNode pod) {
        String name = pod.findValue("projected").at("/sources/0/configMap/name").asText();
        String kubeconfig = api.get("configmap", name).at("/data/kubeconfig").asText();
        String token = api.kubectl(
                        "create", "token", pod.path("serviceAccountName").asText())
                .succeeded()
                .out();
        Programs.write(account.resolve("kubeconfig"), here(kubeconfig));
        Programs.write(account.resolve("ca.crt"), Programs.read(Pki.SHARED.ca()));
        Programs.write(account.resolve("token"), token);
    }

    private String here(String text) {
        return text.replace("/etc/account", account.toString())
                .replace("https://127.0.0.1:6443", api.url())
                .replace("$(NODE_NAME)", "n1");
    }

    private List<String> arguments(JsonNode pod) {
        return pod.at("/containers/0/args")
                .valueStream()
                .map(word -> here(word.asText()))
                .toList();
    }

    private Result asAccount(String request) {
        return Programs.run("kubectl", "--kubeconfig", account.resolve("kubeconfig"), List.of(request.split(" ", -1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"k3s", "rke2"})
    void theServiceAccountKeepsTheRecords(String distro) {
        JsonNode pod = apply(distro);
        mountAccount(pod);
        api.withNode(distro, "n1", EtcdServer.MEMBER, "127.0.0.1").withExtraMetadata(distro);
        TestNode node = new TestNode("n1", distro).servedBy(EtcdServer.small());
        assertThat(node.kubeconfig()).doesNotExist();

        // The first save makes the ConfigMap. The second changes it, and removes a record whose file has gone.
        Result first = node.tool().inProcess().run(arguments(pod)).succeededCleanly();
        assertThat(node.snapshots.resolve(first.saved()).toFile().delete()).isTrue();
        String saved = node.tool()
                .run(arguments(pod), "--name=second")
                .succeededCleanly()
                .saved();

        assertThat(api.records("/spec/snapshotName")).containsExactly(saved);
        assertThat(api.entries(distro)).hasSize(1).containsOnlyKeys("local-" + saved);
        assertThat(api.get("node", "n1").at("/metadata/annotations").toString()).contains("local-snapshots-timestamp");
        assertThat(api.get("events", "--namespace=default").findValuesAsText("reason"))
                .contains("ETCDSnapshotCreated", "ETCDSnapshotDeleted");
    }

    @Test
    void theServiceAccountCanDoNoMore() {
        mountAccount(apply("k3s"));
        asAccount("get etcdsnapshotfiles").succeeded();

        assertThat(List.of(
                        "get secrets --namespace=kube-system",
                        "get secret k3s-serving --namespace=kube-system",
                        "get configmap coredns --namespace=kube-system",
                        "get pods --all-namespaces",
                        "create token etcd-snapshot --namespace=kube-system",
                        "delete node n1"))
                .allSatisfy(request ->
                        asAccount(request).exited(1).said("forbidden", "serviceaccount:kube-system:etcd-snapshot"));
    }

    @Test
    void onSqliteThePodSavesWithNoTokenAndDoubtsAFileThatNobodyWrites() {
        JsonNode pod = apply("k3s-sqlite");
        var node = new SqliteNode().withSample();
        node.machine.environment.put("KUBERNETES_SERVICE_HOST", "127.0.0.1");

        node.run(arguments(pod)).succeededCleanly();
        assertThat(pod.findValues("serviceAccountToken")).isEmpty();

        Programs.run("touch", "--date=-1 hour", node.file).succeeded();
        node.run(arguments(pod)).failed(3, "nothing has written");
    }

    @Test
    void onKubeadmThePodHasNoToken() {
        JsonNode pod = apply("kubeadm");

        assertThat(arguments(pod)).contains("--distro=kubeadm").noneMatch(word -> word.contains("kubeconfig"));
        assertThat(pod.findValues("serviceAccountToken")).isEmpty();
        assertThat(api.get("serviceaccount", "etcd-snapshot")
                        .path("automountServiceAccountToken")
                        .asText())
                .isEqualTo("false");
        assertThat(pod.findValues("hostPath"))
                .isNotEmpty()
                .noneMatch(volume -> Path.of("/etc/kubernetes/admin.conf")
                        .startsWith(volume.path("path").asText()));
    }
}
