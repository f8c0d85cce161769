package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.text.Json;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Requests to the API server, as JSON trees. The client is set up for the first of them. */
public final class KubeApi implements AutoCloseable {
    private static final Duration PLUGIN_LIMIT = Duration.ofSeconds(10);
    private static final Duration SETUP_LIMIT = Duration.ofSeconds(30);
    private static final int PAGE = 500;
    private static final int LISTINGS = 3;
    private static final int GONE = 410;

    public static final String JSON = "application/json";
    public static final String METADATA_ONLY =
            "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1," + JSON;

    /** Someone else changed the object first, so what we read of it is out of date. */
    public static final class Conflict extends RuntimeException {}

    private final CredentialPlugins plugins;
    private final Lazy<KubeConnection> connection;

    public KubeApi(Kubeconfig kubeconfig, InstantSource clock) {
        this(kubeconfig, clock, PLUGIN_LIMIT, SETUP_LIMIT);
    }

    public KubeApi(Kubeconfig kubeconfig, InstantSource clock, Duration pluginLimit, Duration setupLimit) {
        this.plugins = new CredentialPlugins(pluginLimit);
        this.connection = new Lazy<>(
                () -> KubeConnection.open(new KubeconfigReader(kubeconfig.require(), plugins, clock), setupLimit),
                KubeConnection::close,
                clock);
    }

    public Optional<JsonNode> get(String path) {
        return send("GET", path, JSON, null);
    }

    /** Every item, page by page. Empty if the server does not know the resource. */
    public <T> Optional<List<T>> list(String path, String form, Function<JsonNode, T> read) {
        var items = new ArrayList<T>();
        String next = "";
        for (int listings = 1; ; ) {
            String query = "?limit=" + PAGE + (next.isEmpty() ? "" : "&continue=" + URLEncoder.encode(next, UTF_8));
            KubeConnection.Reply reply = connection.get().send("GET", path + query, form, null);
            if (reply.code() == GONE) {
                // etcd has compacted the revision of the earlier pages, so no later page would match them.
                if (listings++ == LISTINGS) {
                    throw Failure.of(
                            "the API server at " + server() + " let " + LISTINGS + " listings of " + path
                                    + " expire before their end (HTTP 410)",
                            "try again later");
                }
                items.clear();
                next = "";
                continue;
            }
            Optional<JsonNode> page = bodyOf("GET", reply);
            if (page.isEmpty()) {
                return Optional.empty();
            }
            page.get().path("items").forEach(item -> items.add(read.apply(item)));
            next = page.get().path("metadata").path("continue").asText();
            if (next.isEmpty()) {
                return Optional.of(items);
            }
        }
    }

    public JsonNode create(String path, JsonNode object) {
        return send("POST", path, JSON, object)
                .orElseThrow(() -> Failure.of("the API server at " + server() + " does not know " + path));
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
        return bodyOf(method, connection.get().send(method, path, accept, body));
    }

    private Optional<JsonNode> bodyOf(String method, KubeConnection.Reply response) {
        JsonNode reply = response.body();
        if (response.code() / 100 == 2 && reply.isObject()) {
            return Optional.of(reply);
        }
        String said = reply.path("message").asText("HTTP " + response.code());
        if (method.equals("GET") && Set.of(400, 409, 413, 422).contains(response.code())) {
            throw Failure.of(
                    "the API server at " + server() + " rejected a read (" + said + ")",
                    "check the address in the kubeconfig");
        }
        return switch (response.code()) {
            case 404 -> Optional.empty();
            case 409 -> throw new Conflict();
            case 401, 403 ->
                throw Failure.of(
                        "the API server at " + server() + " refused us (" + said + ")", "give an admin's --kubeconfig");
            case 400, 413, 422 ->
                throw new Rejected(Failure.of("the API server at " + server() + " rejected a change (" + said + ")"));
            default -> throw Failure.of("the API server at " + server() + " is not healthy (" + said + ")");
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

    KubeConnection connection() {
        return connection.get();
    }

    public String server() {
        return connection.get().server();
    }

    @Override
    public void close() {
        connection.close();
        plugins.close();
    }
}
