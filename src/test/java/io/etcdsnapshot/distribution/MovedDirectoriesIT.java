package io.etcdsnapshot.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code etcd-arg} can move etcd's directories, and then only etcd's own config tells where they are. */
class MovedDirectoriesIT {
    private final Machine machine = new Machine();
    private final TestNode node = new TestNode("n1", "k3s").withCertificates().configured("cluster-init: true");
    private final Path other = Programs.newDirectory().resolve("other");

    @ParameterizedTest
    @CsvSource({"wal-dir,''", "data-dir,member/wal"})
    void theyAreAwaitedFoundAndLeftAlone(String key, String below) {
        Path wal = other.resolve(below);
        Programs.write(node.etcd.resolve("name"), EtcdServer.MEMBER);
        Programs.write(node.etcd.resolve("config"), key + ": " + other);
        machine.run("save", "--config", node.config, "--wait=0").failed(75, wal + " does not exist yet");

        try (var etcd = new EtcdServer(EtcdServer.MEMBER, node.etcd, true, "--" + key, other).ready()) {
            Programs.write(node.etcd.resolve("config"), key + ": " + other + "\nlisten-client-urls: " + etcd.url());

            assertThat(machine.run("save", "--config", node.config, "--wait=0")
                            .succeededCleanly()
                            .saved())
                    .isIn(node.files());
            machine.run("save", "--config", node.config, "--dir", wal).failed(2, "inside etcd's own directory");
        }
    }

    @Test
    void pathsThatHoldOnlyInsideAContainerCostNoSnapshot() {
        Programs.write(node.etcd.resolve("name"), EtcdServer.MEMBER);
        Programs.write(node.etcd.resolve("member/snap/db"), "");
        Programs.write(
                node.etcd.resolve("config"),
                "wal-dir: " + other + "\nlisten-client-urls: "
                        + EtcdServer.small().url());

        machine.run("save", "--config", node.config, "--wait=0").succeededCleanly();
    }
}
