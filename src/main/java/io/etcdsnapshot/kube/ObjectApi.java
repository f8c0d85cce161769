package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.text.Json;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads and writes objects of any kind. */
public final class ObjectApi implements LiveObjects {

    /** The name under which the API server notes the fields that we set. */
    public static final String MANAGER = "etcd-snapshot";

    private static final int ATTEMPTS = 8;

    /** One kind, in one version. */
    public record Resource(String apiVersion, Kind kind) {
        String collection(String namespace) {
            return root(apiVersion) + (namespace.isEmpty() ? "" : "/namespaces/" + segment(namespace)) + "/"
                    + segment(kind.plural());
        }

        String path(ObjectKey key) {
            return collection(key.namespace()) + "/" + segment(key.name());
        }
    }

    /** The server's answer to a write. */
    public sealed interface Answer {
        record Stored(JsonNode object) implements Answer {}

        /** The object that the server now has. */
        default JsonNode orThrow() {
            return switch (this) {
                case Stored(var object) -> object;
                case Conflict(var message) -> throw Failure.of("the API server refused it: " + message);
                case Refused(var message, var _) -> throw Failure.of("the API server refused it: " + message);
            };
        }

        /** The name is taken, or the object has changed since it was read. */
        record Conflict(String message) implements Answer {}

        /** An invalid object would be refused again, whereas any other refusal may pass. */
        record Refused(String message, boolean invalid) implements Answer {}
    }

    private final KubeApi api;
    private final boolean strict;
    private final boolean dryRun;
    private final Map<String, Lazy<Set<String>>> plurals;
    private final Map<String, Lazy<List<String>>> versions;
    private final Map<String, Lazy<Optional<JsonNode>>> schemas = new ConcurrentHashMap<>();

