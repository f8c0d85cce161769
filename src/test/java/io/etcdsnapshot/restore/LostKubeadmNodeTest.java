package io.etcdsnapshot.restore;

import static io.etcdsnapshot.testbed.StoresConfig.to;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Stored;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a bare machine gets, so that {@code kubeadm init} brings a lost node back. {@code scripts/real-nodes} runs that. */
class LostKubeadmNodeTest {
    private static final AgeKey KEY = AgeKey.generate();
    private static final String GONE = "203.0.113.1";
    private static final String HERE = "127.0.0.1";

    private final Machine bare = new Machine();
    private final Path kubernetes = bare.root.resolve("etc/kubernetes");
    private String dataDir = "/var/lib/etcd";

    private static byte[] configMap(String namespace, String name, String key, String value) {
        ObjectNode map = Json.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        map.putObject("metadata").put("name", name).put("namespace", namespace);
        map.putObject("data").put(key, value);
        return Json.compact(map).getBytes(UTF_8);
    }

    /** Stores the snapshot and the keys of a node at this address, and leaves the bare machine only the store's settings. */
    private void lose(String address, BoltFile members) {
        var lost = new Scene().underKubeadm("cp1", Scene.URL);
        lost.machine.write("etc/kubernetes/pki/ca.crt", Programs.read(Pki.SHARED.ca()));
        Pki.SHARED
                .issue("/CN=kube-apiserver", Pki.KeyForm.SEC1, "DNS:cp1,IP:" + address, 30)
                .copyTo(lost.machine.root.resolve("etc/kubernetes/pki/apiserver"));
        lost.machine.write("etc/keys/enc.yaml", Stored.config("aescbc", Stored.KEY));
        lost.pod("kube-apiserver", List.of("--encryption-provider-config=/etc/keys/enc.yaml"));
        String server = "server: https://" + address + ":6443";
        members.ofVersion("3.5.0")
                .ofCluster("id")
                .put(
                        "/registry/configmaps/kube-system/kubeadm-config",
                        configMap("kube-system", "kubeadm-config", "ClusterConfiguration", """
                        apiVersion: kubeadm.k8s.io/v1beta4
                        kind: ClusterConfiguration
                        controlPlaneEndpoint: %s:6443
                        networking: {podSubnet: 203.0.113.16/28}
                        etcd: {local: {dataDir: %s}}
                        apiServer:
                          extraArgs: [{name: encryption-provider-config, value: /keys/enc.yaml}]
                          extraVolumes: [{hostPath: /etc/keys, mountPath: /keys}, {hostPath: /etc/audit.yaml, mountPath: /audit.yaml}]
                        """.formatted(
                                        address, dataDir)))
                .put(
                        "/registry/configmaps/kube-system/kubelet-config",
                        configMap("kube-system", "kubelet-config", "kubelet", "maxPods: 77"))
                .put(
                        "/registry/configmaps/kube-system/kube-proxy",
                        configMap("kube-system", "kube-proxy", "kubeconfig.conf", server))
                .put(
                        "/registry/configmaps/kube-public/cluster-info",
                        configMap("kube-public", "cluster-info", "kubeconfig", server));
        Programs.write(
                lost.machine.root.resolve("var/lib/etcd-snapshot/snapshots/a-cp1-1700000000"), members.snapshot());
        var nas = new StoresConfig().with("nas", "dir: " + Programs.newDirectory(), to(KEY), "include-keys: true");
        nas.on(lost.machine).run("upload", "--node-name", "cp1").succeededCleanly();
        nas.on(bare);
        Programs.run("install", "-D", "/bin/true", bare.root.resolve("usr/bin/kubeadm"))
                .succeeded();
    }

    private static BoltFile at(String address) {
        return new BoltFile().withMember("cp1", "https://" + address + ":2380");
    }

    private Result restore(Object... flags) {
        return bare.run("restore", "latest", "--identity", KEY.file(), "--yes", List.of(flags));
    }

    private List<Member> members() {
        return Scene.contentsOf(bare.root.resolve("var/lib/etcd/member/snap/db"))
                .members();
    }

