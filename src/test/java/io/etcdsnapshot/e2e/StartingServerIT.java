package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Relay;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A starting server respects no lock, so our safety lies in never touching its etcd directory. */
class StartingServerIT {
    private static final List<String> COMMANDS = List.of(
            "upload",
            "reconcile",
            "list",
            "verify",
            "status --max-age=36500d",
            "prune --dry-run",
            "prune",
            "delete absent");
    private static final String OLD = "on-demand-n1-1700000000";

    /** Runs every command but {@code save}, each to its end: there is a snapshot, a bucket and an API server. */
    private static void runTheOthers(Tool tool) {
        COMMANDS.forEach(command -> run(tool, command).succeeded());
        tool.run("download", "latest", "--to", Programs.newDirectory()).succeeded();
        assertThat(tool.run("doctor").neverSaid("unexpected").out())
                .containsPattern("s3-put +ok")
                .containsPattern("crd +ok");
    }

    private static Result run(Tool tool, String command) {
        return tool.run(List.of(command.split(" ")));
    }

    @Test
    void noCommandChangesAHalfBuiltDirectory() {
        var node = new TestNode("n1", "k3s").configured("cluster-init: true");
        ApiServer api = ApiServer.fresh();
        TestBucket bucket = Minio.plain().newBucket();
        // Outside the data directory, which has to stay as it is.
        Path snapshots = Programs.write(Programs.newDirectory().resolve("snapshots/" + OLD), Samples.contentFor(OLD))
                .getParent();
        Tool tool = node.tool()
                .inProcess()
                .with(
                        "--wait=0",
                        "--node-name=n1",
                        "--dir",
                        snapshots,
                        "--kubeconfig",
                        api.kubeconfig(),
                        bucket.flags());
        List<Runnable> stages = List.of(
                () -> node.data.toFile().mkdirs(),
                node::withCertificates,
                () -> node.etcd.toFile().mkdirs(),
                () -> Programs.write(node.etcd.resolve("name"), ""),
                () -> Programs.write(node.etcd.resolve("name"), EtcdServer.MEMBER),
                () -> node.listeningOn(EtcdServer.small().url()),
                () -> Programs.write(node.etcd.resolve("member/wal.tmp/0.wal"), ""));
        for (Runnable stage : stages) {
            stage.run();
            String before = TestNode.fingerprint(node.data);

            tool.run("save").failed(75, "etcd is not ready");
            runTheOthers(tool);
            assertThat(TestNode.fingerprint(node.data)).isEqualTo(before);
            assertThat(bucket.keys()).containsExactly(OLD);
            assertThat(api.records("/spec/snapshotName")).containsExactly(OLD, OLD);

            // So that upload and reconcile have work to do at the next stage too.
            bucket.remove(OLD);
            api.kubectl("delete", ApiServer.CRD, "--all").succeeded();
        }
    }

    @Test
    void aRealEtcdStartsUnderItsProperNameWhileEveryCommandRuns() {
        ApiServer api = ApiServer.fresh();
        TestBucket bucket = Minio.plain().newBucket();
        var node = new TestNode("n1", "k3s")
                .withCertificates()
                .configured("cluster-init: true")
                .in(api);
        // As empty as the new etcd, whose snapshot would otherwise be suspect.
        Programs.write(node.snapshots.resolve(OLD), new BoltFile().snapshot());
        Path traces = Programs.newDirectory();
        Tool traced = node.tool()
                .with(bucket.flags())
                .under(
                        "strace",
                        "-ff",
                        "--seccomp-bpf",
                        "-y",
                        "-e",
                        "trace=%file,flock,fcntl",
                        "-o",
                        traces.resolve("t"));
        Programs.Running save = traced.start("save", "--wait=2m");
        Programs.await("the save to wait", () -> save.errors().contains("Waiting up to"));
        Programs.run("flock", "--nonblock", node.data, "true").succeeded();

        var started = new AtomicBoolean();
        Task<Boolean> others = Task.start(() -> {
            do {
                runTheOthers(traced);
            } while (!started.get());
            return true;
        });
        // As a server does, this adopts any name that it finds.
        Path nameFile = node.etcd.resolve("name");
        String member = Files.exists(nameFile)
                ? Programs.read(nameFile)
                : Programs.read(Programs.write(nameFile, EtcdServer.MEMBER));
        try (var etcd = new EtcdServer(member, node.etcd, true)) {
            node.listeningOn(etcd.url());
            etcd.ready();
            started.set(true);
            others.join();

            String saved = save.finish().succeeded().saved();
            assertThat(node.files()).containsExactly(OLD, saved).isEqualTo(bucket.keys());
            assertThat(api.records("/spec/snapshotName")).containsExactly(OLD, saved, OLD, saved);
            assertThat(etcd.ctl("member", "list").out()).contains(", " + EtcdServer.MEMBER + ",");
        }
        List<String> calls =
                Programs.run("grep", "-rhF", node.etcd, traces).out().lines().toList();
        assertThat(calls)
                .isNotEmpty()
                .allMatch(call -> call.matches(
                        "(\\w*stat\\w*|f?access\\w*|readlink\\w*)\\(.*|open\\w*\\(.*O_RDONLY(?!.*O_CREAT).*"));
    }

