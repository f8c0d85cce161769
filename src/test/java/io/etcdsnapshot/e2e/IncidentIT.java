package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.testbed.Journals;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Stages the incident of docs/changed.md, runs the page's commands, and holds the page to what they print. */
class IncidentIT {
    private static final String PAGE = Programs.read(Path.of("docs/changed.md"));
    private static final Pattern SHOWN = Pattern.compile("(?ms)^\\$ sudo etcd-snapshot (.*?)\n(.*?)^```");
    private static final Pattern BARE = Pattern.compile("(?m)^sudo etcd-snapshot (?!revert --from-revision)(.*)");

    @AutoClose
    private final LiveCluster cluster = new LiveCluster();

    @Test
    void eachCommandPrintsWhatThePageShows() {
        cluster.create(
                "shop",
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: live}}",
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: limits}, data: {workers: '8'}}");
        cluster.kubectl("shop", "create", "deployment", "web", "--image=web:1", "--replicas=3")
                .succeeded();
        cluster.await("shop", "deployment/web", "/status/replicas", "3");
        cluster.save();

        try (var _ = cluster.tool.asProcess().start("journal")) {
            String before = now();
            cluster.kubectl("shop", "scale", "deployment/web", "--replicas=0").succeeded();
            cluster.delete("shop", "configmap/settings");
            cluster.patch("shop", "configmap/limits", "{'data': {'workers': '1'}}");
            Path policy = Programs.write(
                    Programs.newDirectory().resolve("policy.yaml"),
                    "---\n{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny-all}, spec: {podSelector: {}}}");
            cluster.kubectl("shop", "create", "--filename", policy).succeeded();
            String after = now();
            cluster.patch("shop", "configmap/limits", "{'data': {'workers': '4'}}");
            cluster.kubectl("shop", "set", "image", "deployment/web", "web=web:2")
                    .succeeded();
            var _ = now();

            List<MatchResult> commands = SHOWN.matcher(PAGE).results().toList();
            assertThat(commands).hasSize(3);
            for (MatchResult command : commands) {
                String line = Pattern.compile("14:(\\d\\d)")
                        .matcher(command.group(1))
                        .replaceAll(time -> Integer.parseInt(time.group(1)) < 3 ? before : after);
                Result result = run(line).exited(line.startsWith("revert") ? 3 : 0);
                assertThat(steady(result.out() + result.err()))
                        .as("%s printed:\n%s", line, result.out())
                        .contains(command.group(2)
                                .lines()
                                .filter(shown -> !shown.matches("\\.\\.\\.|Type yes.*|"))
                                .map(shown -> steady(afterYes(shown)))
                                .toList());
            }
        }
        assertThat(cluster.get("shop", "deployment/web").at("/spec/replicas").asInt())
                .isEqualTo(3);
        assertThat(cluster.get("shop", "deployment/web").findPath("image").asText())
                .isEqualTo("web:2");

        BARE.matcher(PAGE).results().forEach(command -> run(command.group(1)).succeeded());
        assertThat(cluster.get("shop", "deployment/web").findPath("image").asText())
                .isEqualTo("web:1");
    }

    /** A time that lies after all that has been written so far, and that the journal has passed. */
    private String now() {
        Journals.awaitCatchUp(cluster.tool, cluster.etcd);
        Instant time = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        Interrupted.sleep(Duration.ofMillis(5));
        return time.toString();
    }

    private Result run(String line) {
        List<String> words = List.of(line.split(" "));
        return cluster.tool
                .asProcess()
                .run(
                        words.getFirst(),
                        line.startsWith("revert") ? List.of("--yes") : List.of(),
                        words.subList(1, words.size()));
    }

    /** With {@code --yes}, the plan is printed as a result. The way back has the test's own paths. */
    private static String afterYes(String shown) {
        return shown.replaceFirst("^PLAN", "RESULT")
                .replaceFirst("^(revert|creat|delet)e? ", "$1ed ")
                .replaceFirst(" --only=.*", "");
    }

    /** Without what differs from run to run. */
    private static String steady(String text) {
        return text.replaceAll("\\d[\\d.]*([smhd]\\b)?", "0")
                .replaceAll("\\s+", " ")
                .strip();
    }
}
