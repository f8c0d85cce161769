package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * A restore on a kubeadm node whose kubelet systemd runs. The stand-in for systemctl only notes its calls, and the test starts the
 * real etcd and API server where a kubelet would. {@code scripts/real-nodes} has real kubelets.
 */
class KubeletIT {
    private static final String STARTING = "and starting the kubelet";

    private final List<AutoCloseable> running = new ArrayList<>();

    @AfterEach
    void stop() throws Exception {
        for (AutoCloseable each : running.reversed()) {
            each.close();
        }
    }

    /** A node that has no data yet, and no pod but etcd's. */
    private static Scene node(String name, String peerUrl) {
        var scene = new Scene();
        Programs.run("rm", "-r", scene.data.resolve("member")).succeeded();
        scene.pod(
                "etcd",
                List.of("--name=" + name, "--initial-advertise-peer-urls=" + peerUrl, "--data-dir=/var/lib/etcd"));
        Path systemctl = scene.machine.write(
                "usr/bin/systemctl", "#!/bin/sh\necho ExecStart=kubelet\necho \"$*\" >>\"$0.calls\"\n");
        Programs.run("chmod", "+x", systemctl).succeeded();
        return scene;
    }

    private static List<String> calls(Scene scene) {
        return Programs.read(scene.machine.root.resolve("usr/bin/systemctl.calls"))
                .lines()
                .filter(call -> !call.startsWith("cat "))
                .toList();
    }

    private EtcdServer etcd(String name, Scene scene, String peerUrl, String cluster) {
        var etcd = new EtcdServer(
                name,
                scene.data,
                true,
                "--listen-peer-urls=" + peerUrl,
                "--initial-advertise-peer-urls=" + peerUrl,
                "--initial-cluster=" + cluster);
        running.add(etcd);
        return etcd;
    }

    private static String peerUrl() {
        return "http://127.0.0.1:" + Programs.freePort();
    }

    @Test
    void itEndsThePodsItselfAndIsDoneOnlyOnceTheKubeletHasReported() {
        String peer = peerUrl();
        Scene scene = node("cp1", peer);
        EtcdServer etcd = etcd("cp1", scene, peer, "cp1=" + peer).ready().withKeys();
        var api = new ApiServer(List.of(etcd));
        running.add(api);
        String lease = "/registry/leases/kube-node-lease/cp1";
        etcd.put(lease, "before");
        Programs.run("rm", scene.snapshot).succeeded();
        etcd.ctl("snapshot", "save", scene.snapshot).succeeded();
        scene.machine.write("etc/api.crt", Programs.read(Pki.SHARED.ca()));
        scene.pod(
                "kube-apiserver",
                List.of("--secure-port=" + api.url().replaceFirst(".*:", ""), "--tls-cert-file=/etc/api.crt"));
        String seconds = "600." + Programs.freePort();
        scene.machine.write("etc/kubernetes/manifests/scheduler.json", """
                {"spec": {"containers": [{"name": "kube-scheduler", "command": ["sleep", "%s"]}]}}
                """.formatted(seconds));
        Programs.Running scheduler = Programs.start(Map.of(), List.of("sleep", seconds));
        Programs.Running stranger = Programs.start(Map.of(), List.of("sleep", seconds, "1"));
        running.addAll(List.of(scheduler, stranger));

        Machine.Running restore =
                scene.machine.start(scene.command("--yes", etcd.flags())).awaitWords("for etcd to answer");

        assertThat(calls(scene)).containsExactly("stop kubelet.service", "start kubelet.service");
        assertThat(List.of(scheduler.process().isAlive(), stranger.process().isAlive()))
                .containsExactly(false, true);
        etcd.restart();
        restore.awaitWords("for the kubelet to report");
        etcd.put(lease, "after");
        assertThat(restore.finish().succeeded().out()).contains("this node works", "sudo systemctl restart kubelet");
    }

    @Test
    void aNodeThatDoesNotComeUpIsNoSuccess() {
        Scene scene = node("cp1", peerUrl());

        Result result = scene.restore("--wait=100ms", "--endpoints=http://127.0.0.1:" + Programs.freePort());

        assertThat(result.exited(3).said("its etcd does not answer").out()).contains("does not work yet");
    }

    @Test
    void anEtcdThatTakesNoWritesIsNoSuccessAndTheCureIsNamed() {
        String peer = peerUrl();
        Scene scene = node("cp1", peer);
        EtcdServer etcd = etcd("cp1", scene, peer, "cp1=" + peer).ready().withKeys();
        Programs.run("rm", scene.snapshot).succeeded();
        etcd.ctl("snapshot", "save", scene.snapshot).succeeded();
        scene.pod("kube-apiserver", List.of("--secure-port=" + Programs.freePort()));

        Machine.Running restore =
                scene.machine.start(scene.command("--yes", etcd.flags())).awaitWords(STARTING);
        etcd.restart();
        etcd.ready().raiseAlarm(Alarm.NOSPACE);

        restore.finish().exited(3).said("takes no writes", "defrag --cluster", "alarm disarm");
    }

    @Test
    void ofThreeMembersEachWaitsAsFarAsItCanAndNamesOnlyThoseThatAreLeft() {
        List<String> peers = List.of(peerUrl(), peerUrl(), peerUrl());
        String cluster = "cp0=%s,cp1=%s,cp2=%s".formatted(peers.toArray());
        List<Scene> nodes = IntStream.range(0, 3)
                .mapToObj(i -> node("cp" + i, peers.get(i)))
                .toList();
        List<EtcdServer> members = IntStream.range(0, 3)
                .mapToObj(i -> etcd("cp" + i, nodes.get(i), peers.get(i), cluster))
                .toList();
        EtcdCluster.putOnceLed(members.getFirst().ready(), "/registry/saved", "1");
        members.forEach(EtcdServer::ready);
        Path snapshot = Programs.newDirectory().resolve("db");
        members.getFirst().ctl("snapshot", "save", snapshot).succeeded();

        nodes.getFirst()
                .machine
                .run(
                        "restore",
                        snapshot,
                        "--yes",
                        "--single-member",
                        members.getFirst().flags())
                .failed(1, "still answers", "cp1", "cp2");

        var outputs = new ArrayList<String>();
        for (int i = 0; i < 3; i++) {
            Machine.Running restore = nodes.get(i)
                    .machine
                    .start(
                            "restore",
                            snapshot,
                            "--yes",
                            "--bump-revision=1000",
                            members.get(i).flags());
            restore.awaitWords(STARTING);
            members.get(i).restart();
            outputs.add(restore.finish().succeeded().out().replaceFirst("(?s).*\nRestored ", ""));
        }

        assertThat(outputs.get(0))
                .contains("waits until most", "--member=cp1", "--member=cp2", "go back from the last of them");
        assertThat(outputs.get(1))
                .contains("this node works", "--member=cp2", "To go back to it")
                .doesNotContain("--member=cp0");
        assertThat(outputs.get(2))
                .contains("this node works", "Now have the kubelet")
                .doesNotContain("--member=");
    }

    @Test
    void aMaskedKubeletIsRefused() {
        Scene scene = node("cp1", peerUrl());
        scene.machine.write("usr/bin/systemctl", "#!/bin/sh\necho '# Unit kubelet.service is masked.'\n");

        scene.refuses(scene.command("--yes"), 1, "systemctl unmask kubelet");
    }
}
