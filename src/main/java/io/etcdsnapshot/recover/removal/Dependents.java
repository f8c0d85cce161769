package io.etcdsnapshot.recover.removal;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the garbage collector would delete along with an object. It takes a listing of every kind. */
final class Dependents {
    record Dependent(Subject subject, String uid, boolean hasFinalizers, boolean isControlled) {
        static Dependent of(Kind kind, JsonNode metadata) {
            return new Dependent(
                    Subject.of(
                            kind,
                            metadata.path("namespace").asText(),
                            metadata.path("name").asText()),
                    metadata.path("uid").asText(),
                    !metadata.path("finalizers").isEmpty(),
                    metadata.path("ownerReferences")
                            .valueStream()
                            .anyMatch(owner -> owner.path("controller").asBoolean()));
        }
    }

    /** @param namespace empty for the whole cluster, in any part of which an object that has none may own others */
    record In(String namespace) implements Scene.Survey<Dependents> {
        @Override
        public Dependents of(Scene scene) {
            List<Kind> kinds = Stream.concat(BuiltInKinds.all().stream(), scene.once(new Defined()).stream())
                    .filter(kind -> (kind.namespaced() || namespace.isEmpty()) && !kind.is("Event"))
                    .toList();
            return new Dependents(Task.map(kinds, WIDTH, kind -> linksOf(kind, scene)).stream()
                    .flatMap(List::stream)
                    .collect(groupingBy(
                            Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList()))));
        }

        private List<Map.Entry<String, Dependent>> linksOf(Kind kind, Scene scene) {
            return scene.cluster().resource(kind).stream()
                    .flatMap(
                            resource -> scene
                                    .cluster()
                                    .metadataIn(resource, namespace, "", metadata -> linksIn(metadata, kind))
                                    .stream())
                    .flatMap(List::stream)
                    .toList();
        }

        private static List<Map.Entry<String, Dependent>> linksIn(JsonNode metadata, Kind kind) {
            var dependent = Dependent.of(kind, metadata);
            return metadata.path("ownerReferences")
                    .valueStream()
                    .map(owner -> Map.entry(owner.path("uid").asText(), dependent))
                    .toList();
        }
    }

    private record Defined() implements Scene.Survey<List<Kind>> {
        @Override
        public List<Kind> of(Scene scene) {
            return scene.allLive("CustomResourceDefinition", "").stream()
                    .map(Kind::defined)
                    .toList();
        }
    }

    private static final int WIDTH = 8;

    private final Map<String, List<Dependent>> byOwner;

    private Dependents(Map<String, List<Dependent>> byOwner) {
        this.byOwner = byOwner;
    }

    /** At any depth. */
    Collection<Dependent> of(String uid) {
        var found = new LinkedHashSet<Dependent>();
        var owners = new ArrayDeque<>(List.of(uid));
        while (!owners.isEmpty()) {
            byOwner.getOrDefault(owners.poll(), List.of()).stream()
                    .filter(found::add)
                    .map(Dependent::uid)
                    .forEach(owners::add);
        }
        return found;
    }
}