    @Test
    void atItsOldAddressItKeepsItsCertificatesAndItsConfig() {
        lose(HERE, at(HERE));

        String out = restore().succeededCleanly().out();

        Path config = kubernetes.resolve("kubeadm-restored.yaml");
        assertThat(out)
                .contains(
                        "sudo kubeadm init --config=" + config,
                        "--ignore-preflight-errors=DirAvailable-",
                        "mounts " + bare.root + "/etc/audit.yaml,")
                .contains("sudo install -D -m 600 " + kubernetes + "/encryption-config.yaml " + bare.root
                        + "/etc/keys/enc.yaml")
                .doesNotContain("Start the service", "sed -E");
        assertThat(config)
                .content()
                .contains(
                        "advertiseAddress: \"" + HERE, "name: \"cp1\"", "controlPlaneEndpoint: " + HERE, "maxPods: 77");
        assertThat(kubernetes.resolve("pki/apiserver.key")).exists();
    }

    @Test
    void atAnotherAddressAllThatNamesTheOldOneChanges() {
        lose(GONE, at(GONE).withMember("cp2", "https://203.0.113.2:2380"));
        restore().failed(2, "does not have the address " + GONE, "--initial-cluster cp1=https://ADDRESS:2380");
        bare.write(
                "proc/net/route",
                "Iface Destination Gateway Flags RefCnt Use Metric Mask\nlo\t00000000\t0100007F\t0003\t0\t0\t0\t00000000\t0\n");

        String out = restore().succeededCleanly().out();

        assertThat(out)
                .contains(
                        "changes from " + GONE + " to " + HERE,
                        "Left out of the new cluster: cp2",
                        "get configmap kube-proxy",
                        "on every other node");
        assertThat(members())
                .singleElement()
                .extracting(Member::peerUrls)
                .isEqualTo(List.of("https://" + HERE + ":2380"));
        assertThat(kubernetes.resolve("kubeadm-restored.yaml"))
                .content()
                .contains("controlPlaneEndpoint: " + HERE + ":6443", "203.0.113.16/28");
        assertThat(TestNode.namesIn(kubernetes.resolve("pki"))).containsExactly("ca.crt");
    }

    @Test
    void aCertificateOfTheOldAddressThatIsHereAlreadyIsRefused() {
        lose(GONE, at(GONE));
        Pki.SHARED
                .issue("/CN=etcd", Pki.KeyForm.SEC1, "DNS:cp1,IP:" + GONE, 30)
                .copyTo(kubernetes.resolve("pki/etcd/peer"));

        restore("--initial-cluster=cp1=https://" + HERE + ":2380")
                .failed(1, "not made out to cp1 at " + HERE, "peer.crt");
    }

    @Test
    void theDataGoesWhereKubeadmWillLook() {
        dataDir = "/srv/etcd";
        lose(HERE, at(HERE));

        restore().failed(2, "will run this cluster's etcd on " + bare.root + dataDir);

        assertThat(restore("--distro=kubeadm", "--data-dir", bare.root + dataDir)
                        .succeededCleanly()
                        .out())
                .contains("sudo kubeadm init");
    }

    @Test
    void theMemberThatIsNamedComesBackAlone() {
        lose(GONE, at(GONE).withMember("cp2", "https://" + HERE + ":2380"));

        assertThat(restore("--member=cp2").succeededCleanly().out())
                .contains("the node cp2", "get configmap kubeadm-config");

        assertThat(members()).extracting(Member::name).containsExactly("cp2");
    }

    @Test
    void aNodeThatIsLeftIsToldWhenTheClusterGoesByALostOnesAddress() {
        BoltFile members = at(GONE).withMember("cp2", "https://" + HERE + ":2380");
        lose(GONE, members);
        var left = new Scene().underKubeadm("cp2", "https://" + HERE + ":2380").snapshotOf(members);

        assertThat(left.restore("--single-member").succeededCleanly().out())
                .contains("still goes by the address", "/etc/kubernetes/*.conf", "get configmap kube-proxy");
        assertThat(left.restore().succeededCleanly().out()).doesNotContain("still goes by the address");
    }

    @Test
    void aSnapshotFromBeforeTheNodeMovedIsSaidToGoByTheOldAddress() {
        BoltFile members = at(GONE);
        lose(GONE, members);
        var moved = new Scene().underKubeadm("cp1", "https://" + HERE + ":2380").snapshotOf(members);

        assertThat(moved.restore().succeededCleanly().out()).contains("still goes by the address", "/" + HERE + "/g");
    }
}
