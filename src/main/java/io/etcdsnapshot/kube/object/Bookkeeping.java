package io.etcdsnapshot.kube.object;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** The parts of an object that the cluster keeps up by itself, and that nobody means by "has it changed?". */
public final class Bookkeeping {
    /** Where {@code kubectl apply} keeps the manifest that it was last given. */
    public static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    static final String LEADER = "control-plane.alpha.kubernetes.io/leader";

    private static final List<String> METADATA =
            List.of("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields");

    private static final List<String> ANNOTATIONS = List.of(
            LAST_APPLIED,
            LEADER,
            "deployment.kubernetes.io/revision",
            "deprecated.daemonset.template.generation",
            "endpoints.kubernetes.io/last-change-trigger-time",
            "pv.kubernetes.io/bind-completed",
            "pv.kubernetes.io/bound-by-controller");

    /** A copy without them, and without its status. */
    public static ObjectNode without(ObjectNode object) {
        ObjectNode copy = object.deepCopy();
        copy.remove("status");
        Json.remove(copy, "/metadata", METADATA);
        Json.remove(copy, "/metadata/ownerReferences", List.of("uid"));
        removeAnnotations(copy, ANNOTATIONS);
        if (copy.path("kind").asText().equals("PersistentVolume")) {
            Json.remove(copy, "/spec/claimRef", List.of("uid", "resourceVersion"));
        }
        return copy;
    }

    /** Whether it has been deleted, and only waits for its finalizers or its grace period. */
    public static boolean isDying(JsonNode object) {
        return object.path("metadata").has("deletionTimestamp");
    }

    /** An object that is left with none has no empty map of them either. */
    public static void removeAnnotations(ObjectNode object, List<String> names) {
        Json.remove(object, "/metadata/annotations", names);
        if (object.at("/metadata/annotations").isEmpty()) {
            Json.remove(object, "/metadata", List.of("annotations"));
        }
    }

    /** The paths, such as {@code spec.replicas}, at which two trees part ways. */
    public static List<String> differences(JsonNode one, JsonNode other) {
        var paths = new ArrayList<String>();
        compare(one, other, "", paths);
        return paths;
    }

    private static void compare(JsonNode one, JsonNode other, String path, List<String> paths) {
        if (one.equals(other)) {
            return;
        }
        if (one.isObject() && other.isObject()) {
            var names = new TreeSet<String>();
            one.fieldNames().forEachRemaining(names::add);
            other.fieldNames().forEachRemaining(names::add);
            names.forEach(name ->
                    compare(one.path(name), other.path(name), path.isEmpty() ? name : path + "." + name, paths));
        } else if (one.isArray() && other.isArray() && one.size() == other.size()) {
            IntStream.range(0, one.size()).forEach(i -> compare(one.get(i), other.get(i), path + "[" + i + "]", paths));
        } else {
            paths.add(path);
        }
    }

    private Bookkeeping() {}
}
