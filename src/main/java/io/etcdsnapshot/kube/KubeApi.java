package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.text.Json;
import io.fabric8.kubernetes.api.model.APIResource;
import io.fabric8.kubernetes.api.model.GroupVersionForDiscovery;
import io.fabric8.kubernetes.client.KubernetesClient;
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
    /** For a request that the command can do without, as a save can do without its records. */
    public static final Duration BRIEFLY = Duration.ofSeconds(5);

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

    /** The limit is for each request. */
    public KubeApi(Kubeconfig kubeconfig, InstantSource clock, Duration limit) {
        this(kubeconfig, clock, limit, PLUGIN_LIMIT, SETUP_LIMIT);
    }

    KubeApi(Kubeconfig kubeconfig, InstantSource clock, Duration limit, Duration pluginLimit, Duration setupLimit) {
        this.plugins = new CredentialPlugins(pluginLimit);
        this.connection = new Lazy<>(
                () -> KubeConnection.open(
                        new KubeconfigReader(kubeconfig.require(), plugins, clock), limit, setupLimit),
                // A method reference would load the client for commands that never use it.
                opened -> opened.close(),
                clock);
    }

    public Optional<JsonNode> get(String path) {
        return send("GET", path, null);
    }

    /** Every item, page by page, without its managedFields. Empty if the server does not know the resource. */
    public <T> Optional<List<T>> list(String path, String form, Function<JsonNode, T> read) {
        for (int listing = 0; listing < LISTINGS; listing++) {
            try {
                return Optional.of(pages(path, form, read));
            } catch (KubeConnection.Refusal e) {
                // Once etcd has compacted the revision of the earlier pages, no later page would match them.
                if (e.code != GONE) {
                    return absent(e, false);
                }
            }
        }
        throw Failure.of(
                "the API server at " + server() + " let " + LISTINGS + " listings of " + path
                        + " expire before their end (HTTP 410)",
                "try again later");
    }

    private <T> List<T> pages(String path, String form, Function<JsonNode, T> read) {
        String first = path + (path.contains("?") ? "&" : "?") + "limit=" + PAGE;
        var items = new ArrayList<T>();
        String next = "";
        do {
            JsonNode page = connection
                    .get()
                    .page(next.isEmpty() ? first : first + "&continue=" + URLEncoder.encode(next, UTF_8), form);
            page.path("items").forEach(item -> items.add(read.apply(item)));
            next = page.path("metadata").path("continue").asText();
        } while (!next.isEmpty());
        return items;
    }

    /** The resources that one version of a group serves, and their subresources, as in {@code deployments/status}. */
    Set<String> resourcesIn(String apiVersion) {
        return discover(client -> client.getApiResources(apiVersion)).stream()
                .flatMap(list -> list.getResources().stream())
                .map(APIResource::getName)
                .collect(toSet());
    }

    /** A group's versions, each as an apiVersion, and the preferred one first. */
    List<String> versionsOf(String group) {
        return group.isEmpty()
                ? List.of("v1")
                : discover(client -> client.getApiGroup(group)).stream()
                        .flatMap(found -> found.getVersions().stream())
                        .map(GroupVersionForDiscovery::getGroupVersion)
                        .toList();
    }

    private <T> Optional<T> discover(Function<KubernetesClient, T> request) {
        try {
            return connection.get().call(client -> Optional.ofNullable(request.apply(client)));
        } catch (KubeConnection.Refusal e) {
            return absent(e, false);
        }
    }

    public JsonNode create(String path, JsonNode object) {
        return send("POST", path, object)
                .orElseThrow(() -> Failure.of("the API server at " + server() + " does not know " + path));
    }

    /** A JSON merge patch. Empty if the object has gone. */
    public Optional<JsonNode> patch(String path, JsonNode patch) {
        return send("PATCH", path, patch);
    }

    /** Deletes the object only if it still is the one that we saw. */
    public Optional<JsonNode> delete(String path, String uid) {
        ObjectNode options = Json.object().put("kind", "DeleteOptions").put("apiVersion", "v1");
        options.putObject("preconditions").put("uid", uid);
        return send("DELETE", path, options);
    }

    private Optional<JsonNode> send(String method, String path, @Nullable JsonNode body) {
        try {
            return Optional.of(connection.get().send(method, path, body));
        } catch (KubeConnection.Refusal e) {
            return absent(e, body != null);
        }
    }

    /** Empty if the refusal says that there is no such thing. Any other is thrown. */
    private <T> Optional<T> absent(KubeConnection.Refusal refusal, boolean ofAWrite) {
        String server = "the API server at " + server();
        String said = " (" + refusal.getMessage() + ")";
        if (!ofAWrite && Set.of(400, 409, 413, 422).contains(refusal.code)) {
            throw Failure.of(server + " rejected a read" + said, "check the address in the kubeconfig");
        }
        return switch (refusal.code) {
            case 404 -> Optional.empty();
            case 409 -> throw new Conflict();
            case 401, 403 -> throw Failure.of(server + " refused us" + said, "give an admin's --kubeconfig");
            case 400, 413, 422 -> throw new Rejected(Failure.of(server + " rejected a change" + said));
            default -> throw Failure.of(server + " is not healthy" + said);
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
