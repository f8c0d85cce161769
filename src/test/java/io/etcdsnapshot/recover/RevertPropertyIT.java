package io.etcdsnapshot.recover;

import static io.etcdsnapshot.recover.Manifests.claim;
import static io.etcdsnapshot.recover.Manifests.definition;
import static io.etcdsnapshot.recover.Manifests.statefulSet;
import static io.etcdsnapshot.recover.Manifests.volume;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** Random edits before, in and after a window. What must come of a revert is worked out here on flat maps, with none of its code. */
class RevertPropertyIT {
    private static final String CONTAINERS = "spec.template.spec.containers";

    /** Each path has four values to choose from. One that ends in ? can also be absent. */
    private record Model(String resource, String manifest, List<String> paths) {}

    private static final List<Model> MODELS = List.of(
            new Model(
                    "deployments",
                    """
                    {"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"selector": {"matchLabels": {"app": "NAME"}},
                     "template": {"metadata": {"labels": {"app": "NAME"}}}}}""",
                    List.of(
                            "spec.replicas",
                            "metadata.labels.tier?",
                            CONTAINERS + "[name=a].image",
                            CONTAINERS + "[name=b].image",
                            CONTAINERS + "[name=a].args?",
                            CONTAINERS + "[name=a].env[name=X].value?",
                            CONTAINERS + "[name=a].env[name=Y].value?")),
            new Model(
                    "configmaps",
                    "{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\"}",
                    List.of("data.a?", "data.b?", "metadata.annotations.note?")),
            new Model("secrets", "{\"apiVersion\": \"v1\", \"kind\": \"Secret\"}", List.of("data.a?", "data.b?")),
            new Model(
                    "widgets",
                    "{\"apiVersion\": \"example.com/v1\", \"kind\": \"Widget\", \"spec\": {}}",
                    List.of(
                            "spec.replicas?",
                            "spec.args?",
                            "spec.ports[name=p].value?",
                            "spec.ports[name=q].value?",
                            "spec.free.deep.a?",
                            "spec.free.b?")));

    private static final String WIDGET = """
            {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
              replicas: {type: integer}, args: {type: array, items: {type: string}}, free: {type: object, x-kubernetes-preserve-unknown-fields: true},
              ports: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name],
                items: {type: object, required: [name], properties: {name: {type: string}, value: {type: string}}}}}}}}}}""";

    private record Thing(Model model, String name) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final List<Thing> THINGS = MODELS.stream()
            .flatMap(model -> IntStream.range(0, 6).mapToObj(i -> new Thing(model, model.resource + i)))
            .toList();

    private static LiveCluster cluster;
    private static int worlds;

    @BeforeContainer
    static void start() {
        cluster = new LiveCluster();
        cluster.create("default", definition("Widget", "example.com", "Namespaced", WIDGET));
        cluster.api
                .kubectl("wait", "--for=condition=Established", "crd", "--all")
                .succeeded();
    }

    @AfterContainer
    static void stop() {
        cluster.close();
    }

    @Property(seed = "31", tries = 8, shrinking = ShrinkingMode.OFF)
    void eachFieldIsAsBeforeIfOnlyTheWindowTouchedItAndAsItWasOtherwise(@ForAll long seed) {
        var random = new Random(seed);
        String namespace = "world" + worlds;
        boolean overwrite = worlds % 2 == 1;
        boolean deleteCreated = worlds++ % 4 > 1;
        cluster.create(namespace, statefulSet("db", 1, "Delete"));
        var before = edit(namespace, edit(namespace, Map.of(), 90, random), 10, random);
        String from = cluster.save();
        var after = edit(namespace, before, 20, random);
        cluster.create(namespace, statefulSet("db", 2, "Delete"), volume(namespace, "Delete"), claim("new", namespace));
        cluster.await(namespace, "sts/db", "/status/replicas", "2");
        String to = cluster.save();
        var live = edit(namespace, after, 20, random);
        List<String> storage = storageIn(namespace);
        List<Object> command = Programs.words(
                "--from",
                from,
                "--to",
                to,
                "-n",
                namespace,
                overwrite ? List.of("--overwrite") : List.of(),
                deleteCreated ? List.of("--delete-created") : List.of());

        Result result = cluster.revert(command).exited(3);

        var found = read(namespace);
        for (Thing thing : THINGS) {
            var old = before.get(thing);
            var then = after.get(thing);
            var now = live.get(thing);
            var outcome = now;
            Set<String> conflicts = Set.of();
            if (old != null && then == null) {
                outcome = old;
                conflicts = now == null ? conflicts : differences(old, now);
            } else if (old == null && then != null && now != null && deleteCreated) {
                outcome = null;
                conflicts = differences(then, now);
            } else if (old != null && now != null) {
                outcome = new HashMap<>(now);
                conflicts = new HashSet<>();
                for (String path : differences(old, then)) {
                    outcome.compute(path, (_, _) -> old.get(path));
                    if (!Objects.equals(now.get(path), then.get(path))
                            && !Objects.equals(now.get(path), old.get(path))) {
                        conflicts.add(path);
                    }
                }
            }
            assertThat(found.get(thing))
                    .as("%s, after %s, %s and %s", thing, old, then, now)
                    .isEqualTo(conflicts.isEmpty() || overwrite ? outcome : now);
            assertThat(conflictsOf(thing, result))
                    .as("the conflicts of %s", thing)
                    .containsExactlyInAnyOrderElementsOf(
                            conflicts.stream().map(RevertPropertyIT::itemOf).toList());
        }

        assertThat(cluster.revert(command).json().findValuesAsText("result"))
                .doesNotContain("reverted", "created", "deleted", "failed");
        assertThat(storageIn(namespace)).isEqualTo(storage).hasSizeGreaterThan(3);
    }

