package io.etcdsnapshot.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.kube.StubApiServer.Answer;
import io.etcdsnapshot.kube.StubApiServer.Asked;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestClock;
import io.etcdsnapshot.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The faults of an API server, which a stub plays, and those of a kubeconfig. */
class KubeApiTest {
    private static final Duration AMPLE = Duration.ofMinutes(3);
    private static final Duration SHORT = Duration.ofSeconds(1);

    private static final Answer EXPIRED = new Answer(410, Map.of(), "{\"message\":\"too old\"}");

    @AutoClose
    private final StubApiServer server = new StubApiServer();

    private final TestClock clock = new TestClock(Instant.EPOCH);
    private final List<KubeApi> clients = new ArrayList<>();

    @AfterEach
    void stop() {
        clients.forEach(KubeApi::close);
    }

    private KubeApi api(String user, Duration pluginLimit, Duration setupLimit) {
        clients.add(new KubeApi(Kubeconfig.of(server.kubeconfig(user)), clock, AMPLE, pluginLimit, setupLimit));
        return clients.getLast();
    }

    private KubeApi api(String user) {
        return api(user, AMPLE, AMPLE);
    }

    private static Answer page(String item, String next) {
        return Answer.page('"' + item + '"', next);
    }

    @Test
    void aListingThatExpiresStartsAgainWithNothingOfItsFirstPages() {
        server.answers.addAll(List.of(page("stale", "x"), EXPIRED, page("a", "y"), page("b", "")));

        assertThat(api("").list("/things", KubeApi.JSON, JsonNode::asText)).contains(List.of("a", "b"));
        assertThat(server.asked)
                .map(request -> request.uri().replace("/things?limit=500", ""))
                .containsExactly("", "&continue=x", "", "&continue=y");
    }

    @Test
    void aListingThatKeepsExpiringIsAFailureAndNotAShortList() {
        for (int i = 0; i < 9; i++) {
            server.answers.addAll(List.of(page("a", "x"), EXPIRED));
        }
        assertThatThrownBy(() -> api("").list("/things", KubeApi.JSON, JsonNode::asText))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("3 listings of /things expire");
        assertThat(server.asked).hasSize(6);
    }

