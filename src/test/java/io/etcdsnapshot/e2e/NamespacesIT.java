package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Cases that need a network or a disk of their own. */
class NamespacesIT {
    @Test
    void rootlessK3sIsNamedWithACommandThatWorks() {
        String url = "http://127.0.0.1:" + Programs.freePort();
        TestNode node = TestNode.of(EtcdServer.small()).listeningOn(url);
        String inside = """
                PATH=$PATH:/usr/sbin:/sbin ip link set lo up
                exec etcd --data-dir %s --listen-client-urls %s --advertise-client-urls %2$s --listen-peer-urls http://127.0.0.1:2380
                """.formatted(Programs.newDirectory(), url);
        try (var etcd = Programs.start(
                Map.of("ETCD_UNSUPPORTED_ARCH", "arm64"),
                List.of("unshare", "--user", "--map-root-user", "--net", "sh", "-ec", inside))) {
            Programs.await("etcd", () -> etcd.errors().contains("ready to serve client requests"));
            Programs.write(
                    node.data.resolve("rootless/child_pid"), "" + etcd.process().pid());

            Result outside = node.tool()
                    .run("save")
                    .failed(1, "rootless", "network namespace")
                    .neverSaid("Waiting");
            String line = outside.err().replaceFirst("(?s).*(nsenter .*?)\"\n.*", "$1");

            Result saved = Programs.run("sh", "-c", line.replace(" etcd-snapshot ", " " + Tool.PROGRAM + " "));
            assertThat(saved.succeededCleanly().saved()).isIn(node.files());
        }
        node.tool().inProcess().run("save", "--wait=0").failed(1, "not running");
    }

    @Test
    void aDiskWithNoInodesFailsTheDoctor() {
        Path disk = Programs.newDirectory();
        Result doctor = Tool.BARE
                .afterMounting("mount -t tmpfs -o nr_inodes=2 none %s; touch %1$s/last".formatted(disk))
                .run(
                        "doctor",
                        "--distro=etcd",
                        "--dir",
                        disk,
                        EtcdServer.small().flags());

        assertThat(doctor.exited(1).out()).containsPattern("free-space +(?i:fail) .* has 0 free inodes");
    }
}