    private static List<String> storageIn(String namespace) {
        return cluster.get(namespace, "pvc,pv")
                .path("items")
                .valueStream()
                .map(item -> item.at("/metadata/uid").asText()
                        + item.at("/metadata/deletionTimestamp").asText())
                .toList();
    }

    private static List<String> conflictsOf(Thing thing, Result result) {
        return result.json()
                .path("objects")
                .valueStream()
                .filter(object -> object.path("name").asText().equals(thing.name))
                .flatMap(object -> object.path("conflicts").valueStream())
                .map(conflict -> itemOf(conflict.path("field").asText()))
                .toList();
    }

    /** A conflict is that of a whole item if one side lacks it. */
    private static String itemOf(String path) {
        return path.replaceFirst("\\.value$", "");
    }

    private static Set<String> differences(Map<String, JsonNode> one, Map<String, JsonNode> other) {
        return Stream.concat(one.keySet().stream(), other.keySet().stream())
                .filter(path -> !Objects.equals(one.get(path), other.get(path)))
                .collect(toSet());
    }

    /** @param turnover how many things in a hundred come or go */
    private static Map<Thing, Map<String, JsonNode>> edit(
            String namespace, Map<Thing, Map<String, JsonNode>> world, int turnover, Random random) {
        var next = new HashMap<Thing, Map<String, JsonNode>>();
        var work = new TreeMap<String, List<JsonNode>>();
        for (Thing thing : THINGS) {
            var old = world.get(thing);
            if ((old != null) != (random.nextInt(100) < turnover)) {
                next.put(thing, edited(thing.model, old, random));
            }
            var now = next.get(thing);
            if (!Objects.equals(old, now)) {
                work.computeIfAbsent(
                                old == null ? "create" : now == null ? "delete" : "replace", _ -> new ArrayList<>())
                        .add(manifestOf(thing, now == null ? old : now));
            }
        }
        // A replace names the version that it has just read, and so may lose a race with a controller.
        work.forEach((verb, objects) -> {
            Path file = Programs.write(
                    Programs.newDirectory().resolve("objects.json"),
                    objects.stream().map(Json::compact).collect(joining("\n")));
            Programs.await(
                    "kubectl " + verb,
                    () -> cluster.kubectl(namespace, verb, "--filename", file).exit() == 0);
        });
        return next;
    }

    private static Map<String, JsonNode> edited(Model model, Map<String, JsonNode> old, Random random) {
        var fields = new HashMap<>(old == null ? Map.of() : old);
        for (String pattern : model.paths) {
            if (old == null || random.nextInt(3) == 0) {
                int choice = random.nextInt(4);
                fields.compute(
                        pattern.replace("?", ""),
                        (path, _) -> choice == 0 && pattern.endsWith("?")
                                ? null
                                : path.endsWith("replicas")
                                        ? Json.number(choice)
                                        : path.endsWith("args")
                                                ? Json.array(List.of("run", "v" + choice))
                                                : TextNode.valueOf("val" + choice));
            }
        }
        return fields;
    }

    private static JsonNode manifestOf(Thing thing, Map<String, JsonNode> fields) {
        var object = (ObjectNode)
                Json.parse(thing.model.manifest.replace("NAME", thing.name).getBytes(UTF_8));
        object.putObject("metadata").put("name", thing.name);
        new TreeMap<>(fields).forEach((path, value) -> parentOf(path, object).set(lastOf(path), value));
        return object;
    }

    private static Map<Thing, Map<String, JsonNode>> read(String namespace) {
        var world = new HashMap<Thing, Map<String, JsonNode>>();
        String listing = cluster.kubectl(
                        namespace, "get", MODELS.stream().map(Model::resource).collect(joining(",")), "-o=json")
                .succeeded()
                .out();
        for (JsonNode object : Json.parse(listing.getBytes(UTF_8)).path("items")) {
            THINGS.stream()
                    .filter(thing ->
                            thing.name.equals(object.at("/metadata/name").asText()))
                    .forEach(thing -> {
                        var fields = new HashMap<String, JsonNode>();
                        thing.model.paths.forEach(pattern -> fields.compute(
                                pattern.replace("?", ""),
                                (path, _) -> parentOf(path, (ObjectNode) object).get(lastOf(path))));
                        world.put(thing, fields);
                    });
        }
        return world;
    }

    private static String lastOf(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    /** It makes what is missing on the way. */
    private static ObjectNode parentOf(String path, ObjectNode object) {
        ObjectNode node = object;
        for (String step : path.substring(0, path.lastIndexOf('.')).split("\\.", -1)) {
            String[] parts = step.split("\\[name=|]", -1);
            if (parts.length == 1) {
                node = node.withObjectProperty(step);
            } else {
                ArrayNode items = node.withArrayProperty(parts[0]);
                node = (ObjectNode) items.valueStream()
                        .filter(item -> item.path("name").asText().equals(parts[1]))
                        .findFirst()
                        .orElseGet(() -> items.addObject().put("name", parts[1]));
            }
        }
        return node;
    }
}