    @Test
    void aBusyServerGetsThePauseThatItAsksFor() {
        server.answers.add(Answer.busy(1));

        assertThat(api("").create("/things", Json.object()).isObject()).isTrue();
        assertThat(server.asked).hasSize(2);
        assertThat(server.span()).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void aPauseBeyondOurLimitEndsAllRequests() {
        server.answers.add(Answer.busy(3600));
        KubeApi api = api("");

        assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("too busy");
        assertThatThrownBy(() -> api.get("/b")).hasMessageContaining("too busy");
        assertThat(server.asked).hasSize(1);
    }

    @Test
    void aRequestThatWaitsForItsRetryEndsWhenAnotherHasGivenUp() {
        server.answers.addAll(List.of(Answer.busy(60), Answer.busy(3600)));
        KubeApi api = api("");
        try (Task<Optional<JsonNode>> waiting = Task.start(() -> api.get("/a"))) {
            Programs.await("the first request", () -> server.answers.size() == 1);
            assertThatThrownBy(() -> api.get("/b")).hasMessageContaining("too busy");
            assertThatThrownBy(waiting::join).hasMessageContaining("too busy");
        }
        assertThat(server.asked).hasSize(2);
    }

    @Test
    void aServersErrorIsTriedThreeTimes() {
        var error = new Answer(503, Map.of(), "{\"message\":\"starting\"}");
        server.answers.addAll(List.of(error, error, StubApiServer.OK, error, error, error));
        KubeApi api = api("");

        assertThat(api.get("/a")).isPresent();
        assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("not healthy (starting)");
    }

    @Test
    void anObjectComesWholeAndAListingWithoutItsManagedFields() {
        String object = "{\"metadata\":{\"managedFields\":[{}]},\"spec\":{\"managedFields\":\"v\"}}";
        server.answers.addAll(List.of(new Answer(200, Map.of(), object), Answer.page(object, "")));
        KubeApi api = api("");
        assertThat(api.get("/a").map(Json::compact)).contains(object);
        assertThat(api.list("/a", KubeApi.JSON, Json::compact))
                .contains(List.of(object.replace("\"managedFields\":[{}]", "")));
    }

    @Test
    void aPatchIsAMergePatch() {
        assertThat(api("").patch("/a", Json.object())).isPresent();
        assertThat(server.asked).map(Asked::type).containsExactly("application/merge-patch+json");
    }

    @Test
    void aTokenFileIsReadFromBesideTheKubeconfigAndAgainAfterAMinute() {
        Programs.write(server.file("token"), "first\n");
        KubeApi api = api("tokenFile: token");
        var _ = api.get("/a");
        Programs.write(server.file("token"), "second\n");
        clock.advance(Duration.ofMinutes(2));
        var _ = api.get("/a");
        assertThat(server.asked).map(Asked::login).containsExactly("Bearer first", "Bearer second");
    }

    @Test
    void aPluginIsRunAsKubectlRunsItAndAgainAfterAMinute() {
        KubeApi api = api(server.plugin("""
                echo "$2|$SITE|$KUBERNETES_EXEC_INFO" >>calls
                echo noise >&2
                cat
                echo '{"status": {"token": "t'$(wc -l <calls)'"}}'"""));

        var _ = api.get("/a");
        var _ = api.get("/a");
        clock.advance(Duration.ofMinutes(2));
        var _ = api.get("/a");

        assertThat(server.asked).map(Asked::login).containsExactly("Bearer t1", "Bearer t1", "Bearer t2");
        assertThat(server.file("calls")).content().startsWith("a $b|here|{").contains("\"interactive\":false");
    }

    @ParameterizedTest
    @CsvSource({"echo MARKER; exit 7,exit code 7", "echo MARKER,neither a token nor a key"})
    void aPluginThatFailsIsNamedAndNeverQuoted(String script, String cause) {
        assertThatThrownBy(() -> api(server.plugin(script)).get("/a"))
                .hasMessageContainingAll("the credential plugin ./plugin", cause)
                .hasMessageNotContaining("MARKER");
        assertThat(server.asked).isEmpty();
    }

    @Test
    void aPluginThatHangsOnRenewalCostsOneWait() {
        KubeApi api = api(
                server.plugin("test -e once && exec sleep 600; touch once; echo '{\"status\": {\"token\": \"t\"}}'"),
                Duration.ofSeconds(3),
                AMPLE);
        var _ = api.get("/a");
        clock.advance(Duration.ofMinutes(2));

        assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("did not finish within");
        assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("did not finish within");
        assertThat(server.asked).hasSize(1);
    }

    @Test
    void closingKillsAPluginAndItsChildren() {
        KubeApi api = api(server.plugin("sleep 600 & echo $$ $! >pids.new; mv pids.new pids; wait"));
        try (var _ = Task.start(() -> api.get("/a"))) {
            Programs.await("the plugin", () -> Files.exists(server.file("pids")));
            api.close();
        }
        for (String pid : Programs.read(server.file("pids")).strip().split(" ", -1)) {
            // A zombie has no command.
            Programs.await(
                    "the end of " + pid,
                    () -> ProcessHandle.of(Long.parseLong(pid))
                            .flatMap(process -> process.info().command())
                            .isEmpty());
        }
    }

    @Test
    void aPipeInAFilesPlaceIsNotWaitedFor() {
        Path pipe = server.file("pipe");
        Programs.run("mkfifo", pipe).succeeded();

        try (var api = new KubeApi(Kubeconfig.of(pipe), clock, AMPLE)) {
            assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("not a regular file");
        }

        assertThatThrownBy(() -> api("client-key: " + pipe, AMPLE, SHORT).get("/a"))
                .hasMessageContaining("the files that it names could not be read");
    }
}
