package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Causes;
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
import java.net.URLEncoder;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Requests to the API server, as JSON trees. fabric8 reads the kubeconfig and carries the requests; its typed
 * models are left out, since binding them takes longer than a small save.
 */
public final class KubeApi implements AutoCloseable {
    private static final Duration LIMIT = Duration.ofSeconds(5);
    private static final int PAGE = 500;
    public static final String JSON = "application/json";
    public static final String METADATA_ONLY =
            "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," + JSON;

    /** Someone else changed the object first, so what we read of it is out of date. */
    public static final class Conflict extends RuntimeException {}

    private final String server;
    private final HttpClient http;
    /** After one request went unanswered the rest fail at once, so a hung server costs one wait. */
    private volatile @Nullable Failure unreachable;

    /** Reads this file alone: {@code $KUBECONFIG} and proxy variables may lead to another cluster. */
    public KubeApi(Path kubeconfig) {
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

    public Optional<JsonNode> get(String path) {
        return send("GET", path, JSON, null);
    }

    /** Every item, page by page. Empty if the server does not know the resource. */
    public <T> Optional<List<T>> list(String path, String form, Function<JsonNode, T> read) {
        var items = new ArrayList<T>();
        String next = "";
        do {
            Optional<JsonNode> page = send(
                    "GET",
                    path + "?limit=" + PAGE + (next.isEmpty() ? "" : "&continue=" + URLEncoder.encode(next, UTF_8)),
                    form,
                    null);
            if (page.isEmpty()) {
                return Optional.empty();
            }
            page.get().path("items").forEach(item -> items.add(read.apply(item)));
            next = page.get().path("metadata").path("continue").asText();
        } while (!next.isEmpty());
        return Optional.of(items);
    }

    public JsonNode create(String path, JsonNode object) {
        return send("POST", path, JSON, object)
                .orElseThrow(() -> Failure.of("the API server at " + server + " does not know " + path));
    }

    /** A JSON merge patch. Empty if the object has gone. */
    public Optional<JsonNode> patch(String path, JsonNode patch) {
        return send("PATCH", path, JSON, patch);
    }

    /** Deletes the object only if it still is the one that we saw. */
    public Optional<JsonNode> delete(String path, String uid) {
        ObjectNode options = Json.object().put("kind", "DeleteOptions").put("apiVersion", "v1");
        options.putObject("preconditions").put("uid", uid);
        return send("DELETE", path, JSON, options);
    }

    private Optional<JsonNode> send(String method, String path, String accept, @Nullable JsonNode body) {
        var request = http.newHttpRequestBuilder().uri(server + path).header("Accept", accept);
        if (body != null) {
            request.method(method, method.equals("PATCH") ? "application/merge-patch+json" : JSON, Json.compact(body));
        }
        HttpResponse<byte[]> response = await(() -> http.sendAsync(request.build(), byte[].class));
        JsonNode reply = Json.parse(requireNonNullElse(response.body(), new byte[0]));
        if (response.isSuccessful() && reply.isObject()) {
            return Optional.of(reply);
        }
        String said = reply.path("message").asText("HTTP " + response.code());
        if (method.equals("GET") && Set.of(400, 409, 413, 422).contains(response.code())) {
            throw Failure.of(
                    "the API server at " + server + " rejected a read (" + said + ")",
                    "check the address in the kubeconfig");
        }
        return switch (response.code()) {
            case 404 -> Optional.empty();
            case 409 -> throw new Conflict();
            case 401, 403 ->
                throw Failure.of(
                        "the API server at " + server + " refused us (" + said + ")", "give an admin's --kubeconfig");
            case 400, 413, 422 ->
                throw new Rejected(Failure.of("the API server at " + server + " rejected a change (" + said + ")"));
            default -> throw Failure.of("the API server at " + server + " is not healthy (" + said + ")");
        };
    }

    /** The server will not take this one object, but may well take the others. */
    public static final class Rejected extends RuntimeException {
        public final Failure failure;

        Rejected(Failure failure) {
            super(failure);
            this.failure = failure;
        }
    }

    private HttpResponse<byte[]> await(Supplier<CompletableFuture<HttpResponse<byte[]>>> request) {
        Failure known = unreachable;
        if (known != null) {
            throw known;
        }
        try {
            return request.get().get(LIMIT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw Interrupted.now();
        } catch (TimeoutException e) {
            throw markUnreachable(
                    Failure.of("the API server at " + server + " did not answer within " + Text.duration(LIMIT), e));
        } catch (ExecutionException | IllegalArgumentException e) {
            String why = Causes.include(e, ConnectException.class) ? "no connection" : Causes.rootMessage(e);
            throw markUnreachable(Failure.of("the API server at " + server + " cannot be reached (" + why + ")", e));
        }
    }

    private Failure markUnreachable(Failure failure) {
        unreachable = failure;
        return failure;
    }

    public String server() {
        return server;
    }

    @Override
    public void close() {
        http.close();
    }
}
