package io.etcdsnapshot.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.distribution.UnitFile;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.PingService;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs what the units run, and holds the alert rules to the metrics that this leaves. */
class TimersIT {
    private static final List<String> COMMANDS = List.of("save", "status", "verify", "drill");
    private static final Path ALERTS = Path.of("packaging/examples/alerts.yaml").toAbsolutePath();

    @AutoClose
    private static final EtcdServer ETCD =
            EtcdServer.start(EtcdServer.MEMBER).withKeys().withBootstrapData();

    private final NodeWithStores node = new NodeWithStores(ETCD);
    private final Path metrics = Programs.newDirectory();

    @AutoClose
    private final PingService service = new PingService();

    @BeforeEach
    void makeScratchSpace() {
        node.machine.environment.put("TMPDIR", Programs.newDirectory().toString());
    }

    private void configure(String more) {
        node.machine.write(
                "etc/etcd-snapshot/config.yaml",
                "metrics-dir: " + metrics + "\n"
                        + COMMANDS.stream()
                                .map(command -> command + "-ping-url: " + service.url("/" + command) + "\n")
                                .collect(joining())
                        + more);
    }

    private static String unitOf(String command) {
        return Programs.read(Path.of(
                "packaging/systemd", "etcd-snapshot" + (command.equals("save") ? "" : "-" + command) + ".service"));
    }

    private Result start(String command) {
        return node.run(commandOf(command));
    }

    private List<String> commandOf(String command) {
        Path root = node.machine.root;
        List<String> line = UnitFile.parse(
                        unitOf(command), "", new Host(Map.of(), root, root, root, true, Clock.systemUTC()))
                .command();
        assertThat(line).startsWith("/usr/bin/etcd-snapshot", command);
        return line.subList(1, line.size());
    }

