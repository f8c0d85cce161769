package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StubEtcd;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiscoveryIT {
    private final EtcdServer etcd = EtcdServer.small();
    private final TestNode node = TestNode.of(etcd);
    private final Path directory = Programs.newDirectory();

    private static String installedAs(TestNode node, String distro) {
        return "mkdir -p /var/lib/rancher/%s; mount --bind %s /var/lib/rancher/%1$s\n".formatted(distro, node.data);
    }

    @ParameterizedTest
    @ValueSource(strings = {"k3s", "rke2"})
    void saveNeedsNoFlagsOnAServer(String distro) {
        Tool tool = Tool.BARE
                .afterMounting("mount -t tmpfs none /var/lib\n" + installedAs(node, distro))
                .withVariable("ETCDCTL_ENDPOINTS", "https://127.0.0.1:1");
        String name = tool.save();

        assertThat(EtcdServer.keysRestoredFrom(node.snapshots.resolve(name))).isEqualTo(etcd.keys());
        assertThat(tool.run("list", "-o", "json").out())
                .contains(
                        "file:///var/lib/rancher/" + distro + "/server/db/snapshots/" + name,
                        "etcd." + distro + ".cattle.io");
    }

    @Test
    void twoDistributionsNeedTheFlag() {
        Tool tool = Tool.BARE.afterMounting(
                "mount -t tmpfs none /var/lib\n" + installedAs(node, "k3s") + installedAs(node, "rke2"));
        tool.run("save").failed(2, "k3s and rke2", "--distro");
        assertThat(tool.save("--distro", "rke2")).isIn(node.files());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://0.0.0.0:PORT",
                "https://localhost:PORT",
                "https://etcd.invalid:PORT,https://0.0.0.0:PORT",
                "https://[::]:PORT"
            })
    void overriddenListenersAreStillReached(String urls) {
        node.listeningOn(urls.replace("PORT", "" + etcd.port()))
                .configured("etcd-arg: [name=custom, 'listen-client-urls=https://0.0.0.0:2379']");
        Programs.write(node.etcd.resolve("name"), "-3e0b0d3a");
        assertThat(node.tool().inProcess().save()).startsWith("on-demand-n1-");
    }

    @Test
    void aListenerThatTheCertificateDoesNotNameIsStillReached() {
        String url = "https://127.0.0.2:" + Programs.freePort();
        try (var odd = new EtcdServer("odd", directory, true, "--listen-client-urls", url)) {
            Programs.await("etcd", () -> odd.process().errors().contains("serving client"));
            assertThat(node.listeningOn(url).tool().inProcess().save()).isIn(node.files());
            node.tool().inProcess().run("save", "--endpoints", url).failed(1, "not made out to 127.0.0.2");
        }
    }

    @Test
    void kubeadmIsFoundFromItsManifest() {
        Path pki = directory.resolve("pki/etcd");
        Programs.write(pki.resolve("ca.crt"), Programs.read(Pki.SHARED.ca()));
        Pki.SHARED
                .issue("/CN=kube-etcd-healthcheck-client", Pki.KeyForm.PKCS1_RSA, "DNS:client", 365)
                .copyTo(pki.resolve("healthcheck-client"));
        Path manifest = Programs.write(directory.resolve("etcd.yaml"), """
                kind: Pod
                spec:
                  containers:
                  - name: etcd
                    command:
                    - etcd
                    - --name=cp1
                    - --data-dir=/var/lib/etcd
                    - --initial-advertise-peer-urls=https://127.0.0.1:2380
                    - --listen-client-urls=%s
                    - --trusted-ca-file=/etc/kubernetes/pki/etcd/ca.crt
                    volumeMounts:
                    - {name: etcd-certs, mountPath: /etc/kubernetes/pki/etcd}
                  volumes:
                  - {name: etcd-certs, hostPath: {path: %s}}
                """.formatted(etcd.url(), pki));
        Path varLib = Programs.newDirectory();
        Tool tool = Tool.BARE
                .afterMounting("mkdir -p %s/etcd; mount --bind %1$s /var/lib".formatted(varLib))
                .with("--etcd-manifest", manifest, "--node-name", "CP1");

        String name = tool.save();
        assertThat(name).startsWith("on-demand-cp1-");
        assertThat(EtcdServer.keysRestoredFrom(varLib.resolve("etcd-snapshot/snapshots/" + name)))
                .isEqualTo(etcd.keys());
        assertThat(tool.run("download", "latest", "--to", directory).succeeded().out())
                .startsWith("etcdutl snapshot restore " + directory.resolve(name))
                .contains("--initial-cluster=cp1=https://127.0.0.1:2380");
    }

    @ParameterizedTest
    @EnumSource
    void plainEtcdTakesEveryFormOfKey(Pki.KeyForm form) {
        Pki.Identity client = Pki.SHARED.issue("/CN=backup", form, "DNS:client", 365);
        String name = plain().withVariable("ETCDCTL_ENDPOINTS", "127.0.0.1:" + etcd.port())
                .withVariable("ETCDCTL_CACERT", Pki.SHARED.ca())
                .save("--cert", client.certificate(), "--key", client.key());
        assertThat(TestNode.namesButSummariesIn(directory)).containsExactly(name);
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void plainEtcdTakesAUserAndPassword() {
        try (var guarded = new EtcdServer("guarded", Programs.newDirectory(), false).ready()) {
            guarded.ctl("user", "add", "root:pass:MARKER").succeeded();
            guarded.ctl("auth", "enable").succeeded();
            Tool tool = plain().with(guarded.flags());

            tool.run("save").failed(1, "--user");
            tool.asProcess()
                    .run("save", "--debug", "--user", "root:wrong-MARKER")
                    .failed(1, "refused the user name or password")
                    .neverSaid("MARKER");
            assertThat(List.of(
                            tool.asProcess().save("--user", "root:pass:MARKER"),
                            tool.withVariable("ETCDCTL_PASSWORD", "pass:MARKER").save("--user", "root")))
                    .isEqualTo(TestNode.namesButSummariesIn(directory));
        }
    }

    @Test
    void endpointsAreTriedInTurnAndNeverMixed() {
        byte[] other = Samples.snapshot(64);
        try (var breaksOff = new StubEtcd(Arrays.copyOf(other, 100_000), other.length)) {
            String endpoints = "https://127.0.0.1:" + Programs.freePort() + "," + breaksOff.url() + "," + etcd.url();
            Result result = plain().with(etcd.flags())
                    .run("save", "--endpoints", endpoints)
                    .succeeded()
                    .said("refused the connection", "ended after", "from " + etcd.url());

            assertThat(TestNode.namesButSummariesIn(directory)).containsExactly(result.saved());
            assertThat(EtcdServer.keysRestoredFrom(directory.resolve(result.saved())))
                    .isEqualTo(etcd.keys());
        }
    }

    @Test
    void eachWayOfNotConnectingHasItsOwnSentence() {
        Pki stranger = new Pki();
        Pki.Identity foreign = stranger.identity("/CN=etcd-client");
        Tool tool = plain().with(etcd.flags());

        node.listeningOn("https://127.0.0.1:" + Programs.freePort())
                .tool()
                .inProcess()
                .run("save", "--wait=0")
                .failed(1, "refused the connection", "not running");
        tool.run("save", "--cacert", stranger.ca()).failed(1, "is not signed by the CA in " + stranger.ca());
        tool.run("save", "--cert", foreign.certificate(), "--key", foreign.key())
                .failed(1, "refused the client certificate");
        plain().run("save", "--endpoints", etcd.url(), "--cacert", Pki.SHARED.ca())
                .failed(1, "want of a client certificate");
        plain().run("save", "--endpoints", "http://127.0.0.1:" + etcd.port()).failed(1, "expects TLS");
        tool.run("save", "--key", Pki.SHARED.ca()).failed(1, "holds no PEM private key");
        try (var cleartext = new EtcdServer("cleartext", Programs.newDirectory(), false).ready()) {
            tool.run("save", "--endpoints", cleartext.url().replace("http", "https"))
                    .failed(1, "TLS");
            cleartext.process().signal("STOP");
            plain().run("save", "--endpoints", cleartext.url(), "--dial-timeout", "2s")
                    .failed(1, "did not answer within 2s");
        }
        assertThat(TestNode.namesIn(directory)).isEmpty();
    }

    /** A cleartext etcd answers a TLS greeting with a reset now and then; this listener always does. */
    @Test
    void aResetDuringTheHandshakeIsNotBlamedOnTheCertificate() throws IOException {
        try (var listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            Thread.startVirtualThread(() -> resetEachCaller(listener));
            plain().with(etcd.flags())
                    .run("save", "--endpoints", "https://127.0.0.1:" + listener.getLocalPort())
                    .failed(1, "hung up during the TLS handshake");
        }
    }

    private static void resetEachCaller(ServerSocket listener) {
        while (!listener.isClosed()) {
            try (Socket caller = listener.accept()) {
                caller.getInputStream().skipNBytes(1);
                caller.setSoLinger(true, 0);
            } catch (IOException ignored) {
                // The caller left first, or the test is over.
            }
        }
    }

    @Test
    void aLearnerIsRefused() {
        try (var leader = EtcdServer.start("leader")) {
            String peer = "http://127.0.0.1:" + Programs.freePort();
            leader.ctl("member", "add", "pupil", "--learner", "--peer-urls", peer)
                    .succeeded();
            try (var learner = EtcdServer.start(
                    "pupil",
                    "--listen-peer-urls",
                    peer,
                    "--initial-advertise-peer-urls",
                    peer,
                    "--initial-cluster-state=existing",
                    "--initial-cluster=leader=" + leader.peerUrl() + ",pupil=" + peer)) {
                node.listeningOn(learner.url()).tool().inProcess().run("save").failed(1, "is a learner");
            }
        }
    }

    @Test
    void nodesWithoutAnEtcdSayWhatTheyAre() {
        Programs.write(node.etcd.resolve("tombstone"), "");
        node.tool().inProcess().run("save").failed(1, "removed from the etcd cluster");

        new TestNode("n1", "k3s")
                .withCertificates()
                .configured("datastore-endpoint: postgres://u:MARKER@db")
                .tool()
                .run("save")
                .failed(1, "external datastore")
                .neverSaid("MARKER");
        new TestNode("n1", "rke2").knownAs("n1").tool().inProcess().run("save").failed(1, "rke2 agent");
        new TestNode("n1", "k3s").tool().inProcess().run("save").failed(1, "no k3s data directory");
    }

    @Test
    void aMissingSudoIsNamed() throws IOException {
        Files.setPosixFilePermissions(node.server, Set.of());
        // In a user namespace that maps nobody, even root has no privileges.
        Tool unprivileged = node.tool().under("unshare", "--user");
        unprivileged.run("save").failed(1, "permission denied", "sudo");
        unprivileged.run("list").failed(1, "permission denied", "sudo");
        Files.setPosixFilePermissions(node.server, PosixFilePermissions.fromString("rwx------"));
    }

    private Tool plain() {
        return Tool.BARE.inProcess().with("--distro", "etcd", "--dir", directory);
    }
}
