package io.etcdsnapshot.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What we learn from kubeadm's static pods. */
class ManifestsIT {
    private final EtcdServer etcd = EtcdServer.small();
    private final Machine machine = new Machine();
    private final Path pki = machine.root.resolve("pki");

    @BeforeEach
    void issueCertificates() {
        Programs.write(pki.resolve("etcd/ca.crt"), Programs.read(Pki.SHARED.ca()));
        Pki.SHARED.identity("/CN=etcd-client").copyTo(pki.resolve("apiserver-etcd-client"));
    }

    private Path manifest(String container, String... flags) {
        return machine.write("etc/kubernetes/manifests/" + container + ".yaml", """
                metadata: {name: %s, namespace: kube-system, labels: {tier: control-plane}}
                spec:
                  containers:
                  - name: %1$s
                    command: [%1$s, "%s"]
                    env:
                    - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
                    - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
                    - {name: TIER, valueFrom: {fieldRef: {fieldPath: "metadata.labels['tier']"}}}
                    - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
                    - {name: PORT, value: "%d"}
                    - {name: URL, value: "https://127.0.0.1:$(PORT)"}
                    - {name: EARLY, value: "$(LATE)"}
                    - {name: LATE, value: late}
                    - {name: ETCD_LISTEN_CLIENT_URLS, value: "$(URL)"}
                    volumeMounts:
                    - {name: node, mountPath: /etc/kubernetes/pki, subPath: pki}
                    - {name: node, mountPath: /var/lib}
                  volumes:
                  - {name: node, hostPath: {path: %s}}
                """.formatted(
                        container, String.join("\", \"", flags), etcd.port(), machine.root));
    }

    private Path apiServerAt(String servers) {
        return manifest(
                "kube-apiserver",
                "--etcd-servers=" + servers,
                "--etcd-cafile=/etc/kubernetes/pki/etcd/ca.crt",
                "--etcd-certfile=/etc/kubernetes/pki/apiserver-etcd-client.crt",
                "--etcd-keyfile=/etc/kubernetes/pki/apiserver-etcd-client.key");
    }

    private String restoreCommand() {
        machine.run("save").succeededCleanly();
        return machine.run("download", "latest", "--to", Programs.newDirectory())
                .succeeded()
                .out();
    }

    @ParameterizedTest
    @CsvSource({
        "$(NODE_NAME),cp1",
        "$(POD_NAME).$(TIER),etcd-cp1.control-plane",
        "$$(NODE_NAME)-$PORT-$(,$(NODE_NAME)-$PORT-$(",
        "$(EARLY),<value of LATE>",
        "$(POD_IP),<value of POD_IP>"
    })
    void variablesAreExpandedAsTheKubeletDoes(String written, String meant) {
        manifest("etcd", "--name=" + written, "--initial-advertise-peer-urls=https://127.0.0.1:2380");

        assertThat(restoreCommand()).contains("--initial-cluster=" + meant + "=https://127.0.0.1:2380");
    }

    @Test
    void theNodesNameIsTheOneInTheKubeletsCertificate() {
        manifest("etcd", "--name=$(NODE_NAME)", "--initial-advertise-peer-urls=https://127.0.0.1:2380");
        machine.write(
                "var/lib/kubelet/pki/kubelet-client-current.pem",
                Programs.read(
                        Pki.SHARED.identity("/O=system:nodes/CN=system:node:n1").certificate()));

        assertThat(restoreCommand()).contains("--name=n1 ");
    }

    @Test
    void aVariableThatWeCannotTellMattersOnlyIfWeNeedIt() {
        manifest("etcd", "--listen-client-urls=https://$(POD_IP):2379,$(URL)", "--data-dir=/var/lib/$(POD_IP)");
        machine.run("save").succeededCleanly();

        Path file = manifest("etcd", "--listen-client-urls=https://$(POD_IP):2379");
        machine.run("save").failed(1, "--listen-client-urls in " + file + " depends on $(POD_IP)", "--endpoints");
        machine.run("save", "--name=given", "--endpoints", etcd.url()).succeededCleanly();

        manifest("etcd", "--trusted-ca-file=/$(NOWHERE)/ca.crt");
        machine.run("save").failed(1, "--trusted-ca-file", "$(NOWHERE)");
        machine.run("save", "--name=all-given", etcd.flags()).succeededCleanly();
    }

    @Test
    void aSeparateLogDirectoryIsEtcdsOwn() {
        manifest("etcd", "--wal-dir=/var/lib/wal");

        machine.run("save", "--dir", machine.root.resolve("wal")).failed(2, "inside etcd's own directory");
        machine.run(
                        "save",
                        "--distro=kubeadm",
                        "--data-dir",
                        Programs.newDirectory(),
                        "--dir",
                        machine.root.resolve("wal"))
                .failed(2, "inside etcd's own directory");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--debug=false", "--distro=kubeadm"})
    void anExternalEtcdIsReachedAsTheApiServerReachesIt(String flag) {
        apiServerAt("https://127.0.0.1:" + Programs.freePort() + ",$(URL)");

        String name = machine.run("save", flag)
                .succeeded()
                .said("refused the connection", "from " + etcd.url())
                .saved();

        assertThat(machine.root.resolve("var/lib/etcd-snapshot/snapshots/" + name))
                .isNotEmptyFile();
        assertThat(machine.finding("certificates", flag)).startsWith("ok");
        assertThat(machine.finding("peer-address", flag)).startsWith("skip");
    }

    @Test
    void whatTheOperatorSaysOfAnExternalEtcdStillCounts() {
        Path file = apiServerAt("https://$(POD_IP):2379");
        machine.run("save").failed(1, "--etcd-servers in " + file + " depends on $(POD_IP)");

        machine.environment.put("ETCDCTL_ENDPOINTS", etcd.url());
        machine.run("save", etcd.flags().subList(2, etcd.flags().size())).succeededCleanly();
    }
}