    @Test
    void nothingCanBeAimedIntoEtcdsDirectory() throws IOException {
        TestNode node = TestNode.of(EtcdServer.small()).holding(Samples.names("on-demand-n1", 1));
        Path link = Files.createSymbolicLink(node.data.resolve("link"), node.etcd);
        String before = TestNode.fingerprint(node.etcd);

        for (String command : List.of(
                "save --dir %s",
                "delete name --dir %s",
                "list --log %s/name",
                "status --metrics-file %s/name",
                "download latest --to %s")) {
            run(node.tool().inProcess(), command.formatted(link)).failed(2, "inside etcd's own directory");
        }
        assertThat(TestNode.fingerprint(node.etcd)).isEqualTo(before);
    }

    @Test
    void aShellsFlockHoldsUsOff() {
        TestNode node = TestNode.of(EtcdServer.small());
        Programs.Running waiting;
        try (var _ = Programs.start(Map.of(), List.of("flock", node.data, "sleep", "600"))) {
            Programs.await(
                    "the lock",
                    () -> Programs.run("flock", "--nonblock", node.data, "true").exit() != 0);
            for (String command : List.of("save", "prune", "delete x")) {
                run(node.tool().inProcess().with("--wait=100ms"), command).failed(75, "holds the lock on " + node.data);
            }
            node.tool().inProcess().run("list").succeededCleanly();
            Programs.Running save = node.tool().start("save");
            waiting = save;
            Programs.await("the save to wait", () -> save.errors().contains("Waiting up to 1m"));
            assertThat(node.files()).isEmpty();
        }
        assertThat(waiting.finish().succeeded().saved()).isIn(node.files());
    }

    @Test
    void weHoldAShellsFlockOff() throws IOException {
        try (var relay = new Relay(EtcdServer.large().port()).holdingAfter(1 << 20)) {
            TestNode node = TestNode.of(EtcdServer.large()).listeningOn(relay.url());
            Programs.Running save = node.tool().start("save");
            relay.awaitHold();
            Programs.run("flock", "--nonblock", node.data, "true").exited(1);

            relay.release();
            save.finish().succeeded();
            Programs.run("flock", "--nonblock", node.data, "true").succeeded();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"k3s", "rke2"})
    void theDropInWaitsForTheLockAndCreatesNothingOnAFirstStart(String distro) {
        Path data = Programs.newDirectory().resolve(distro);
        String line = Programs.read(Path.of("packaging/examples/wait-for-snapshot-" + distro + ".conf"))
                .replaceFirst("(?s).*ExecStartPre=-(.*?)\n.*", "$1");
        List<String> command = List.of(
                line.replace("/var/lib/rancher/" + distro, data.toString()).split(" "));

        Programs.run(command);
        assertThat(data).doesNotExist();

        Programs.write(data.resolve("file"), "");
        Programs.run(command).succeeded();
        Programs.run(
                        "flock",
                        data,
                        command.stream()
                                .map(word -> word.matches("\\d+") ? "0.1" : word)
                                .toList())
                .exited(1);
    }
}
