package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** A proxy that records requests, lets a test refuse or delay some, and passes the rest to one loopback server. */
public final class HttpProxy implements AutoCloseable {
    public static final int PASS = 0;
    private static final String CUT = "X-Cut-After";

    public record Request(String method, URI uri, Headers headers) {
        public String header(String name) {
            return requireNonNullElse(headers.getFirst(name), "");
        }

        public boolean isPart() {
            return uri.toString().contains("partNumber=");
        }

        /** Whether this is the request that makes an object appear. */
        public boolean creates() {
            return method.equals("PUT")
                    ? !isPart()
                    : method.equals("POST") && uri.toString().contains("uploadId=");
        }
    }

    /** Its body has one character for each byte. */
    public record Reply(int status, Map<String, List<String>> headers, String body) {
        public static Reply of(int status, String body) {
            return new Reply(status, Map.of(), body);
        }

        public static Reply error(int status, String code, String message) {
            return of(
                    status,
                    "<?xml version=\"1.0\"?>\n<Error><Code>%s</Code><Message>%s</Message></Error>"
                            .formatted(code, message));
        }

        /** With no values, the header is left out. */
        public Reply withHeader(String name, String... values) {
            var changed = new TreeMap<String, List<String>>(String.CASE_INSENSITIVE_ORDER);
            changed.putAll(headers);
            changed.put(name, List.of(values));
            changed.values().removeIf(List::isEmpty);
            return new Reply(status, changed, body);
        }

        /** It announces all of its body, and hangs up after some. */
        public Reply cutAfter(int bytes) {
            return withHeader(CUT, String.valueOf(bytes));
        }

        public Reply withBody(String other) {
            return new Reply(status, headers, other);
        }
    }

    /** Makes up a reply, or gets the server's and perhaps changes it. An exception closes the connection. */
    public interface Script {
        Reply answer(Request request, Supplier<Reply> server);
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
        this(target, (request, server) -> {
            int refusal = rule.applyAsInt(request);
            return refusal == PASS ? server.get() : Reply.of(refusal, "");
        });
    }

    public HttpProxy(String target, Script script) {
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                var request = new Request(
                        exchange.getRequestMethod(), exchange.getRequestURI(), exchange.getRequestHeaders());
                byte[] body = exchange.getRequestBody().readAllBytes();
                requests.add(request);
                Reply reply = script.answer(request, () -> forward(target, request, body));
                exchange.getResponseHeaders().putAll(reply.headers());
                exchange.getResponseHeaders().remove("Transfer-Encoding");
                exchange.sendResponseHeaders(
                        reply.status(),
                        reply.body().isEmpty() ? -1 : reply.body().length());
                int length = reply.headers().containsKey(CUT)
                        ? Integer.parseInt(reply.headers().get(CUT).getFirst())
                        : reply.body().length();
                exchange.getResponseBody().write(reply.body().getBytes(ISO_8859_1), 0, length);
            }
        });
        server.start();
    }

    private Reply forward(String target, Request request, byte[] body) {
        String query = request.uri().getRawQuery();
        var onward = HttpRequest.newBuilder(
                        URI.create(target + request.uri().getRawPath() + (query == null ? "" : "?" + query)))
                .method(request.method(), HttpRequest.BodyPublishers.ofByteArray(body));
        // S3 signs the Host header, so it has to reach the server as it was sent. The POM lets the client set it.
        request.headers().forEach((name, values) -> {
            if (!name.matches("(?i)connection|content-length|expect|proxy-.*")) {
                values.forEach(value -> onward.header(name, value));
            }
        });
        HttpResponse<byte[]> response =
                Programs.unchecked(() -> client.send(onward.build(), HttpResponse.BodyHandlers.ofByteArray()));
        return new Reply(response.statusCode(), response.headers().map(), new String(response.body(), ISO_8859_1));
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
