package io.etcdsnapshot.journal.write;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a week's journal costs, as rows of scripts/bench. The tests do not run it. */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class WeekBenchmark {
    private static final List<String> STORES = List.of("first", "second", "third");

    private final AgeKey key = AgeKey.generate();
    private final Instant end = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    private final AtomicLong traffic = new AtomicLong();

    @AutoClose
    private final HttpProxy proxy = new HttpProxy(Minio.plain().url(), (request, server) -> {
        HttpProxy.Reply reply = server.get();
        traffic.addAndGet(reply.body().length()
                + (reply.headers() + "" + request.uri() + request.headers().entrySet()).length());
        return reply;
    });

    private static void row(String work, String result, String memory) {
        Programs.unchecked(() -> Files.writeString(
                Path.of(System.getProperty("rows")),
                "| journal, " + work + " | 1 | " + result + " | | | " + memory + " |\n",
                CREATE,
                APPEND));
    }

    @Test
    void aQuietWeek() {
        Path vault = Programs.newDirectory();
        var node = new SimulatedNode("n1", end.minus(Duration.ofDays(7)));
        node.sendTo(vault);

        node.quietFor(7);

        List<Path> files = Script.files(vault, "");
        assertThat(files).hasSizeGreaterThan(2000);
        row(
                "a quiet week",
                files.size() + " uploads of " + sizeOf(files) + "; " + sizeOf(Script.files(node.snapshots, ""))
                        + " on the node",
                "");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7})
    void threeBusyNodes(int days) {
        List<TestBucket> buckets =
                STORES.stream().map(_ -> Minio.plain().newBucket()).toList();
        // Each cuts its segments at other times.
        List<SimulatedNode> nodes = Task.map(List.of(1, 2, 3), 2, number -> {
            var node = new SimulatedNode(
                            "n" + number, end.minus(Duration.ofDays(days)).minusMillis(number))
                    .busyFor(days);
            upload(node, buckets);
            return node;
        });
        SimulatedNode node = nodes.getFirst();
        String length = days == 1 ? "a day" : "a week";
        List<Path> files = Script.files(node.snapshots.resolve(JournalFolder.NAME), "");
        row(length + " on each node", files.size() + " files of " + sizeOf(files), "");
        Path config = configOf(buckets, proxy.url());
        List<Object> here = List.of("--config", config, "--dir", node.snapshots, "--node-name", node.name);
        List<Object> elsewhere =
                List.of("--config", config, "--dir", Programs.newDirectory(), "--identity", key.file());
        Instant accident = end.minusSeconds(60);

        measure(
                "status of a bucket with " + length + " of three nodes",
                "status",
                here,
                "--store=first",
                "--max-lag=1h");
        measure(
                "restore --at from three such buckets",
                "restore",
                "latest",
                elsewhere,
                "--at",
                accident,
                "--yes",
                "--data-dir",
                Programs.newDirectory());
        measure("history of one object from one", "history", "configmap", "app-7", elsewhere, "--store=first");
        measure("verify of one", "verify", elsewhere, "--store=first");
    }

    private Path configOf(List<TestBucket> buckets, String endpoint) {
        var stores = new StoresConfig();
        IntStream.range(0, STORES.size())
                .forEach(i -> stores.with(
                        STORES.get(i), StoresConfig.at(endpoint, buckets.get(i).name()), StoresConfig.to(key)));
        return Programs.write(Programs.newDirectory().resolve("config.yaml"), "distro: etcd\n" + stores);
    }

    /** By the real journal, which finds no etcd. Each bucket gets one snapshot too. */
    private void upload(SimulatedNode node, List<TestBucket> buckets) {
        Tool tool = Tool.BARE.with(
                "--config", configOf(buckets, Minio.plain().url()), "--dir", node.snapshots, "--node-name", node.name);
        String snapshot =
                "on-demand-" + node.name + "-" + end.minusSeconds(3600).getEpochSecond();
        Programs.write(node.snapshots.resolve(snapshot), node.snapshot());
        tool.run("upload", snapshot).succeeded();
        List<String> layout = Script.layout(node.snapshots);
        long chains = Script.files(node.snapshots, "*.json").size();
        try (Programs.Running _ = tool.start("journal", "--keep=30d", "--endpoints=127.0.0.1:" + Programs.freePort())) {
            for (TestBucket bucket : buckets) {
                Programs.await("the upload", () -> {
                    Interrupted.sleep(Duration.ofSeconds(2));
                    List<String> keys = bucket.allKeys();
                    return Script.layout(keys).containsAll(layout)
                            && keys.stream()
                                    .anyMatch(name -> name.matches(".*-" + node.name + "\\..*index")
                                            && Script.tellsAll(bucket, name, chains));
                });
            }
        }
    }

    private void measure(String work, Object... command) {
        Path figures = Programs.newDirectory().resolve("figures");
        int requests = proxy.requests().size();
        traffic.set(0);

        Tool.BARE
                .under("time", "--format=%e %M", "--output", figures)
                .run(command)
                .succeeded();

        String[] taken = Programs.read(figures).strip().split(" ", -1);
        row(
                work,
                (proxy.requests().size() - requests) + " requests, " + Text.bytes(traffic.get()) + ", " + taken[0]
                        + " s",
                Long.parseLong(taken[1]) / 1024 + " MiB");
    }

    private static String sizeOf(List<Path> files) {
        return Text.bytes(
                files.stream().mapToLong(file -> file.toFile().length()).sum());
    }
}
