package io.etcdsnapshot.testbed;

import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;

/** A proxy that records requests, lets a test refuse or delay some, and passes the rest to one loopback server. */
public final class HttpProxy implements AutoCloseable {
    public static final int PASS = 0;

    static {
        // S3 signs the Host header, so it has to reach the server as it was sent.
        System.setProperty("jdk.httpclient.allowRestrictedHeaders", "host");
    }

    public record Request(String method, URI uri, Headers headers) {
        public String header(String name) {
            return requireNonNullElse(headers.getFirst(name), "");
        }

        public boolean isPart() {
            return uri.toString().contains("partNumber=");
        }
    }

    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server =
            Programs.unchecked(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 50));

    /** @param rule gives the status with which to refuse a request, or {@link #PASS} */
    public HttpProxy(String target, ToIntFunction<Request> rule) {
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                var request = new Request(
                        exchange.getRequestMethod(), exchange.getRequestURI(), exchange.getRequestHeaders());
                byte[] body = exchange.getRequestBody().readAllBytes();
                requests.add(request);
                int refusal = rule.applyAsInt(request);
                if (refusal == PASS) {
                    forward(target, request, body, exchange);
                } else {
                    exchange.sendResponseHeaders(refusal, -1);
                }
            }
        });
        server.start();
    }

    private void forward(String target, Request request, byte[] body, HttpExchange exchange) throws IOException {
        String query = request.uri().getRawQuery();
        var onward = HttpRequest.newBuilder(
                        URI.create(target + request.uri().getRawPath() + (query == null ? "" : "?" + query)))
                .method(request.method(), HttpRequest.BodyPublishers.ofByteArray(body));
        request.headers().forEach((name, values) -> {
            if (!name.matches("(?i)connection|content-length|expect|proxy-.*")) {
                values.forEach(value -> onward.header(name, value));
            }
        });
        HttpResponse<byte[]> response =
                Programs.unchecked(() -> client.send(onward.build(), HttpResponse.BodyHandlers.ofByteArray()));
        exchange.getResponseHeaders().putAll(response.headers().map());
        exchange.getResponseHeaders().remove("Transfer-Encoding");
        exchange.sendResponseHeaders(response.statusCode(), response.body().length == 0 ? -1 : response.body().length);
        exchange.getResponseBody().write(response.body());
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
        client.shutdownNow();
    }
}
