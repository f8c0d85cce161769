package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads and writes objects of any kind. It has no way to delete one. */
public final class ObjectApi {

    private static final int ATTEMPTS = 5;

    /** One kind, in one version. */
    public record Resource(String apiVersion, Kind kind) {
        String collection(ObjectKey key) {
            return root(apiVersion) + (key.namespace().isEmpty() ? "" : "/namespaces/" + segment(key.namespace())) + "/"
                    + segment(kind.plural());
        }

        String path(ObjectKey key) {
            return collection(key) + "/" + segment(key.name());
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
    private final Map<String, Set<String>> plurals = new HashMap<>();
    private final Map<String, List<String>> versions = new HashMap<>();

    /** A strict one has the server refuse a field that it does not know, which it would otherwise drop in silence. */
    public ObjectApi(KubeApi api, boolean strict) {
        this.api = api;
        this.strict = strict;
    }

    public String server() {
        return api.server();
    }

    /** The kind in the first of these versions that the server has. */
    public Optional<Resource> resource(Kind kind, List<String> apiVersions) {
        return apiVersions.stream()
                .filter(version ->
                        plurals.computeIfAbsent(version, api::resourcesIn).contains(kind.plural()))
                .findFirst()
                .map(version -> new Resource(version, kind));
    }

    /** For when a definition has been added. */
    public void forgetResources() {
        plurals.clear();
        versions.clear();
    }

    /** The kind in the version that the server prefers. */
    public Optional<Resource> resource(Kind kind) {
        return resource(kind, versions.computeIfAbsent(kind.group(), api::versionsOf));
    }

    /** Whether a status is written apart from the rest, as a controller's own. */
    public boolean keepsStatusApart(Resource resource) {
        return plurals.computeIfAbsent(resource.apiVersion(), api::resourcesIn)
                .contains(resource.kind().plural() + "/status");
    }

    /** The names of the objects in the key's namespace. */
    public List<String> namesBeside(Resource resource, ObjectKey key) {
        return api.list(
                        resource.collection(key),
                        KubeApi.METADATA_ONLY,
                        item -> item.at("/metadata/name").asText())
                .orElse(List.of());
    }

    public Optional<JsonNode> find(Kind kind, ObjectKey key) {
        return resource(kind).flatMap(resource -> find(resource, key));
    }

    public Optional<JsonNode> find(Resource resource, ObjectKey key) {
        return api.get(resource.path(key));
    }

    public Answer create(Resource resource, ObjectKey key, JsonNode object) {
        return write("POST", resource.collection(key) + "?", object);
    }

    /** The answer that {@link #create} would get. Nothing is stored. */
    public Answer rehearse(Resource resource, ObjectKey key, JsonNode object) {
        return write("POST", resource.collection(key) + "?dryRun=All&", object);
    }

    /** The object carries the resourceVersion that it is to replace. */
    public Answer replace(Resource resource, ObjectKey key, JsonNode object) {
        return write("PUT", resource.path(key) + "?", object);
    }

    /** A JSON merge patch, which holds only if the object is still as it was seen. */
    public Answer patch(Resource resource, ObjectKey key, JsonNode seen, ObjectNode patch) {
        ObjectNode guarded = patch.deepCopy();
        guarded.withObjectProperty("metadata").set("resourceVersion", seen.at("/metadata/resourceVersion"));
        return write("PATCH", resource.path(key) + "?", guarded);
    }

    /** Repeats a read and a write, for as long as some controller's own write comes between the two. */
    public static Answer despiteConflicts(Supplier<Answer> change) {
        Answer answer = change.get();
        for (int attempt = 1; attempt < ATTEMPTS && answer instanceof Answer.Conflict; attempt++) {
            answer = change.get();
        }
        return answer;
    }

    private Answer write(String method, String path, JsonNode body) {
        try {
            return new Answer.Stored(
                    api.connection().send(method, path + "fieldValidation=" + (strict ? "Strict" : "Ignore"), body));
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
