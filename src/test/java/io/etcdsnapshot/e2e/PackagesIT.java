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
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The packages that {@code scripts/build} makes, installed outside the checkout. */
class PackagesIT {
    private static final Path PACKAGES = Path.of("target/packages").toAbsolutePath();
    private static final Path DIST = PACKAGES.resolveSibling("dist");
    private static final String CLASS_LOG = "ETCD_SNAPSHOT_JAVA_OPTIONS=-Xlog:class+load:stdout";

    private final TestNode node = TestNode.of(EtcdServer.small());
    private final Path prefix = Programs.newDirectory().resolve("with space");

    /** Returns the directory that holds {@code bin}. */
    private Path install(String form) {
        String script = switch (form) {
            case "tar" -> "tar -xzf \"$1\"/*.tar.gz -C \"$2\" --strip-components=1";
            case "deb" -> "dpkg-deb -x \"$1\"/*.deb \"$2\"";
            // rpm itself sets the files' times, from its header, so merely unpacking would prove nothing of the AOT
            // cache.
            case "rpm" ->
                "unshare --user --map-root-user rpm --root \"$2\" --install --nodeps --noscripts --noplugins \"$1\"/*.rpm";
            default -> Path.of("scripts/install").toAbsolutePath() + " --prefix \"$2\"";
        };
        Programs.run("sh", "-ec", "mkdir \"$2\"; " + script, "sh", PACKAGES, prefix)
                .succeeded();
        return List.of("deb", "rpm").contains(form) ? prefix.resolve("usr") : prefix;
    }

    @Test
    void theChecksumsHold() {
        assertThat(Programs.run("sh", "-c", "cd \"$0\" && sha256sum --check SHA256SUMS-*", PACKAGES)
                        .succeeded()
                        .out())
                .contains(".deb: OK", ".rpm: OK", ".tar.gz: OK");
    }

    private static String query(String command) {
        return Programs.run("sh", "-ec", "cd \"$0\"; " + command, PACKAGES)
                .succeeded()
                .out();
    }

    private static String rpmTag(String tag) {
        return query(
                "rpm --dbpath " + Programs.newDirectory() + " --query --package --queryformat '%{" + tag + "}' *.rpm");
    }

    @Test
    void anInstallationTakesAtMost200Megabytes() {
        // A JDK that jlink cannot trim goes in whole, and then only the rest is ours to answer for.
        Path runtime = DIST.resolve("lib/etcd-snapshot/runtime");
        long excused = Programs.read(runtime.resolve("release")).contains("java.desktop")
                ? Long.parseLong(Programs.run("du", "-sb", runtime).out().split("\t", 2)[0])
                : 0;

        long deb = 1024
                * Long.parseLong(query("dpkg-deb --field *.deb Installed-Size").strip());
        assertThat(List.of(deb, Long.parseLong(rpmTag("SIZE"))))
                .allSatisfy(size -> assertThat(size - excused).isBetween(50_000_000L, 200_000_000L));
    }

    @Test
    void olderSystemsCanUnpackThem() {
        assertThat(query("head -c 100000 *.deb | grep -aoE '(control|data)[.]tar[.][a-z]+'")
                        .lines())
                .containsExactly("control.tar.gz", "data.tar.gz");
        assertThat(rpmTag("PAYLOADCOMPRESSOR")).isEqualTo("gzip");
    }

    @ParameterizedTest
    @CsvSource({"deb, remove, upgrade", "rpm, 0, 1"})
    void removingDisablesEveryUnitAndUpgradingNone(String form, String removal, String upgrade) {
        String script = form.equals("deb") ? query("dpkg-deb --info *.deb prerm") : rpmTag("PREUN");
        List<Object> run = besideSystemctl(script);
        List<String> expected = TestNode.namesIn(DIST.resolve("lib/systemd/system")).stream()
                .filter(unit -> Programs.read(DIST.resolve("lib/systemd/system").resolve(unit))
                        .contains("[Install]"))
                .flatMap(unit -> Stream.of("disable " + unit, "stop " + unit))
                .toList();

        assertThat(Programs.run(run, removal).succeeded().out().lines())
                .isNotEmpty()
                .containsAll(expected);
        assertThat(Programs.run(run, upgrade).succeeded().out()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"deb", "rpm"})
    void installingRestartsOnlyAJournalThatRuns(String form) {
        String script = form.equals("deb") ? query("dpkg-deb --info *.deb postinst") : rpmTag("POSTTRANS");

        assertThat(Programs.run(besideSystemctl(script)).succeeded().out().lines())
                .containsExactly("daemon-reload", "try-restart etcd-snapshot-journal.service");
        assertThat(query("dpkg-deb --ctrl-tarfile *.deb | tar -t").lines())
                .containsExactlyInAnyOrder("./", "./control", "./md5sums", "./postinst", "./prerm");
        assertThat(Stream.of("PRETRANS", "PREIN", "POSTIN").map(PackagesIT::rpmTag))
                .containsOnly("(none)");
    }

