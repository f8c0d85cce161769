package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.tls.Pem;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.FileNotFoundException;
import java.net.ConnectException;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Carries requests to the API server of a kubeconfig. fabric8 reads the file and sends them; its typed models are left
 * out, since binding them takes longer than a small save.
 */
final class KubeConnection implements AutoCloseable {
    private static final Duration LIMIT = Duration.ofSeconds(5);

    /** @param body a missing node if it is not JSON */
    record Reply(int code, JsonNode body) {}

    private final String server;
    private final HttpClient http;
    private final CircuitBreaker breaker;

    /** Reads this file alone: {@code $KUBECONFIG} and proxy variables may lead to another cluster. */
    KubeConnection(Path kubeconfig, InstantSource clock) {
        this.breaker = new CircuitBreaker(clock);
        String text = new String(SmallFiles.read(kubeconfig), UTF_8);
        try {
            Config config = Config.fromKubeconfig(kubeconfig.toFile());
            if (config.getCurrentContext() == null || !text.contains("server")) {
                throw Failure.of(
                        kubeconfig + " names no current context with a server", "give another with --kubeconfig");
            }
            // fabric8 takes every PKCS#8 key for RSA.
            clientKey(config, kubeconfig).ifPresent(key -> config.setClientKeyAlgo(key.getAlgorithm()));
            config.setRequestRetryBackoffLimit(2);
            config.setUserAgent("etcd-snapshot");
            config.setHttp2Disable(true);
            this.server = URI.create(config.getMasterUrl()).toString().replaceFirst("/$", "");
            this.http = new JdkHttpClientFactory().newBuilder(config).build();
        } catch (Failure e) {
            throw e;
        } catch (RuntimeException e) {
            // A parser's message may quote a line with a key in it, so only a file's name is passed on.
            Throwable root = Causes.chain(e).getLast();
            String why = root instanceof FileNotFoundException || root instanceof FileSystemException
                    ? Causes.message(root)
                    : root.getClass().getSimpleName();
            throw Failure.of(
                    kubeconfig + " is not a usable kubeconfig (" + why + ")", "give another with --kubeconfig");
        }
    }

    private static Optional<PrivateKey> clientKey(Config config, Path kubeconfig) {
        // The data is base64 in the file, and plain PEM when it comes from a credential plugin.
        return Optional.ofNullable(config.getClientKeyData())
                .map(data -> Pem.privateKey(
                        data.contains("-----")
                                ? data.getBytes(UTF_8)
                                : Base64.getMimeDecoder().decode(data),
                        kubeconfig))
                .or(() -> Optional.ofNullable(config.getClientKeyFile()).map(file -> Pem.privateKey(Path.of(file))));
    }

    String server() {
        return server;
    }

    Reply send(String method, String path, String accept, @Nullable JsonNode body) {
        var request = http.newHttpRequestBuilder().uri(server + path).header("Accept", accept);
        if (body != null) {
            request.method(
                    method, method.equals("PATCH") ? "application/merge-patch+json" : KubeApi.JSON, Json.compact(body));
        }
        breaker.check();
        try {
            HttpResponse<byte[]> response =
                    http.sendAsync(request.build(), byte[].class).get(LIMIT.toMillis(), TimeUnit.MILLISECONDS);
            return new Reply(response.code(), Json.parse(requireNonNullElse(response.body(), new byte[0])));
        } catch (InterruptedException e) {
            throw Interrupted.now();
        } catch (TimeoutException e) {
            throw breaker.trip(
                    Failure.of("the API server at " + server + " did not answer within " + Text.duration(LIMIT), e));
        } catch (ExecutionException | IllegalArgumentException e) {
            String why = Causes.include(e, ConnectException.class) ? "no connection" : Causes.rootMessage(e);
            throw breaker.trip(Failure.of("the API server at " + server + " cannot be reached (" + why + ")", e));
        }
    }

    @Override
    public void close() {
        http.close();
    }
}
