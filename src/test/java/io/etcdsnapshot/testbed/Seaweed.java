package io.etcdsnapshot.testbed;

import io.etcdsnapshot.base.Lazy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A real SeaweedFS on loopback, as a second make of S3 store. Tests look into it with mc. */
public final class Seaweed {
    private static final Lazy<Seaweed> SHARED = new Lazy<>(Seaweed::new);
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private final int port = Programs.freePort();

    private Seaweed() {
        Path home = Programs.newDirectory();
        Path users = Programs.write(home.resolve("s3.json"), """
                {"identities": [{"name": "root", "actions": ["Admin", "Read", "List", "Tagging", "Write"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(Minio.USER, Minio.PASSWORD));
        List<String> ports = Stream.of(
                        "master.port",
                        "master.port.grpc",
                        "volume.port",
                        "volume.port.grpc",
                        "filer.port",
                        "filer.port.grpc",
                        "s3.port.grpc")
                .map(flag -> "-" + flag + "=" + Programs.freePort())
                .toList();
        Programs.Running process = Programs.start(
                Map.of(),
                Programs.words(
                        "weed",
                        "-logtostderr",
                        "server",
                        "-dir=" + home,
                        "-ip=127.0.0.1",
                        "-master.telemetry=false",
                        "-master.volumeSizeLimitMB=64",
                        "-volume.max=100",
                        "-volume.minFreeSpace=0",
                        "-filer.localSocket=" + home.resolve("f"),
                        "-s3",
                        "-s3.config=" + users,
                        "-s3.port=" + port,
                        "-s3.port.iceberg=0",
                        "-s3.localSocket=" + home.resolve("s"),
                        ports));
        Programs.awaitServer(
                process,
                () -> process.errors().contains("Start Seaweed S3 API Server")
                        && mc("ls", "m").exit() == 0);
    }

    public static Seaweed shared() {
        return SHARED.get();
    }

    /** The alias of this server is {@code m}. */
    public Result mc(Object... arguments) {
        return Minio.mcAt(url(), Minio.USER, Minio.PASSWORD, arguments);
    }

    public String newBucket(String... options) {
        String name = "weed-" + NUMBERS.incrementAndGet();
        mc("mb", List.of(options), "m/" + name).succeeded();
        return name;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }
}