    /** A strict one has the server refuse a field that it does not know, which it would otherwise drop in silence. */
    public ObjectApi(KubeApi api, boolean strict) {
        this(api, strict, false, new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
    }

    private ObjectApi(
            KubeApi api,
            boolean strict,
            boolean dryRun,
            Map<String, Lazy<Set<String>>> plurals,
            Map<String, Lazy<List<String>>> versions) {
        this.api = api;
        this.strict = strict;
        this.dryRun = dryRun;
        this.plurals = plurals;
        this.versions = versions;
    }

    /** One whose writes get the answers that ours would, and store nothing. */
    public ObjectApi rehearsing() {
        return new ObjectApi(api, strict, true, plurals, versions);
    }

    @Override
    public Optional<Resource> resource(Kind kind, List<String> apiVersions) {
        return apiVersions.stream()
                .filter(version -> pluralsIn(version).contains(kind.plural()))
                .findFirst()
                .map(version -> new Resource(version, kind));
    }

    private Set<String> pluralsIn(String apiVersion) {
        return plurals.computeIfAbsent(apiVersion, _ -> new Lazy<>(() -> api.resourcesIn(apiVersion)))
                .get();
    }

    /** For when a definition has been added. */
    public void forget(String group) {
        plurals.keySet().removeIf(version -> Kinds.groupOf(version).equals(group));
        versions.remove(group);
    }

    @Override
    public Optional<Resource> resource(Kind kind) {
        return resource(
                kind,
                versions.computeIfAbsent(kind.group(), group -> new Lazy<>(() -> api.versionsOf(group)))
                        .get());
    }

    @Override
    public boolean keepsStatusApart(Resource resource) {
        return pluralsIn(resource.apiVersion()).contains(resource.kind().plural() + "/status");
    }

    @Override
    public List<JsonNode> list(Resource resource, String namespace) {
        return api.list(resource.collection(namespace), KubeApi.JSON, item -> item)
                .orElse(List.of());
    }

    @Override
    public <T> List<T> metadataIn(Resource resource, String namespace, String labels, Function<JsonNode, T> read) {
        String path = resource.collection(namespace) + (labels.isEmpty() ? "" : "?labelSelector=" + segment(labels));
        return api.list(path, KubeApi.METADATA_ONLY, item -> read.apply(item.path("metadata")))
                .orElse(List.of());
    }

    @Override
    public Optional<JsonNode> find(Resource resource, ObjectKey key) {
        return api.get(resource.path(key));
    }

    /** The OpenAPI document of one version of a group. */
    public Optional<JsonNode> schemasOf(String apiVersion) {
        return schemas.computeIfAbsent(apiVersion, _ -> new Lazy<>(() -> api.get("/openapi/v3" + root(apiVersion))))
                .get();
    }

    public Answer create(Resource resource, ObjectKey key, JsonNode object, String manager) {
        return write("POST", resource.collection(key.namespace()), object, manager, strict);
    }

    /** The object carries the resourceVersion that it is to replace. */
    public Answer replace(Resource resource, ObjectKey key, JsonNode object) {
        return write("PUT", resource.path(key), object, MANAGER, strict);
    }

    /** As above, but for the status alone, of which the server may drop what it does not know. */
    public Answer replaceStatus(Resource resource, ObjectKey key, JsonNode object) {
        return write("PUT", resource.path(key) + "/status", object, MANAGER, false);
    }

    /** A JSON merge patch, which holds only if the object is still as it was seen. */
    public Answer patch(Resource resource, ObjectKey key, JsonNode seen, ObjectNode patch) {
        ObjectNode guarded = patch.deepCopy();
        guarded.withObjectProperty("metadata").set("resourceVersion", seen.at("/metadata/resourceVersion"));
        return write("PATCH", resource.path(key), guarded, MANAGER, strict);
    }

    /** It holds only if the object is still as it was seen. The garbage collector then deletes what that owns. */
    public Answer delete(Resource resource, ObjectKey key, JsonNode seen) {
        ObjectNode options = Json.object()
                .put("kind", "DeleteOptions")
                .put("apiVersion", "v1")
                .put("propagationPolicy", "Background");
        options.set(
                "preconditions", seen.path("metadata").<ObjectNode>deepCopy().retain("uid", "resourceVersion"));
        // The server ignores the query of a deletion that has a body.
        options.set("dryRun", Json.array(dryRun ? List.of("All") : List.of()));
        return answerTo("DELETE", resource.path(key), options);
    }

    /** Makes a change, if there is one to make, and reads the object again if a controller has written first. */
    public static Answer amend(JsonNode seen, Supplier<JsonNode> current, Function<JsonNode, Optional<Answer>> change) {
        Function<JsonNode, Answer> attempt = live -> change.apply(live).orElse(new Answer.Stored(live));
        Answer first = attempt.apply(seen);
        return first instanceof Answer.Conflict ? despiteConflicts(() -> attempt.apply(current.get())) : first;
    }

    /** Repeats a read and a write, for as long as some controller's own write comes between the two. */
    public static Answer despiteConflicts(Supplier<Answer> change) {
        Answer answer = change.get();
        for (int attempt = 1; attempt < ATTEMPTS && answer instanceof Answer.Conflict; attempt++) {
            answer = change.get();
        }
        return answer;
    }

    private Answer write(String method, String path, JsonNode body, String manager, boolean strictly) {
        String query = "?fieldManager=" + segment(manager) + "&fieldValidation=" + (strictly ? "Strict" : "Ignore")
                + (dryRun ? "&dryRun=All" : "");
        return answerTo(method, path + query, body);
    }

    private Answer answerTo(String method, String path, JsonNode body) {
        try {
            JsonNode stored = api.connection().send(method, path, body);
            return stored.has("metadata")
                    ? new Answer.Stored(stored)
                    : new Answer.Refused("its answer is no object", false);
        } catch (KubeConnection.Refusal e) {
            String message = Causes.message(e);
            return e.code == 409 ? new Answer.Conflict(message) : new Answer.Refused(message, e.code == 422);
        }
    }

    private static String root(String apiVersion) {
        return (apiVersion.contains("/") ? "/apis/" : "/api/")
                + Stream.of(apiVersion.split("/", 2)).map(ObjectApi::segment).collect(joining("/"));
    }

    private static String segment(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
