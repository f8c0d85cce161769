package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link KubernetesClient} whose every call has a deadline. Objects travel as text, to addresses that we
 * spell, since the client's models do not escape a name.
 */
final class KubeConnection implements AutoCloseable {
    private static final int RETRIES = 2;
    private static final Duration GLANCE = Duration.ofMillis(250);

    /** The server has answered, and said no. */
    static final class Refusal extends RuntimeException {
        final int code;

        Refusal(int code, Optional<String> message) {
            super(message.orElse("HTTP " + code), null, false, false);
            this.code = code;
        }
    }

    /** The JDK's client would pass each step of a request to another thread, which takes longer than the step. */
    private static final class NoHandOffs extends JdkHttpClientFactory {
        @Override
        protected java.net.http.HttpClient.Builder createNewHttpClientBuilder() {
            return java.net.http.HttpClient.newBuilder().executor(Runnable::run);
        }
    }

    private final String server;
    private final KubernetesClient client;
    private final CircuitBreaker breaker;
    private final Duration limit;

    /**
     * @param limit for one call, with its retries and the pauses between them
     * @param setupLimit for a file that never yields its content, such as a pipe in a certificate's place
     */
    static KubeConnection open(KubeconfigReader kubeconfig, Duration limit, Duration setupLimit) {
        try (Task<KubeConnection> opening = Task.start(() -> new KubeConnection(kubeconfig, limit))) {
            return opening.join(setupLimit)
                    .orElseThrow(() -> Failure.of(
                            kubeconfig.file() + " and the files that it names could not be read within "
                                    + Text.duration(setupLimit),
                            "check that each is a regular file, on a disk that answers"));
        }
    }

    private KubeConnection(KubeconfigReader kubeconfig, Duration limit) {
        this.breaker = new CircuitBreaker(kubeconfig.clock());
        this.limit = limit;
        try {
            Config config = kubeconfig.read();
            config.setRequestRetryBackoffLimit(RETRIES);
            // The client would start its own limit afresh with each retry.
            config.setRequestTimeout(0);
            config.setUserAgent("etcd-snapshot");
            config.setHttp2Disable(true);
            this.server = config.getMasterUrl().replaceFirst("/$", "");
            config.setMasterUrl(server + "/");
            this.client = new KubernetesClientBuilder()
                    .withConfig(config)
                    .withHttpClientFactory(new NoHandOffs())
                    .withHttpClientBuilderConsumer(
                            http -> http.addOrReplaceInterceptor("manners", new Manners(server, limit, breaker)))
                    .build();
        } catch (Failure | Interrupted e) {
            throw e;
        } catch (RuntimeException e) {
            throw kubeconfig.unusable(e);
        }
    }

    String server() {
        return server;
    }

    /** The object with which the server answers. A PATCH is a JSON merge patch. */
    JsonNode send(String method, String path, @Nullable JsonNode body) {
        String text = body == null ? null : Json.compact(body);
        return requireObject(
                Json.parse(call(client -> client.raw(path, method, text)).getBytes(UTF_8)));
    }

    /** One page of a listing, without managedFields. The client's own listing has them, and asks for neither a form nor gzip. */
    JsonNode page(String path, String form) {
        HttpResponse<byte[]> response = call(client -> {
            HttpClient http = client.getHttpClient();
            HttpRequest request = http.newHttpRequestBuilder()
                    .uri(server + path)
                    .header("Accept", form)
                    // Records repeat each other, and inflating a long listing costs far less than decrypting it whole.
                    .header("Accept-Encoding", "gzip")
                    .build();
            return Task.await(http.sendAsync(request, byte[].class));
        });
        JsonNode page = Json.parseWithoutArrays("managedFields", content(response));
        if (!response.isSuccessful()) {
            throw new Refusal(
                    response.code(), Optional.ofNullable(page.path("message").textValue()));
        }
        return requireObject(page);
    }

    private InputStream content(HttpResponse<byte[]> response) {
        var body = new ByteArrayInputStream(requireNonNullElse(response.body(), new byte[0]));
        try {
            return "gzip".equals(response.header("Content-Encoding")) ? new GZIPInputStream(body, 1 << 14) : body;
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    private static JsonNode requireObject(JsonNode answer) {
        if (!answer.isObject()) {
            throw new Refusal(200, Optional.of("its answer is not JSON"));
        }
        return answer;
    }

    /** It throws a {@link Refusal} or, if there is no answer, a {@link Failure} that the next calls get too. */
    <T> T call(Function<KubernetesClient, T> request) {
        breaker.check();
        try (Task<T> task = Task.start(() -> request.apply(client))) {
            // A retry that the breaker has stopped ends without a word, so we look at the breaker ourselves.
            for (long start = System.nanoTime(); System.nanoTime() - start < limit.toNanos(); breaker.check()) {
                Optional<T> answer = task.join(Collections.min(List.of(limit, GLANCE)));
                if (answer.isPresent()) {
                    return answer.get();
                }
            }
            throw Failure.of("the API server at " + server + " did not answer within " + Text.duration(limit));
        } catch (KubernetesClientException e) {
            if (e.getCode() > 0) {
                throw new Refusal(
                        e.getCode(), Optional.ofNullable(e.getStatus()).map(Status::getMessage));
            }
            throw unreachable(e);
        } catch (Failure | IllegalStateException | IllegalArgumentException e) {
            throw unreachable(e);
        }
    }

    private Failure unreachable(Exception cause) {
        String why = Causes.include(cause, ConnectException.class) ? "no connection" : Causes.rootMessage(cause);
        return breaker.trip(Causes.chain(cause).stream()
                .filter(Failure.class::isInstance)
                .map(Failure.class::cast)
                .findFirst()
                .orElseGet(
                        () -> Failure.of("the API server at " + server + " cannot be reached (" + why + ")", cause)));
    }

    @Override
    public void close() {
        client.close();
    }
}