    /** The command that runs a package's script, with a systemctl that only prints its arguments. */
    private static List<Object> besideSystemctl(String script) {
        Path systemctl = Programs.write(Programs.newDirectory().resolve("systemctl"), "#!/bin/sh\necho \"$@\"\n");
        assertThat(systemctl.toFile().setExecutable(true)).isTrue();
        return Programs.words("env", "PATH=" + systemctl.getParent(), "/bin/sh", "-c", script, "sh");
    }

    @Test
    void theNoticesNameAllThatIsBundled() throws IOException {
        String notices = Programs.read(DIST.resolve("share/licenses/etcd-snapshot/NOTICES"));
        // Maven leaves a mark in most jars, which gives a second opinion on what went into ours.
        List<String> marked;
        try (var jar = new ZipFile("target/etcd-snapshot.jar")) {
            marked = jar.stream()
                    .map(entry -> entry.getName().split("/", -1))
                    .filter(path -> path.length == 5 && path[4].equals("pom.properties"))
                    .map(path -> path[2] + ":" + path[3])
                    .filter(name -> !name.startsWith("io.etcdsnapshot:"))
                    .toList();
        }

        assertThat(marked).hasSizeGreaterThan(50);
        assertThat(Stream.concat(marked.stream(), Stream.of("Java runtime (OpenJDK)", "BoringSSL", "zstd")))
                .allSatisfy(name ->
                        assertThat(notices).containsPattern("\n" + Pattern.quote(name) + " +\\S+ +\\S.* \\[\\d.*]\n"));
        assertThat(notices)
                .contains("\"CLASSPATH\" EXCEPTION", "For Zstandard software", "AWS SDK for Java", "The Netty Project");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tar", "deb", "rpm", "script"})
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
        assertThat(save.out().lines().filter(line -> line.contains("source: jrt:")))
                .as("the first class to be decompressed is the one that Main loads before it starts a thread")
                .first()
                .asString()
                .contains("java.util.TooManyListenersException");
        // A JVM may refuse the cache for a jar with another time. That of JDK 25.0.3 does not look.
        String jar = "lib/etcd-snapshot/etcd-snapshot.jar";
        assertThat(Files.getLastModifiedTime(home.resolve(jar)))
                .isEqualTo(Files.getLastModifiedTime(DIST.resolve(jar)));
        assertThat(Stream.of(
                        "share/man/man1",
                        "share/bash-completion/completions/etcd-snapshot",
                        "share/fish/vendor_completions.d",
                        "lib/systemd/system/etcd-snapshot.timer",
                        "share/licenses/etcd-snapshot/NOTICES",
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
        Programs.write(lib.resolve("etcd-snapshot.aot"), "from another machine");
        assertThat(Programs.run(save).succeededCleanly().out()).isEmpty();
        assertThat(node.files()).hasSize(2);
    }

    @Test
    void aLocalListLoadsNoClient() {
        // The cache would load all that it holds, so it is left out.
        Programs.write(install("tar").resolve("lib/etcd-snapshot/etcd-snapshot.aot"), "");
        node.holding(Samples.names("on-demand-n1", 1)).in(ApiServer.fresh());
        List<String> classes = Programs.run(
                        "env", CLASS_LOG, prefix.resolve("bin/etcd-snapshot"), "list", "--config", node.config)
                .succeeded()
                .out()
                .lines()
                .toList();

        assertThat(classes).anyMatch(line -> line.contains("cli.command.ListCommand"));
        assertThat(classes.stream()
                        .filter(line -> line.matches(".* (io\\.grpc|io\\.netty|software\\.amazon|io\\.fabric8)\\..*")))
                .isEmpty();
    }
}
