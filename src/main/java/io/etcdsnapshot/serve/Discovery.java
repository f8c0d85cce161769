package io.etcdsnapshot.serve;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.Schema;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.kube.object.Versions;
import io.etcdsnapshot.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a client asks first: the server's release, its groups, and their kinds. */
final class Discovery {
    static final String AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

    private static final Pattern RELEASE = Pattern.compile("v(\\d+)\\.(\\d+)\\.\\d+([-+][-+.\\w]*)?");

    private final ServedCluster cluster;

    /** By their apiVersion. As on a real server, a name that two groups have means the built-in one's, so those come first. */
    private final Map<String, List<Resource>> resources;

    Discovery(ServedCluster cluster) {
        this.cluster = cluster;
        this.resources = cluster.resources().stream()
                .sorted(comparing((Resource resource) -> !resource.kind().isBuiltIn())
                        .thenComparing(Resource::group)
                        .thenComparing(Resource::version, Versions.PREFERRED_FIRST)
                        .thenComparing(resource -> resource.kind().plural()))
                .collect(Collectors.groupingBy(Resource::apiVersion, LinkedHashMap::new, Collectors.toList()));
    }

    /** A snapshot does not tell its API server's release, but a kubelet's is near. */
    JsonNode version() {
        String release = cluster.some(BuiltInKinds.named("Node"), 100)
                .map(reading -> reading instanceof StoredObject node
                        ? node.tree().at("/status/nodeInfo/kubeletVersion").asText()
                        : "")
                .filter(RELEASE.asMatchPredicate())
                .findFirst()
                .orElse("v" + Schema.builtIn().release() + ".0");
        String[] numbers = release.substring(1).split("\\.", 3);
        return Json.object().put("major", numbers[0]).put("minor", numbers[1]).put("gitVersion", release);
    }

    JsonNode coreVersions() {
        return Json.object().put("kind", "APIVersions").set("versions", Json.array(List.of("v1")));
    }

    JsonNode groups() {
        List<String> names = resources.keySet().stream()
                .map(Kinds::groupOf)
                .filter(not(String::isEmpty))
                .distinct()
                .toList();
        return typed("APIGroupList").set("groups", Json.array(names, this::group));
    }

    JsonNode group(String name) {
        ArrayNode versions = Json.array(
                resources.keySet().stream()
                        .filter(apiVersion -> Kinds.groupOf(apiVersion).equals(name))
                        .toList(),
                apiVersion ->
                        Json.object().put("groupVersion", apiVersion).put("version", Kinds.versionOf(apiVersion)));
        if (versions.isEmpty()) {
            throw Refusal.unknownPath();
        }
        ObjectNode group = typed("APIGroup").put("name", name).set("versions", versions);
        return group.set("preferredVersion", versions.get(0));
    }

    JsonNode resourcesOf(String apiVersion) {
        return typed("APIResourceList")
                .put("groupVersion", apiVersion)
                .set("resources", Json.array(in(apiVersion), Discovery::entryOf));
    }

    /** All of {@code /api} or of {@code /apis} at once. It spares a client a connection for each group. */
    JsonNode aggregated(boolean core) {
        Map<String, List<String>> groups = resources.keySet().stream()
                .filter(apiVersion -> Kinds.groupOf(apiVersion).isEmpty() == core)
                .collect(Collectors.groupingBy(Kinds::groupOf, LinkedHashMap::new, Collectors.toList()));
        ObjectNode list =
                Json.object().put("kind", "APIGroupDiscoveryList").put("apiVersion", "apidiscovery.k8s.io/v2");
        return list.set("items", Json.array(List.copyOf(groups.entrySet()), group -> {
            ObjectNode item = Json.object().set("versions", Json.array(group.getValue(), this::aggregatedVersion));
            item.putObject("metadata").put("name", group.getKey());
            return item;
        }));
    }

    private JsonNode aggregatedVersion(String apiVersion) {
        return Json.object()
                .put("version", Kinds.versionOf(apiVersion))
                .set("resources", Json.array(in(apiVersion), Discovery::aggregatedEntryOf));
    }

    Resource find(String apiVersion, String plural) {
        return in(apiVersion).stream()
                .filter(resource -> resource.kind().plural().equals(plural))
                .findFirst()
                .orElseThrow(Refusal::unknownPath);
    }

    private List<Resource> in(String apiVersion) {
        return Optional.ofNullable(resources.get(apiVersion)).orElseThrow(Refusal::unknownPath);
    }

    private static JsonNode entryOf(Resource resource) {
        Kind kind = resource.kind();
        return withUses(
                kind,
                Json.object()
                        .put("name", kind.plural())
                        .put("singularName", kind.singular())
                        .put("kind", kind.name())
                        .put("namespaced", kind.namespaced()));
    }

    private static JsonNode aggregatedEntryOf(Resource resource) {
        Kind kind = resource.kind();
        ObjectNode entry = Json.object()
                .put("resource", kind.plural())
                .put("singularResource", kind.singular())
                .put("scope", kind.namespaced() ? "Namespaced" : "Cluster");
        entry.putObject("responseKind").put("kind", kind.name());
        return withUses(kind, entry);
    }

    private static JsonNode withUses(Kind kind, ObjectNode entry) {
        entry.set("verbs", Json.array(AccessReview.READING));
        entry.set("shortNames", Json.array(kind.shortNames()));
        return entry.set("categories", Json.array(kind.categories()));
    }

    private static ObjectNode typed(String kind) {
        return Json.object().put("kind", kind).put("apiVersion", "v1");
    }
}