    private List<String> samples(String command) {
        return Programs.read(metrics.resolve("etcd-snapshot-" + command + ".prom"))
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.substring("etcd_snapshot_".length()).replace("\"", ""))
                .toList();
    }

    @Test
    void eachSeesEveryStoreOfTheConfigAndLeavesItsOwnMetricsAndPings() {
        configure("max-age: 7h\n" + new StoresConfig().with("nas", node.inShare()));
        Machine.Running journal = node.machine.start("--config", node.node.config, commandOf("journal"));
        try (Task<Result> _ = journal.task()) {
            Programs.await(
                    "the journal to reach the share",
                    () -> node.run("status", "--max-lag=1m").err().lines().noneMatch(line -> line.contains("journal")));
        }
        journal.finish().succeededCleanly();
        COMMANDS.forEach(command -> start(command).succeededCleanly());

        assertThat(node.copies()).hasSize(2).allMatch(copy -> copy.matches("(local|nas) scheduled-n1-\\d+\\.z.*"));
        assertThat(service.pings())
                .containsExactlyElementsOf(COMMANDS.stream()
                        .flatMap(command -> Stream.of("/" + command + "/start", "/" + command))
                        .toList());
        for (String store : List.of("local", "nas")) {
            assertThat(samples("save")).contains("save_success{store=" + store + ",name=scheduled} 1");
            assertThat(samples("status"))
                    .contains(
                            "max_age_seconds{store=" + store + ",name=scheduled} 25200",
                            "suspect_files{store=" + store + ",name=scheduled} 0");
            assertThat(samples("verify"))
                    .contains("verify_success{store=" + store + "} 1", "verify_copies{store=" + store + "} 1");
            assertThat(samples("drill")).contains("drill_success{store=" + store + "} 1");
        }

        String all = TestNode.namesIn(metrics).stream()
                .map(file -> Programs.read(metrics.resolve(file)))
                .collect(joining());
        Programs.start(Map.of(), List.of("promtool", "check", "metrics"))
                .finish(all)
                .succeeded();
        assertThat(all)
                .contains(Pattern.compile("etcd_snapshot_\\w+")
                        .matcher(Programs.read(ALERTS))
                        .results()
                        .filter(name ->
                                !name.group().matches(".*(passed_over|last_copy_good)")) // Other tests see these.
                        .map(name -> "\n" + name.group() + "{")
                        .toList());
    }

    @Test
    void theRulesFireWhenTheyShould() {
        Programs.run(
                        "promtool",
                        "test",
                        "rules",
                        Path.of("src/test/resources/alerts-test.yaml").toAbsolutePath())
                .succeeded();
    }

    @Test
    void aStoreThatFailsShowsInEveryFileAndARunByHandDoesNotHideIt() {
        configure(new StoresConfig()
                .with("nas", "dir: " + node.share.resolve("unmounted"))
                .toString());
        assertThat(COMMANDS).map(command -> start(command).exit()).containsExactly(3, 1, 3, 1);
        node.run("verify", "--store", "local").succeeded();

        assertThat(service.pings())
                .filteredOn(ping -> !ping.endsWith("/start"))
                .hasSize(4)
                .allMatch(ping -> ping.endsWith("/fail"));
        assertThat(samples("save"))
                .contains("save_success{store=local,name=scheduled} 1", "save_success{store=nas,name=scheduled} 0");
        assertThat(samples("status"))
                .contains("store_up{store=nas,name=scheduled} 0")
                .noneMatch(line -> line.startsWith("suspect_files{store=nas"));
        assertThat(samples("verify")).contains("verify_success{store=local} 1", "verify_success{store=nas} 0");
        assertThat(samples("drill")).contains("drill_success{store=local} 1", "drill_success{store=nas} 0");
    }

    @Test
    void aSaveThatCannotBeginReplacesTheEarlierSuccess() {
        configure("");
        start("save").succeeded();
        configure("dir: " + node.share.resolve("unmounted") + "\n");
        start("save").exited(1);
        assertThat(samples("save")).contains("save_success{store=local,name=scheduled} 0");
    }

    @Test
    void aCopyThatIsNotGoodIsCounted() {
        configure("");
        start("save").succeeded();
        Programs.write(node.node.snapshots.resolve("scheduled-n1-1700000000"), "cut short");
        Programs.write(
                node.node.snapshots.resolve(node.run("save", "--name=scheduled").saved()),
                Samples.snapshot(1)); // Its summary tells of another.
        start("status").succeeded();
        start("verify").exited(1);
        assertThat(samples("status"))
                .contains("suspect_files{store=local,name=scheduled} 1", "damaged_files{store=local,name=scheduled} 1");
        assertThat(samples("verify"))
                .contains(
                        "verify_success{store=local} 0",
                        "verify_failed_copies{store=local} 2",
                        "verify_suspect_copies{store=local} 1");
    }

    @Test
    void metricsThatCannotBeWrittenCostNoSnapshot() {
        node.run("save", "--metrics-file", metrics.resolve("absent/save.prom")).failed(3, "cannot write", "save.prom");
        assertThat(node.copies()).hasSize(1);
    }

    @Test
    void theSaveKeepsADayAndAWeekUnlessTheConfigSaysOtherwise() {
        configure("name: by-hand\n");
        start("save").succeeded().said("with prefix scheduled", "keep-within=1d", "keep-daily=7");
        configure("keep-daily: 30\n");
        start("save").succeeded().said("keep-within=1d", "keep-daily=30");
    }

    @Test
    void aNodeThatStillHasFlagsInItsEnvironmentKeepsALocalCopyAndPrunesAndSendsNothing() {
        configure(new StoresConfig().with("nas", node.inShare()).toString());
        node.machine.environment.put("ETCD_SNAPSHOT_ARGS", "--scheduled --keep-daily 90 --s3-secret-key MARKER");

        for (int i = 0; i < 2; i++) {
            start("save").failed(3, "ETCD_SNAPSHOT_ARGS is set", "config.yaml").neverSaid("MARKER", "Applying");
        }
        assertThat(node.copies()).hasSize(2).allMatch(copy -> copy.startsWith("local scheduled-"));
        assertThat(samples("save")).contains("save_errors{store=local,name=scheduled} 1");
        Stream.of("status", "verify", "drill")
                .forEach(check ->
                        start(check).exited(check.equals("verify") ? 3 : 1).said("ETCD_SNAPSHOT_ARGS is set"));
        assertThat(service.pings()).allMatch(ping -> ping.matches(".*/(start|fail)"));

        // The unit of release 2 sets it so, until systemd has been reloaded.
        node.machine.environment.put("ETCD_SNAPSHOT_ARGS", "--scheduled");
        start("save").succeededCleanly();
    }

    @Test
    void anotherSeriesDoesNotHideThatTheTimersHasStopped() {
        configure("");
        node.run("save", "--name", "etcd-snapshot").succeeded();

        node.run("status").succeeded();
        start("status").failed(1, "no whole snapshot named scheduled", "--name watches another series");
        node.run("status", "--scheduled", "--name", "etcd-snapshot").succeeded();
    }

    @Test
    void aSaveThatIsSentPastTheServersRestrictionsStaysWithinThem() {
        Path other = Programs.newDirectory();
        configure("etcd-snapshot-restrictions: all\n");
        node.save();

        node.run("save", "--dir", other, "--s3", "--s3-bucket=theirs", "--prune", "--keep-last=1")
                .succeeded()
                .said("does not allow --dir or --s3-bucket");
        assertThat(other).isEmptyDirectory();
        assertThat(node.copies()).hasSize(2);
    }

    @Test
    void objectsInAnotherEtcdAreMissedButEventsAreNot() {
        node.node.configured("kube-apiserver-arg: etcd-servers-overrides=/events#https://a:2379;https://b:2379");
        start("save").succeededCleanly();

        node.node.configured(
                "kube-apiserver-arg: 'etcd-servers-overrides=/events#https://a:2379,/secrets#https://c:2379'");
        start("save").succeeded().said("keeps /secrets in another etcd");
        assertThat(node.run("doctor").out()).contains("etcd-overrides");
    }

    @Test
    void aStatusThatIsCutShortLeavesNoEarlierSuccess() {
        configure("");
        start("save").succeeded();
        start("status").succeeded();
        node.run("status", "--scheduled", "--store", "s3").exited(2);
        assertThat(samples("status"))
                .contains("store_up{store=s3,name=scheduled} 0")
                .noneMatch(line -> line.startsWith("stale{store=local"));
    }

    @Test
    void theDrillSaysWhichStoreItHasNoKeyFor() {
        AgeKey key = AgeKey.generate();
        String stores = new StoresConfig()
                .with("nas", node.inShare(), StoresConfig.to(key))
                .toString();
        configure(stores);
        start("save").succeeded();
        start("drill").succeeded().said("The store nas is not drilled");
        assertThat(start("drill").out()).contains("Never proved: that the copies in the store nas can be decrypted");
        assertThat(samples("drill"))
                .filteredOn(line -> line.contains("nas"))
                .containsExactly("drill_passed_over{store=nas} 1");
        node.run("drill", "--store", "nas", "--scheduled").exited(1);

        configure(stores + "identity: " + key.file() + "\n");
        start("drill").succeededCleanly();
        assertThat(samples("drill")).contains("drill_success{store=nas} 1");

        configure(stores);
        assertThat(start("drill").succeeded().out())
                .contains("Never proved: that an etcd starts")
                .doesNotContain("decrypted");
        start("status").succeeded();
        assertThat(samples("status"))
                .anyMatch(line -> line.matches("drilled_timestamp_seconds\\{store=nas.* [1-9]\\d+"))
                .contains("booted_timestamp_seconds{store=nas,name=scheduled} 0");
    }

    /** systemd ends a unit that takes too long in this way. */
    @Test
    void aRunThatIsTerminatedReportsItsFailure() throws IOException {
        Path file = metrics.resolve("save.prom");
        try (var _ = DirectoryLock.tryAcquire(node.node.data).orElseThrow();
                var save = node.node.tool().start("save", "--ping-url", service.url("/a"), "--metrics-file", file)) {
            Programs.await("the wait", () -> save.errors().contains("for the lock"));
            save.signal("TERM").finish().exited(143);
        }
        assertThat(service.pings()).containsExactly("/a/start", "/a/fail");
        assertThat(Programs.read(file)).contains("save_success{store=\"local\"} 0");
    }

    /** MinIO's health check is the one page here that is served over TLS. It has none for /start. */
    @Test
    void aServicesCertificateIsChecked() {
        Tool list =
                node.node.tool().with("verify", "--ping-url", Minio.overTls().url() + "/minio/health/live");
        assertThat(list.run().succeeded().lines("warning"))
                .filteredOn(line -> line.contains("cannot be reached"))
                .hasSize(2);
        list.withVariable("SSL_CERT_FILE", Pki.SHARED.ca())
                .run()
                .succeeded()
                .neverSaid("cannot be reached", "the end of this run");
    }

    @Test
    void allFourHaveTheSameSandbox() {
        assertThat(COMMANDS.stream()
                        .map(TimersIT::unitOf)
                        .map(unit -> unit.substring(unit.indexOf("CapabilityBoundingSet=")))
                        .distinct())
                .hasSize(1);
    }
}
