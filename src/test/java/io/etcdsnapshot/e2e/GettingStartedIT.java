package io.etcdsnapshot.e2e;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.PingService;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the commands of docs/getting-started.md at a terminal, and holds the page to what they print. */
class GettingStartedIT {
    private static final String PAGE = Programs.read(Path.of("docs/getting-started.md"));
    private static final Pattern COMMAND =
            Pattern.compile("(?ms)^(node|desk)\\$ (.*?)\n(.*?)(?=^(?:node\\$|desk\\$|```))");
    private static final String RECIPIENT = "age1\\w+";

    @AutoClose
    private final EtcdServer etcd =
            EtcdServer.start("server-1-15686fed").withKeys().withBootstrapData();

    @AutoClose
    private final PingService service = new PingService();

    private final TestNode node = TestNode.of("server-1", etcd);
    private final TestBucket bucket = Minio.plain().newBucket();
    private final Path home = Programs.newDirectory();

    @Test
    void eachCommandSucceedsAndPrintsWhatThePageShows() {
        Programs.run(
                        "sh",
                        "-ec",
                        "ln -s \"$0\"/*.deb \"$1\"; mkdir \"$1/etc\"; cp /etc/passwd /etc/hosts \"$1/etc\"",
                        Path.of("target/packages").toAbsolutePath(),
                        home)
                .succeeded();
        List<MatchResult> commands = COMMAND.matcher(PAGE).results().toList();
        assertThat(commands).hasSize(9);

        for (MatchResult command : commands) {
            String printed =
                    run(command.group(1).equals("node"), command.group(2)).replace(bucket.name(), "backups");
            List<String> shown = command.group(3)
                    .lines()
                    .filter(not("..."::equals))
                    .map(GettingStartedIT::steady)
                    .toList();
            assertThat(steady(printed))
                    .as("%s printed:\n%s", command.group(2), printed)
                    .contains(shown.isEmpty() ? List.of("") : shown);
            if (command.group(2).startsWith("age-keygen")) {
                writeConfig();
            }
        }
        assertThat(bucket.keys()).anyMatch(key -> key.matches(".*scheduled-server-1-\\d+\\.zst\\.age"));
        assertThat(service.pings()).containsExactly("/ping/save/start", "/ping/save");
    }

    private void writeConfig() {
        String recipient = Programs.run("age-keygen", "-y", home.resolve("key.txt"))
                .succeeded()
                .out()
                .strip();
        Programs.write(
                home.resolve("config.yaml"),
                PAGE.replaceFirst("(?s).*```yaml\n(.*?)```.*", "$1")
                        .replaceFirst(RECIPIENT, recipient)
                        .replace("s3.example.com", bucket.minio().url())
                        .replace("s3-bucket: backups", "s3-bucket: " + bucket.name())
                        .replace("AKIAEXAMPLE", Minio.USER)
                        .replace("example-secret", Minio.PASSWORD)
                        .replace("https://hc.example.com", service.url("")));
    }

    /** On the node, /etc and /var/lib are the test's. */
    private String run(boolean onNode, String command) {
        String mounts =
                "mount --bind etc /etc; mount -t tmpfs none /var/lib; mkdir -p /var/lib/rancher/k3s; mount --bind '"
                        + node.data + "' /var/lib/rancher/k3s";
        Path script = Programs.write(
                home.resolve("command"),
                String.join(
                        "\n",
                        "stty cols 120",
                        onNode ? mounts : "",
                        "source '"
                                + Path.of("src/test/resources/stand-in/getting-started.sh")
                                        .toAbsolutePath() + "'",
                        "PATH=$PWD/installed/usr/bin:$PATH",
                        command));
        String line = "unshare --user --map-root-user --mount bash -e " + script;
        return Programs.run("env", "--chdir", home, "script", "--quiet", "--return", "--command", line, "/dev/null")
                .succeeded()
                .out();
    }

    /** Without what differs from run to run, or from machine to machine. */
    private static String steady(String text) {
        return text.replaceAll(RECIPIENT, "age1")
                .replaceAll("[\\d.]+ ?([KMGT]i)?B", "0")
                .replaceAll("[\\d.]+", "0")
                .replaceAll("\\s+", " ");
    }
}
