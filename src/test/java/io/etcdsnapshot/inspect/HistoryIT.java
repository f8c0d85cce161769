package io.etcdsnapshot.inspect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

class HistoryIT {
    private static final String KEY = "/registry/configmaps/default/a";

    private final Machine machine = new Machine();
    private final TestBucket bucket = Minio.plain().newBucket();
    private int saves;

    /** A snapshot's time is its second, so each waits for the next. */
    private void save(EtcdServer etcd) {
        etcd.advanceBy(++saves);
        machine.run("save", etcd.flags(), bucket.flags(), "--dir", machine.root, "--accept")
                .succeeded();
    }

    private static void write(EtcdServer etcd, String value) {
        etcd.put(KEY, "{\"metadata\":{\"name\":\"a\"},\"data\":\"" + value + "\"}");
    }

    private List<String> history(HttpProxy proxy, Object... flags) {
        return machine.run(
                        "history",
                        "cm",
                        "a",
                        "-o=json",
                        bucket.flags(),
                        "--s3-endpoint",
                        proxy.url(),
                        "--dir",
                        machine.root,
                        List.of(flags))
                .succeededCleanly()
                .json()
                .path("snapshots")
                .valueStream()
                .map(step -> step.path("state").asText() + " "
                        + step.path("resourceVersion").asText())
                .toList();
    }

    private static long fetches(HttpProxy proxy) {
        return proxy.requests().stream()
                .filter(request -> request.method().equals("GET")
                        && request.uri().getPath().matches("(?!.*\\.metadata).*/on-demand-.*-\\d+"))
                .map(request -> request.uri().getPath())
                .distinct()
                .count();
    }

    @Test
    void aSavedFileIsVouchedForByItsCrcOnlyUntilAByteChanges() throws IOException {
        Path file = machine.root.resolve(machine.run("save", EtcdServer.small().flags(), "--dir", machine.root)
                .succeeded()
                .saved());
        byte[] bytes = Files.readAllBytes(file);
        var crc = new CRC32C();
        crc.update(bytes);
        assertThat(machine.root.resolve("." + file.getFileName() + ".summary"))
                .content()
                .contains("\"crc32c\":" + crc.getValue());
        assertThat(machine.run("get", file, "/registry/key-1")
                        .succeededCleanly()
                        .out())
                .contains("value 1");

        Programs.write(file, Samples.flipped(bytes, new String(bytes, ISO_8859_1).lastIndexOf("value 1")));

        assertThat(machine.run("get", file, "/registry/key-1")
                        .failed(1, "does not match its SHA-256")
                        .out())
                .isEmpty();
    }

    @Test
    void nothingIsConcludedAcrossARestoreThatKeptTheMembersId() {
        try (var etcd = EtcdServer.start("a");
                var proxy = new HttpProxy(bucket.minio().url(), (HttpProxy.Request _) -> HttpProxy.PASS)) {
            etcd.put("/registry/namespaces/kube-system", BoltFile.namespace("the-id"));
            etcd.advanceBy(50);
            write(etcd, "old");
            Path before = Programs.newDirectory().resolve("before");
            etcd.ctl("snapshot", "save", before).succeeded();
            write(etcd, "abandoned");
            save(etcd);

            etcd.process().close();
            Programs.run("rm", "-r", etcd.dataDir()).succeeded();
            Programs.run(
                            "etcdctl",
                            "snapshot",
                            "restore",
                            before,
                            "--data-dir",
                            etcd.dataDir(),
                            "--name=a",
                            "--initial-advertise-peer-urls",
                            etcd.peerUrl(),
                            "--initial-cluster=a=" + etcd.peerUrl())
                    .succeeded();
            etcd.restart();
            save(etcd.ready());

            assertThat(history(proxy, "--store=s3")).containsExactly("changed 53", "present 54");
        }
    }

    @Test
    void onlyTheSnapshotsThatCanTellSomethingNewAreFetched() {
        try (var etcd = EtcdServer.start("a");
                var proxy = new HttpProxy(bucket.minio().url(), (HttpProxy.Request _) -> HttpProxy.PASS)) {
            etcd.put("/registry/namespaces/kube-system", BoltFile.namespace("the-id"));
            for (Runnable change : List.<Runnable>of(
                    () -> write(etcd, "old"),
                    () -> write(etcd, "new"),
                    () -> etcd.ctl("del", KEY).succeeded())) {
                change.run();
                save(etcd);
                save(etcd);
            }

            List<String> fromDisk = history(proxy);
            assertThat(fromDisk)
                    .containsExactly(
                            "absent null", "deleted null", "unchanged 7", "changed 7", "unchanged 3", "present 3");
            assertThat(fetches(proxy)).isZero();

            assertThat(history(proxy, "--store=s3")).isEqualTo(fromDisk);
            assertThat(fetches(proxy)).isEqualTo(3);

            assertThat(history(proxy, "--store=s3", "--fetch-all")).isEqualTo(fromDisk);
            assertThat(fetches(proxy)).isEqualTo(6);
        }
    }
}
