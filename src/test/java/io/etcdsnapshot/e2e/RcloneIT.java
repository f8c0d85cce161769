package io.etcdsnapshot.e2e;

import static io.etcdsnapshot.testbed.StoresConfig.to;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** The manual's recipe for an SFTP server. */
class RcloneIT {
    private static Programs.Running serve(Map<String, String> environment, String ready, Object... arguments) {
        Programs.Running server = Programs.start(environment, Programs.words("rclone", "serve", List.of(arguments)));
        Programs.awaitServer(server, () -> server.errors().contains(ready));
        return server;
    }

    @Test
    void copiesReachAnSftpServerAndOutlastARestartOfRclone() throws IOException {
        AgeKey key = AgeKey.generate();
        Path remote = Programs.newDirectory();
        Files.createDirectories(remote.resolve("backups/etcd"));
        int sftp = Programs.freePort();
        int s3 = Programs.freePort();
        Path config = Programs.write(Programs.newDirectory().resolve("rclone.conf"), """
                [nas]
                type = sftp
                host = 127.0.0.1
                port = %d
                user = backup
                pass = %s""".formatted(
                sftp, Programs.run("rclone", "obscure", "password").succeeded().out()));
        Supplier<Programs.Running> gateway = () -> serve(
                Map.of(
                        "RCLONE_CONFIG",
                        config.toString(),
                        "RCLONE_AUTH_KEY",
                        "\"" + Minio.USER + "," + Minio.PASSWORD + "\""),
                "Starting s3 server",
                "s3",
                "nas:backups",
                "--addr",
                "127.0.0.1:" + s3,
                "--dir-cache-time",
                "0");
        NodeWithStores site = new NodeWithStores(EtcdServer.large())
                .with(new StoresConfig()
                        .with("sftp", StoresConfig.at("http://127.0.0.1:" + s3, "etcd"), to(key), "keep-last: 1"));

        try (var _ = serve(
                Map.of(),
                "SFTP server listening",
                "sftp",
                remote,
                "--addr",
                "127.0.0.1:" + sftp,
                "--user",
                "backup",
                "--pass",
                "password")) {
            try (var _ = gateway.get()) {
                site.run("doctor").succeeded();
                site.save();
            }
            try (var _ = gateway.get()) {
                String name = site.save("--prune");
                site.run("verify", "--store", "sftp", "--identity", key.file()).succeededCleanly();

                Path folder = remote.resolve("backups/etcd/prod");
                assertThat(TestNode.namesIn(folder)).containsExactly(".metadata", name + ".zst.age");
                assertThat(key.open(folder.resolve(name + ".zst.age"), "zstd -d"))
                        .hasSameBinaryContentAs(site.node.snapshots.resolve(name));
            }
        }
    }
}
