package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StandInServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code restore --rejoin}, for the other servers of a k3s or RKE2 cluster after one has been restored. */
class RejoinIT {
    @ParameterizedTest
    @ValueSource(strings = {"k3s", "rke2"})
    void aServerJoinsTheRestoredOneAndKeepsItsSnapshotsAndItsOldData(String program) throws IOException {
        try (var first = new StandInServer(program, "n1").founded();
                var second = new StandInServer(program, "n2").founded()) {
            // A join takes etcd five seconds, so the old cluster is played by two that share their credentials.
            second.configured("token: secret\nserver: " + first.url());
            Path own = second.put("/registry/lost", "1").save();
            Path snapshot = first.put("/registry/saved", "1").save();
            first.machine.run("restore", snapshot, "--yes").succeeded();
            first.configured("token: secret\nserver: " + second.url());
            first.machine.run("restore", "--rejoin", "--yes").failed(1, "this is the server that was restored");

            String oldData = second.machine
                    .run("restore", "--rejoin", "--yes", "-o", "json")
                    .succeeded()
                    .json()
                    .at("/oldData/0")
                    .asText();

            assertThat(second.steps()).containsExactly("stop", "start");
            assertThat(second.header().path("cluster_id"))
                    .isEqualTo(first.header().path("cluster_id"));
            assertThat(second.keys()).containsExactly("saved");
            assertThat(own).isRegularFile();
            assertThat(Programs.run("grep", "-rlF", "/registry/lost", oldData).out())
                    .contains("/member/");

            second.machine
                    .run("restore", "--undo", Trees.parent(Path.of(oldData)), "--yes")
                    .failed(1, "cannot go back alone");

            // A second restore would have the ids of the first, so a member that still runs could crash it.
            assertThat(first.machine
                            .run("restore", snapshot, "--dry-run")
                            .succeeded()
                            .out())
                    .contains("n2-", "still answers");
            if (program.equals("rke2")) {
                second.stop();
            }
            first.machine
                    .run("restore", snapshot, "--yes")
                    .failed(1, "still answers", program.equals("k3s") ? "systemctl stop k3s" : "rke2-killall.sh");
            assertThat(first.keys()).containsExactly("saved");
            second.etcd().ifPresent(ProcessHandle::destroyForcibly);
            Programs.await("its end", () -> second.etcd().isEmpty());

            // The other server may boot while the restore is cut short.
            first.machine.interruptAt("Done: KeepCopy", "restore", snapshot, "--yes");
            try (var _ = new ServerSocket(second.peerPort, 1, InetAddress.getLoopbackAddress())) {
                first.machine.run("restore", snapshot, "--yes").failed(1, "still answers");
            }
            first.machine.run("restore", snapshot, "--yes").succeeded();
        }
    }

    @Test
    void withoutAJoinUrlItIsRefusedSinceTheServerWouldFoundANewCluster() {
        try (var node = new StandInServer("k3s", "n1").founded().put("/registry/live", "1")) {
            node.machine.run("restore", "--rejoin", "--yes").failed(2, "server:");

            assertThat(node.steps()).isEmpty();
            assertThat(node.keys()).containsExactly("live");
        }
    }

    @Test
    void aJoinUrlThatOnlyTheServiceHasWillDo() {
        try (var node = new StandInServer("k3s", "n2").start()) {
            node.withFlags("--server", node.url());
            node.machine.run("restore", "--rejoin", "--dry-run").failed(2, "no token");
            node.configured("token: secret");
            node.machine.run("restore", "--rejoin", "--dry-run").succeeded();

            node.withFlags().withVariable("K3S_URL", node.url());
            node.machine.run("restore", "--rejoin", "--dry-run").succeeded();

            assertThat(node.steps()).isEmpty();
        }
    }
}
