package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestClock;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The faults of an API server, which a stub plays, and those of a kubeconfig. */
class KubeApiTest {
    private static final Duration AMPLE = Duration.ofMinutes(3);
    private static final Duration SHORT = Duration.ofSeconds(1);
    private static final Answer OK = new Answer(200, Map.of(), "{}");
    private static final Answer EXPIRED = new Answer(410, Map.of(), "{\"message\":\"too old\"}");

    private record Answer(int code, Map<String, String> headers, String body) {}

    private record Asked(String uri, String login, long nanos) {}

    @TempDir
    Path directory;

    private final TestClock clock = new TestClock(Instant.EPOCH);
    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private final List<Asked> asked = new CopyOnWriteArrayList<>();
    private final List<KubeApi> clients = new ArrayList<>();
    private final HttpServer server = Programs.unchecked(
            () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::answer));

    @BeforeEach
    void start() {
        server.start();
    }

    @AfterEach
    void stop() {
        clients.forEach(KubeApi::close);
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        asked.add(new Asked(
                exchange.getRequestURI().toString(),
                String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")),
                System.nanoTime()));
        Answer answer = Optional.ofNullable(answers.poll()).orElse(OK);
        boolean gzip = "gzip".equals(exchange.getRequestHeaders().getFirst("Accept-Encoding"));
        answer.headers().forEach(exchange.getResponseHeaders()::set);
        exchange.getResponseHeaders().set("Content-Encoding", gzip ? "gzip" : "identity");
        exchange.sendResponseHeaders(gzip ? answer.code() : 406, 0);
        try (OutputStream body = new GZIPOutputStream(exchange.getResponseBody())) {
            body.write(answer.body().getBytes(UTF_8));
        }
    }

    private KubeApi api(String user, Duration pluginLimit, Duration setupLimit) {
        Path file = Programs.write(directory.resolve("kubeconfig"), """
                current-context: c
                clusters: [{name: k, cluster: {server: "http://127.0.0.1:%d"}}]
                contexts: [{name: c, context: {cluster: k, user: u}}]
                users: [{name: u, user: {%s}}]
                """.formatted(
                        server.getAddress().getPort(), user));
        clients.add(new KubeApi(new Kubeconfig(Optional.of(file), Optional.empty()), clock, pluginLimit, setupLimit));
        return clients.getLast();
    }

    private KubeApi api(String user) {
        return api(user, AMPLE, AMPLE);
    }

    private String plugin(String script) {
        Path file = Programs.write(directory.resolve("plugin"), "#!/bin/sh\ncd " + directory + "\n" + script + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, args: [MARKER, 'a $b'],"
                + " env: [{name: SITE, value: here}]}";
    }

    private static Answer page(String item, String next) {
        return new Answer(
                200, Map.of(), "{\"items\":[\"%s\"],\"metadata\":{\"continue\":\"%s\"}}".formatted(item, next));
    }

    private static Answer busy(int seconds) {
        return new Answer(429, Map.of("Retry-After", String.valueOf(seconds)), "");
    }

    @Test
    void aListingThatExpiresStartsAgainWithNothingOfItsFirstPages() {
        answers.addAll(List.of(page("stale", "x"), EXPIRED, page("a", "y"), page("b", "")));

        assertThat(api("").list("/things", KubeApi.JSON, JsonNode::asText)).contains(List.of("a", "b"));
        assertThat(asked)
                .map(request -> request.uri().replace("/things?limit=500", ""))
                .containsExactly("", "&continue=x", "", "&continue=y");
    }

    @Test
    void aListingThatKeepsExpiringIsAFailureAndNotAShortList() {
        for (int i = 0; i < 9; i++) {
            answers.addAll(List.of(page("a", "x"), EXPIRED));
        }
        assertThatThrownBy(() -> api("").list("/things", KubeApi.JSON, JsonNode::asText))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("3 listings of /things expire");
        assertThat(asked).hasSize(6);
    }

    @Test
    void aBusyServerGetsThePauseThatItAsksFor() {
        answers.add(busy(1));

        assertThat(api("").create("/things", Json.object()).isObject()).isTrue();
        assertThat(asked).hasSize(2);
        assertThat(Duration.ofNanos(asked.getLast().nanos() - asked.getFirst().nanos()))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void aPauseBeyondOurLimitEndsAllRequests() {
        answers.add(busy(3600));
        KubeApi api = api("");

        assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("too busy");
        assertThatThrownBy(() -> api.get("/b")).hasMessageContaining("too busy");
        assertThat(asked).hasSize(1);
    }

    @Test
    void aServersErrorIsTriedThreeTimes() {
        var error = new Answer(503, Map.of(), "{\"message\":\"starting\"}");
        answers.addAll(List.of(error, error, OK, error, error, error));
        KubeApi api = api("");

        assertThat(api.get("/a")).isPresent();
        assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("not healthy (starting)");
    }

    @Test
    void managedFieldsAreSkippedButAValueOfThatNameIsNot() {
        answers.add(new Answer(
                200, Map.of(), "{\"metadata\":{\"managedFields\":[{}],\"uid\":\"u\"},\"managedFields\":\"v\"}"));

        assertThat(api("").get("/a").map(Json::compact))
                .contains("{\"metadata\":{\"uid\":\"u\"},\"managedFields\":\"v\"}");
    }

    @Test
    void aPluginIsRunAsKubectlRunsItAndAgainAfterAMinute() {
        KubeApi api = api(plugin("""
                echo "$2|$SITE|$KUBERNETES_EXEC_INFO" >>calls
                echo noise >&2
                cat
                echo '{"status": {"token": "t'$(wc -l <calls)'"}}'"""));

        var _ = api.get("/a");
        var _ = api.get("/a");
        clock.advance(Duration.ofMinutes(2));
        var _ = api.get("/a");

        assertThat(asked).map(Asked::login).containsExactly("Bearer t1", "Bearer t1", "Bearer t2");
        assertThat(directory.resolve("calls"))
                .content()
                .startsWith("a $b|here|{")
                .contains("\"interactive\":false");
    }

    @ParameterizedTest
    @CsvSource({"echo MARKER; exit 7,exit code 7", "echo MARKER,neither a token nor a key"})
    void aPluginThatFailsIsNamedAndNeverQuoted(String script, String cause) {
        assertThatThrownBy(() -> api(plugin(script)).get("/a"))
                .hasMessageContainingAll("the credential plugin ./plugin", cause)
                .hasMessageNotContaining("MARKER");
        assertThat(asked).isEmpty();
    }

    @Test
    void aPluginThatHangsOnRenewalCostsOneWait() {
        KubeApi api = api(
                plugin("test -e once && exec sleep 600; touch once; echo '{\"status\": {\"token\": \"t\"}}'"),
                Duration.ofSeconds(3),
                AMPLE);
        var _ = api.get("/a");
        clock.advance(Duration.ofMinutes(2));

        assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("did not finish within");
        assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("did not finish within");
        assertThat(asked).hasSize(1);
    }

    @Test
    void closingKillsAPluginAndItsChildren() {
        KubeApi api = api(plugin("sleep 600 & echo $$ $! >pids.new; mv pids.new pids; wait"));
        try (var _ = Task.start(() -> api.get("/a"))) {
            Programs.await("the plugin", () -> Files.exists(directory.resolve("pids")));
            api.close();
        }
        for (String pid : Programs.read(directory.resolve("pids")).strip().split(" ", -1)) {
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
        Path pipe = directory.resolve("pipe");
        Programs.run("mkfifo", pipe).succeeded();

        try (var api = new KubeApi(new Kubeconfig(Optional.of(pipe), Optional.empty()), clock)) {
            assertThatThrownBy(() -> api.get("/a")).hasMessageContaining("not a regular file");
        }
        assertThat(api("tokenFile: " + pipe).get("/a")).isPresent();
        assertThatThrownBy(() -> api("client-key: " + pipe, AMPLE, SHORT).get("/a"))
                .hasMessageContaining("the files that it names could not be read");
    }
}
