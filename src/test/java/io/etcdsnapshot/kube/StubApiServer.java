package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.etcdsnapshot.testbed.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPOutputStream;

/** Plays the faults of an API server, from a queue of answers. */
final class StubApiServer implements AutoCloseable {
    static final Answer OK = new Answer(200, Map.of(), "{}");

    record Answer(int code, Map<String, String> headers, String body) {
        static Answer page(String item, String next) {
            return new Answer(
                    200, Map.of(), "{\"items\":[%s],\"metadata\":{\"continue\":\"%s\"}}".formatted(item, next));
        }

        static Answer busy(int seconds) {
            return new Answer(429, Map.of("Retry-After", String.valueOf(seconds)), "");
        }
    }

    record Asked(String uri, String login, String type, long nanos) {}

    final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    final List<Asked> asked = new CopyOnWriteArrayList<>();

    private final Path directory = Programs.newDirectory();
    private final HttpServer server = Programs.unchecked(
            () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::answer));

    StubApiServer() {
        server.start();
    }

    private void answer(HttpExchange exchange) throws IOException {
        asked.add(new Asked(
                exchange.getRequestURI().toString(),
                String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")),
                String.valueOf(exchange.getRequestHeaders().getFirst("Content-Type")),
                System.nanoTime()));
        Answer answer = Optional.ofNullable(answers.poll()).orElse(OK);
        boolean gzip = "gzip".equals(exchange.getRequestHeaders().getFirst("Accept-Encoding"));
        answer.headers().forEach(exchange.getResponseHeaders()::set);
        exchange.getResponseHeaders().set("Content-Encoding", gzip ? "gzip" : "identity");
        exchange.sendResponseHeaders(answer.code(), 0);
        try (OutputStream body = gzip ? new GZIPOutputStream(exchange.getResponseBody()) : exchange.getResponseBody()) {
            body.write(answer.body().getBytes(UTF_8));
        }
    }

    Path file(String name) {
        return directory.resolve(name);
    }

    /** The user's fields are given in YAML's flow style. */
    Path kubeconfig(String user) {
        return Programs.write(
                file("kubeconfig"), """
                current-context: c
                clusters: [{name: k, cluster: {server: "http://127.0.0.1:%d"}}]
                contexts: [{name: c, context: {cluster: k, user: u}}]
                users: [{name: u, user: {%s}}]
                """.formatted(server.getAddress().getPort(), user));
    }

    /** The user's fields for a credential plugin that runs this script. */
    String plugin(String script) {
        Path file = Programs.write(file("plugin"), "#!/bin/sh\ncd " + directory + "\n" + script + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, args: [MARKER, 'a $b'],"
                + " env: [{name: SITE, value: here}]}";
    }

    /** Between the first request and the last. */
    Duration span() {
        return Duration.ofNanos(asked.getLast().nanos() - asked.getFirst().nanos());
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
