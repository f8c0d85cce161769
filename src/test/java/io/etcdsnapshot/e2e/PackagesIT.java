package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packages that {@code scripts/build} makes, installed outside the checkout. */
class PackagesIT {
    private static final Path PACKAGES = Path.of("target/packages").toAbsolutePath();
    private static final String CLASS_LOG = "ETCD_SNAPSHOT_JAVA_OPTIONS=-Xlog:class+load:stdout";

    private final TestNode node = TestNode.of(EtcdServer.small());
    private final Path prefix = Programs.newDirectory().resolve("with space");

    /** Returns the directory that holds {@code bin}. */
    private Path install(String form) {
        String script = switch (form) {
            case "tar" -> "tar -xzf \"$1\"/*.tar.gz -C \"$2\" --strip-components=1";
            case "deb" ->
                "if command -v dpkg-deb; then dpkg-deb -x \"$1\"/*.deb \"$2\"; else ar p \"$1\"/*.deb data.tar.gz | tar -xz -C \"$2\"; fi";
            default -> Path.of("scripts/install").toAbsolutePath() + " --prefix \"$2\"";
        };
        Programs.run("sh", "-ec", "mkdir \"$2\"; " + script, "sh", PACKAGES, prefix)
                .succeeded();
        return form.equals("deb") ? prefix.resolve("usr") : prefix;
    }

    @Test
    void theChecksumsHold() {
        assertThat(Programs.run("sh", "-c", "cd \"$0\" && sha256sum --check SHA256SUMS-*", PACKAGES)
                        .succeeded()
                        .out())
                .contains(".deb: OK", ".tar.gz: OK");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tar", "deb", "script"})
    void eachRunsTheMainJobOnAHardenedNode(String form) throws IOException {
        Path home = install(form);
        Path link =
                Files.createSymbolicLink(Programs.newDirectory().resolve("backup"), home.resolve("bin/etcd-snapshot"));
        TestBucket bucket = Minio.overTls().newBucket();
        ApiServer api = ApiServer.fresh();
        // The tests' own files lie under /tmp, so they are mounted again without the restrictions.
        String harden = """
                mount --bind %s %1$s; mount --rbind /tmp /tmp; mount -o remount,bind,ro,noexec /tmp
                mount -t tmpfs -o ro none /home; [ ! -d /usr/lib/jvm ] || mount -t tmpfs none /usr/lib/jvm
                exec env -i HOME=/home AWS_EC2_METADATA_DISABLED=true "$@"
                """.formatted(Programs.SCRATCH);
        List<Object> hardened =
                Programs.words("unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", harden, "sh");

        Result save = Programs.run(hardened, CLASS_LOG, link, "save", "--config", node.in(api).config, bucket.flags())
                .succeededCleanly();

        assertThat(EtcdServer.keysRestoredFrom(bucket.fetch(save.saved())))
                .isEqualTo(EtcdServer.small().keys());
        assertThat(api.records()).hasSize(2);
        assertThat(save.out().lines().filter(line -> line.contains("cli.Main ")))
                .as("the AOT cache is in use")
                .singleElement()
                .asString()
                .contains("shared objects file");
        assertThat(Stream.of(
                        "share/man/man1",
                        "share/bash-completion/completions/etcd-snapshot",
                        "share/fish/vendor_completions.d",
                        "lib/systemd/system/etcd-snapshot.timer",
                        "share/etcd-snapshot/cron",
                        "share/etcd-snapshot/wait-for-snapshot-rke2.conf"))
                .allMatch(path -> Files.exists(home.resolve(path)));
    }

    @Test
    void installingNeverReplacesWhatIsNoInstallation() {
        Path snapshot = Programs.write(prefix.resolve("lib/etcd-snapshot/snapshots/precious"), "");
        Programs.run(Path.of("scripts/install").toAbsolutePath(), "--prefix", prefix)
                .exited(1)
                .said("not an earlier installation");
        assertThat(snapshot).exists();
    }

    @Test
    void aCacheThatDoesNotFitCostsOnlyTime() {
        Path lib = install("tar").resolve("lib/etcd-snapshot");
        List<Object> save = Programs.words(
                "env",
                "JAVA_TOOL_OPTIONS=-Xmx1m",
                prefix.resolve("bin/etcd-snapshot"),
                "save",
                "--config",
                node.config);

        Programs.run("touch", lib.resolve("etcd-snapshot.jar")).succeeded();
        assertThat(Programs.run(save).succeededCleanly().out()).isEmpty();
        Programs.write(lib.resolve("full.aot"), "from another machine");
        assertThat(Programs.run(save).succeededCleanly().out()).isEmpty();
        assertThat(node.files()).hasSize(2);
    }

    @Test
    void aLocalListLoadsNoClient() {
        // The cache would load all that it holds, so it is left out.
        Programs.write(install("tar").resolve("lib/etcd-snapshot/local.aot"), "");
        node.holding(Samples.names("on-demand-n1", 1)).in(ApiServer.fresh());
        List<String> classes = Programs.run(
                        "env", CLASS_LOG, prefix.resolve("bin/etcd-snapshot"), "list", "--config", node.config)
                .succeeded()
                .out()
                .lines()
                .toList();

        assertThat(classes).anyMatch(line -> line.contains("cli.ListCommand"));
        assertThat(classes.stream()
                        .filter(line -> line.matches(".* (io\\.grpc|io\\.netty|software\\.amazon|io\\.fabric8)\\..*")))
                .isEmpty();
    }
}
