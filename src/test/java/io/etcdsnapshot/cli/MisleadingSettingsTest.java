package io.etcdsnapshot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings that do not do what they seem to. None may cost a snapshot, or pass in silence. */
class MisleadingSettingsTest {
    private static final String CONFIG = "etc/rancher/k3s/config.yaml";

    @TempDir
    Path root;

    private InProcess program;
    private Path snapshots;

    @BeforeEach
    void installK3sWithNineSnapshots() {
        program = InProcess.withK3s(root);
        snapshots = root.resolve("var/lib/rancher/k3s/server/db/snapshots");
        Samples.names("on-demand-host.example", 9)
                .forEach(name -> Programs.write(snapshots.resolve(name), Samples.contentFor(name)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "[s3-bucket, snapshot-dir]", "s3-proxy,snapshot-dir"})
    void aDirectoryThatTheServerHasPinnedIsNotLeftAndNothingIsRemovedInItsPlace(String pins) {
        program.write(CONFIG, "etcd-snapshot-restrictions: " + pins);
        Path other =
                program.write("other/on-demand-host.example-1700000000", "").getParent();

        program.run("prune --snapshot-retention 1 --dir " + other)
                .failed(2, "etcd-snapshot-restrictions", "line 1", "--dir");
        assertThat(left()).hasSize(9);
        assertThat(program.run("list --dir " + other).succeededCleanly().out()).contains(other.toString());
        program.run("prune --snapshot-retention 2 --dir " + snapshots).succeededCleanly();
        assertThat(left()).hasSize(2);
    }

    private List<String> left() {
        return TestNode.namesIn(snapshots);
    }

    private static AbstractStringAssert<?> assertOneWarning(Result result) {
        return assertThat(result.succeeded().lines("warning")).singleElement().asString();
    }

    @ParameterizedTest
    @CsvSource({
        "prune,9",
        "prune --config other.yaml,9",
        "prune --config count.yaml,7",
        "prune --snapshot-retention 2,2",
        "prune --keep-daily 1,1"
    })
    void besideAVariableThatNamesNoFileOnlyWhatIsSetPrunes(String line, int kept) {
        program.environment().put("K3S_CONFIG_FILE", "missing.yaml");
        program.write(CONFIG, "etcd-snapshot-retention: 1");
        program.write("other.yaml", "etcd-snapshot-compress: true");
        program.write("count.yaml", "etcd-snapshot-retention: 7");
        assertOneWarning(program.run(line)).contains(root.resolve("missing.yaml") + ", which $K3S_CONFIG_FILE names");
        assertThat(left()).hasSize(kept);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".d", ".d/50-backups.yaml"})
    void aLinkToAMissingConfigStopsTheDefaultToo(String suffix) throws IOException {
        Path link = root.resolve(CONFIG + suffix);
        Files.createDirectories(link.getParent());
        Files.createSymbolicLink(link, root.resolve("unmounted"));
        assertOneWarning(program.run("prune")).contains(root.resolve("unmounted") + ", which the link " + link);
        assertThat(left()).hasSize(9);
    }

    @Test
    void aServerNeedsNoConfigFile() {
        program.run("prune").succeededCleanly();
        assertThat(left()).hasSize(5);
    }

    @Test
    void dropInsAloneAreAConfig() {
        program.write("a.yaml.d/50-rancher.yaml", "{\"etcd-snapshot-retention\": 8}");
        program.run("prune --config a.yaml").succeededCleanly();
        assertThat(left()).hasSize(8);

        program.write("b.yaml.d/50-rancher.yaml", "etcd-snapshot-retention: 7");
        program.environment().put("K3S_CONFIG_FILE", "b.yaml");
        program.run("prune --config a.yaml").succeededCleanly();
        assertThat(left()).hasSize(7);
    }

    @Test
    void aFolderWithNoDropInIsNoConfig() {
        program.write("a.yaml.d/50-rancher.yaml.bak", "etcd-snapshot-retention: 8");
        program.run("prune --config a.yaml").failed(2, "a.yaml does not exist");
        assertThat(left()).hasSize(9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"list", "list --log logs/k3s.log", "list --log link/k3s.log"})
    void theServersLogIsOnlyAppendedTo(String line) throws IOException {
        Path log = Programs.write(root.resolve("logs/k3s.log"), new byte[50 << 20]);
        program.write("logs/k3s-2020-01-01T00-00-00.000.log.gz", "");
        Files.createSymbolicLink(root.resolve("link"), log.getParent());
        program.write(CONFIG, "log: " + log);
        program.run(line).succeededCleanly();
        assertThat(Files.size(log)).isGreaterThan(50 << 20);
        assertThat(TestNode.namesIn(log.getParent())).containsExactly("k3s-2020-01-01T00-00-00.000.log.gz", "k3s.log");
    }

