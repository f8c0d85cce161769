package io.etcdsnapshot.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What can be read of a cluster's objects, of any kind. */
public interface LiveObjects {
    /** A cluster that has nothing but the built-in kinds. */
    LiveObjects NONE = new LiveObjects() {
        @Override
        public Optional<ObjectApi.Resource> resource(Kind kind, List<String> apiVersions) {
            return apiVersions.stream()
                    .filter(_ -> kind.isBuiltIn())
                    .findFirst()
                    .map(version -> new ObjectApi.Resource(version, kind));
        }

        @Override
        public Optional<ObjectApi.Resource> resource(Kind kind) {
            return Optional.empty();
        }

        @Override
        public boolean keepsStatusApart(ObjectApi.Resource resource) {
            return true;
        }

        @Override
        public List<JsonNode> list(ObjectApi.Resource resource, String namespace) {
            return List.of();
        }

        @Override
        public <T> List<T> metadataIn(
                ObjectApi.Resource resource, String namespace, String labels, Function<JsonNode, T> read) {
            return List.of();
        }

        @Override
        public Optional<JsonNode> find(ObjectApi.Resource resource, ObjectKey key) {
            return Optional.empty();
        }
    };

    /** The kind in the first of these versions that the server has. */
    Optional<ObjectApi.Resource> resource(Kind kind, List<String> apiVersions);

    /** The kind in the version that the server prefers. */
    Optional<ObjectApi.Resource> resource(Kind kind);

    /** Whether a status is written apart from the rest, as a controller's own. */
    boolean keepsStatusApart(ObjectApi.Resource resource);

    /** In all namespaces, if none is given. */
    List<JsonNode> list(ObjectApi.Resource resource, String namespace);

    /** Something of the metadata of each object that has these labels, which may be none. */
    <T> List<T> metadataIn(ObjectApi.Resource resource, String namespace, String labels, Function<JsonNode, T> read);

    Optional<JsonNode> find(ObjectApi.Resource resource, ObjectKey key);

    default Optional<JsonNode> find(Kind kind, ObjectKey key) {
        return resource(kind).flatMap(resource -> find(resource, key));
    }
}
