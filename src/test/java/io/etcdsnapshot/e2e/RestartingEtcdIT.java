package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A save that finds this node's etcd down. */
class RestartingEtcdIT {
    private final Machine machine = new Machine();
    private final int port = Programs.freePort();
    private final String url = "https://127.0.0.1:" + port;
    private final TestNode node = TestNode.of(EtcdServer.small()).listeningOn(url);

    private Machine.Running waitingSave() {
        return machine.start("save", "--config", node.config, "--wait=2m").awaitWords("Waiting up to 2m");
    }

    private EtcdServer comeBack() {
        return new EtcdServer(EtcdServer.MEMBER, Programs.newDirectory(), true, "--listen-client-urls", url);
    }

    @Test
    void itWaitsWithoutTheLockAndThenSaves() {
        Machine.Running save = waitingSave();
        Programs.run("flock", "--nonblock", node.data, "true").succeeded();

        try (var _ = comeBack()) {
            assertThat(save.finish().succeededCleanly().saved()).isIn(node.files());
        }
    }

    @Test
    void anOpenPortIsNotYetAnAnswer() {
        try (var etcd = EtcdServer.start(EtcdServer.MEMBER)) {
            etcd.process().signal("STOP");
            Machine.Running save = machine.start(
                            "save", "--config", node.listeningOn(etcd.url()).config, "--wait=2m", "--dial-timeout=2s")
                    .awaitWords("Waiting up to 2m");
            etcd.process().signal("CONT");
            assertThat(save.finish().succeededCleanly().saved()).isIn(node.files());
        }
    }

    @Test
    void oneThatDiesAsWeAskIsWaitedFor() throws IOException {
        Machine.Running save;
        Socket asked;
        try (var dying = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            dying.setSoTimeout(60_000);
            save = machine.start("save", "--config", node.config, "--wait=2m");
            asked = dying.accept();
        }
        asked.close();
        save.awaitWords("Waiting up to 2m");

        try (var _ = comeBack()) {
            assertThat(save.finish().succeededCleanly().saved()).isIn(node.files());
        }
    }

    @Test
    void aWrongCertificateIsNotWaitedFor() {
        Programs.write(node.server.resolve("tls/etcd/server-ca.crt"), Programs.read(new Pki().ca()));
        Machine.Running save =
                machine.start("save", "--config", node.config, "--wait=1h").awaitWords("Waiting up to 1h");

        try (var _ = comeBack()) {
            save.awaitWords("level=fatal").finish().failed(1, "is not signed by");
            machine.run("save", "--config", node.config)
                    .failed(1, "is not signed by")
                    .neverSaid("Waiting");
        }
    }

    @Test
    void whenTheTimeIsUpItFailsAndLeavesARecord() {
        ApiServer api = ApiServer.fresh();

        machine.run("save", "--config", node.in(api).config, "--wait=1s")
                .failed(1, "etcd at " + url + " refused the connection", "not running");
        assertThat(api.records("/status/error/message"))
                .singleElement()
                .asString()
                .contains("refused the connection");
    }

    @Test
    void anEndpointThatWasGivenIsNotWaitedFor() {
        machine.run("save", "--config", node.config, "--endpoints", url)
                .failed(1, "refused the connection")
                .neverSaid("Waiting");
    }

    @Test
    void theUnitLeavesTheWaitingToUsAndHasALimit() {
        assertThat(Programs.read(Path.of("packaging/systemd/etcd-snapshot.service")))
                .doesNotContainPattern("(?m)^(After|Requires|Wants)=")
                .contains("\nTimeoutStartSec=4h\n", " --wait 10m\n");
    }
}