    @ParameterizedTest
    @CsvSource({"log: k3s.log,--log logs/ours.log", "log: logs/ours.log,--distro etcd --dir logs"})
    void aLogOfOurOwnIsStillRotated(String config, String flags) throws IOException {
        Path log = Programs.write(root.resolve("logs/ours.log"), new byte[50 << 20]);
        program.write("a.yaml", config);
        program.run("list --config a.yaml " + flags).succeededCleanly();
        assertThat(Files.size(log)).isLessThan(1 << 20);
        assertThat(TestNode.namesIn(log.getParent())).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"1h30m,30 months,2y6m1h", "90m,90 months,7y6m", "1w3d1m,1 month,1m10d", "120m,120 months,10y"})
    void aSpanThatLooksLikeMinutesIsStillMonthsButGetsAWarning(String span, String months, String plain) {
        String twoWeeksOlder = "on-demand-host.example-1698700000";
        Programs.write(snapshots.resolve(twoWeeksOlder), Samples.contentFor(twoWeeksOlder));
        assertOneWarning(program.run("prune --keep-within " + span))
                .contains(span + ", m means " + months + ",", "write " + plain + " if");
        assertThat(left()).hasSize(10);
        program.run("prune --keep-within " + plain).succeededCleanly();
    }

    @ParameterizedTest
    @ValueSource(strings = {"6m", "12m", "1y6m", "18m2d", "36h"})
    void aPlainSpanGetsNoWarning(String span) {
        program.run("prune --keep-within " + span).succeededCleanly();
    }

    @ParameterizedTest
    @CsvSource({
        "'',--s3-bucket MARKER,--s3-bucket is set (command line)",
        "'',--etcd-s3-secret-key MARKER --s3-folder f,--s3-secret-key is set",
        "'',--s3-config-secret MARKER,--s3-config-secret is set",
        "'',--s3-storage-class MARKER,--s3-storage-class is set",
        "etcd-s3: false,--s3-bucket MARKER,--s3-bucket is set (command line)",
        "etcd-s3-bucket: MARKER,'',config.yaml line 1)"
    })
    void anS3OptionWithoutS3GetsOneWarning(String config, String flags, String words) {
        program.write(CONFIG, config);
        assertOneWarning(program.run("prune " + flags).neverSaid("MARKER")).contains("S3 is off", words);
        assertThat(left()).hasSize(5);
    }

    @ParameterizedTest
    @CsvSource({
        "'',''",
        "'',--s3-bucket= --s3-insecure=false",
        "'',--s3-bucket b --etcd-s3=false",
        "'{etcd-s3: true, etcd-s3-bucket: b}',--s3=false",
        "'{etcd-s3: false, etcd-s3-bucket: b}',''",
        "'etcd-s3-folder: {not: plain}',''"
    })
    void s3ThatIsOffOnPurposeGetsNone(String config, String flags) {
        program.environment().put("AWS_ACCESS_KEY_ID", "for-another-program");
        program.write(CONFIG, config);
        program.run("list " + flags).succeededCleanly();
    }

    private String configKeys() {
        return program.run("doctor -o json")
                .neverSaid("MARKER")
                .json()
                .path("checks")
                .valueStream()
                .filter(check -> check.path("check").asText().equals("config-keys"))
                .map(check -> check.path("status").asText() + ": "
                        + check.path("detail").asText())
                .findFirst()
                .orElse("");
    }

    @ParameterizedTest
    @CsvSource({
        "etcd-snapshot-retension,write etcd-snapshot-retention if",
        "etcd_s3_secret_key,write etcd-s3-secret-key if",
        "etcdSnapshotRetention,write etcd-snapshot-retention if",
        "--etcd-s3,write etcd-s3 if",
        "keep-dialy,write keep-daily if",
        "etcd-snapshot-schedule-corn,write etcd-snapshot-schedule-cron if",
        "etcd-s3-bucket-name,this tool knows no such key",
        "dry-run,it works only as the flag --dry-run"
    })
    void doctorNamesAKeyThatDoesNothing(String key, String advice) {
        Path file = program.write(CONFIG + ".d/50-backups.yaml", "node-label: [a=b]\n" + key + ": MARKER");
        assertThat(configKeys()).startsWith("warn: " + key + " (" + file + " line 2) is ignored: " + advice);
    }

    @Test
    void doctorLeavesTheServersKeysAlone() {
        assertThat(configKeys()).isEmpty();
        program.write(CONFIG, """
                agent-token cluster-cidr cluster-init cni disable disable-etcd docker etcd-arg+ etcd-disable-snapshots
                etcd-expose-metrics etcd-extra-env etcd-image etcd-snapshot-name etcd-snapshot-reconcile-interval
                etcd-snapshot-schedule-cron kubelet-arg node-ip node-label node-taint profile rootless secrets-encryption
                selinux server snapshotter tls-san token token-file v vmodule with-node-id write-kubeconfig
                """.replaceAll("\\s+", ": []\n"));
        assertThat(configKeys()).isEmpty();
    }
}
