package io.etcdsnapshot.kube;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Carries requests to the API server of a kubeconfig. fabric8 sends them; its typed models are left out, since binding
 * them takes longer than a small save.
 */
final class KubeConnection implements AutoCloseable {
    /** For one request, with its retries and the pauses between them. */
    private static final Duration LIMIT = Duration.ofSeconds(5);

    private static final int ATTEMPTS = 3;
    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final int TOO_MANY_REQUESTS = 429;

    /** @param body a missing node if it is not JSON */
    record Reply(int code, JsonNode body) {}

    private final String server;
    private final HttpClient http;
    private final CircuitBreaker breaker;

    /** The limit is for a file that never yields its content, such as a pipe in a certificate's place. */
    static KubeConnection open(KubeconfigReader kubeconfig, Duration limit) {
        try (Task<KubeConnection> opening = Task.start(() -> new KubeConnection(kubeconfig))) {
            return opening.join(limit)
                    .orElseThrow(() -> Failure.of(
                            kubeconfig.file() + " and the files that it names could not be read within "
                                    + Text.duration(limit),
                            "check that each is a regular file, on a disk that answers"));
        }
    }

    private KubeConnection(KubeconfigReader kubeconfig) {
        this.breaker = new CircuitBreaker(kubeconfig.clock());
        try {
            Config config = kubeconfig.read();
            // fabric8 would obey any Retry-After, and so send a write long after we have given it up.
            config.setRequestRetryBackoffLimit(0);
            config.setUserAgent("etcd-snapshot");
            config.setHttp2Disable(true);
            this.server = URI.create(config.getMasterUrl()).toString().replaceFirst("/$", "");
            this.http = new JdkHttpClientFactory().newBuilder(config).build();
        } catch (Failure | Interrupted e) {
            throw e;
        } catch (RuntimeException e) {
            throw kubeconfig.unusable(e);
        }
    }

    String server() {
        return server;
    }

    Reply send(String method, String path, String accept, @Nullable JsonNode body) {
        return send(method, path, accept, body, LIMIT);
    }

    Reply send(String method, String path, String accept, @Nullable JsonNode body, Duration limit) {
        breaker.check();
        try {
            HttpResponse<byte[]> response = persist(request(method, path, accept, body), limit);
            // An object's managedFields, which we never read, are most of its tree.
            return new Reply(response.code(), Json.parseWithoutArrays("managedFields", content(response)));
        } catch (Failure e) {
            throw breaker.trip(e);
        } catch (InterruptedException e) {
            throw Interrupted.now();
        } catch (TimeoutException e) {
            throw breaker.trip(
                    Failure.of("the API server at " + server + " did not answer within " + Text.duration(limit), e));
        } catch (ExecutionException | IOException | IllegalArgumentException e) {
            String why = Causes.include(e, ConnectException.class) ? "no connection" : Causes.rootMessage(e);
            throw breaker.trip(Failure.of("the API server at " + server + " cannot be reached (" + why + ")", e));
        }
    }

    private HttpRequest request(String method, String path, String accept, @Nullable JsonNode body) {
        var request = http.newHttpRequestBuilder()
                .uri(server + path)
                .header("Accept", accept)
                // Records repeat each other, and inflating a long listing costs far less than decrypting it whole.
                .header("Accept-Encoding", "gzip");
        if (body != null) {
            request.method(
                    method, method.equals("PATCH") ? "application/merge-patch+json" : KubeApi.JSON, Json.compact(body));
        }
        return request.build();
    }

    /** Tries again after a broken connection or a server's error, and for as long as the server asks us to wait. */
    private HttpResponse<byte[]> persist(HttpRequest request, Duration limit)
            throws InterruptedException, ExecutionException, TimeoutException {
        long deadline = System.nanoTime() + limit.toNanos();
        for (int attempt = 1; ; attempt++) {
            Duration pause = PAUSE.multipliedBy(attempt);
            try {
                HttpResponse<byte[]> response =
                        http.sendAsync(request, byte[].class).get(left(deadline).toMillis(), TimeUnit.MILLISECONDS);
                boolean busy = response.code() == TOO_MANY_REQUESTS;
                if (!busy && (response.code() < 500 || attempt >= ATTEMPTS)) {
                    return response;
                }
                pause = retryAfter(response).orElse(pause);
                if (pause.compareTo(left(deadline)) >= 0) {
                    if (!busy) {
                        return response;
                    }
                    throw Failure.of("the API server at " + server + " is too busy to answer within "
                            + Text.duration(limit) + " (HTTP 429)");
                }
            } catch (ExecutionException e) {
                if (attempt >= ATTEMPTS || pause.compareTo(left(deadline)) >= 0) {
                    throw e;
                }
            }
            Thread.sleep(pause);
        }
    }

    private static Duration left(long deadline) {
        return Duration.ofNanos(deadline - System.nanoTime());
    }

    /** An API server always gives it in seconds. */
    private static Optional<Duration> retryAfter(HttpResponse<?> response) {
        return Optional.ofNullable(response.header("Retry-After"))
                .filter(seconds -> seconds.matches("[1-9]\\d{0,8}"))
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)));
    }

    private static InputStream content(HttpResponse<byte[]> response) throws IOException {
        var body = new ByteArrayInputStream(requireNonNullElse(response.body(), new byte[0]));
        return "gzip".equals(response.header("Content-Encoding")) ? new GZIPInputStream(body, 1 << 14) : body;
    }

    @Override
    public void close() {
        http.close();
    }
}
