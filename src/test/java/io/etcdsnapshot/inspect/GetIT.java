package io.etcdsnapshot.inspect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds {@code get} to what kubectl printed at the moment of the snapshot. */
class GetIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static final Tool TOOL = CLUSTER.tool;

    private static List<List<String>> resources;
    private static JsonNode printed;
    private static String snapshot;

    @BeforeAll
    static void fillAndSave() {
        CLUSTER.fillWithEveryKind();
        resources = CLUSTER.api
                .kubectl("api-resources", "--verbs=watch", "--no-headers")
                .succeeded()
                .out()
                .lines()
                .map(line -> List.of(line.strip().split(" +")))
                .filter(row -> !row.contains("events.k8s.io/v1"))
                .toList();
        String kinds = resources.stream().map(List::getFirst).collect(joining(","));
        Programs.await("a snapshot during which nothing changed", () -> {
            printed = CLUSTER.api.get(kinds, "-A", "--show-managed-fields");
            snapshot = CLUSTER.save();
            return printed.equals(CLUSTER.api.get(kinds, "-A", "--show-managed-fields"));
        });
    }

    private static Map<String, JsonNode> byName(JsonNode list) {
        return list.path("items")
                .valueStream()
                .collect(toMap(
                        item -> item.path("kind").asText() + " "
                                + item.at("/metadata/namespace").asText() + "/"
                                + item.at("/metadata/name").asText(),
                        item -> item));
    }

    private static Result get(Object... arguments) {
        return TOOL.run("get", snapshot, List.of(arguments));
    }

    @Test
    void everyObjectOfEveryKindIsAsKubectlPrintedIt() {
        Map<String, JsonNode> theirs = byName(printed);
        Map<String, JsonNode> ours = byName(get("all", "-A", "-o=json", "--show-secrets", "--show-managed-fields")
                .succeededCleanly()
                .json());

        assertThat(ours.keySet()).containsExactlyInAnyOrderElementsOf(theirs.keySet());
        assertThat(theirs.keySet().stream()
                        .flatMap(name -> Bookkeeping.differences(theirs.get(name), ours.get(name)).stream()
                                .map(path -> name + ": " + path)))
                .isEmpty();
        assertThat(ours.values().stream()
                        .map(object -> object.path("kind"))
                        .distinct()
                        .count())
                .isGreaterThanOrEqualTo(59)
                .isEqualTo(resources.size());
        assertThat(ours.get("Deployment zoo/idle").at("/spec").toString())
                .contains("\"replicas\":0", "\"allowPrivilegeEscalation\":false");
    }

    @Test
    void theJsonIsKubectlsToTheByte() {
        for (List<String> what :
                List.of(List.of("cm", "texts"), List.of("secret/key", "gadget/horn", "role/no rights: é"))) {
            assertThat(get(what, "-n=zoo", "-o=json").succeededCleanly().out())
                    .isEqualTo(CLUSTER.kubectl("zoo", "get", what, "-o=json").out());
        }
    }

    @Test
    void kubectlReadsTheSameOutOfOurYaml() {
        List<String> what = List.of("cm,pods,secrets,leases,deploy,wd", "-n=zoo");
        Path yaml = Programs.write(
                Programs.newDirectory().resolve("ours.yaml"),
                get(what, "-o=yaml").succeededCleanly().out());

        String reread = CLUSTER.kubectl(
                        "zoo", "patch", "--local", "--filename", yaml, "--type=merge", "--patch={}", "-o=json")
                .succeeded()
                .out();

        assertThat(Programs.unchecked(() -> new ObjectMapper()
                        .readerFor(JsonNode.class)
                        .readValues(reread)
                        .readAll()))
                .containsExactlyElementsOf(get(what, "-o=json").json().path("items"));
    }

    @Test
    void everyNameThatKubectlHasForAKindIsOurs() {
        var kinds = new Kinds(visitor -> printed.path("items")
                .valueStream()
                .filter(object -> object.path("kind").asText().equals("CustomResourceDefinition"))
                .forEach(object -> visitor.accept(
                        new StoredObject(Key.of(""), Optional.empty(), (ObjectNode) object, "", List.of()))));
        for (List<String> row : resources) {
            List<String> words = Stream.concat(
                            Stream.of(row.getFirst(), row.getLast()),
                            Stream.of(row.size() == 5 ? row.get(1).split(",") : new String[0]))
                    .toList();
            for (String word : words) {
                assertThat(kinds.called(word))
                        .as(word)
                        .map(kind -> kind.name() + " " + kind.namespaced())
                        .containsExactly(row.getLast() + " " + row.get(row.size() - 2));
            }
        }
    }

    @Test
    void namesAndSelectorsAreKubectls() {
        for (String line : List.of(
                "toys",
                "deploy.apps,sts.v1.apps",
                "po,cm --selector=tier",
                "po,cm --selector=tier!=cat,!app",
                "gadgets",
                "svc gate away")) {
            List<String> words = List.of(line.split(" "));
            assertThat(get(words, "-n=zoo", "-o=name").succeededCleanly().out().lines())
                    .as(line)
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(CLUSTER.kubectl("zoo", "get", words, "-o=name")
                            .out()
                            .lines()
                            .toList());
        }
    }

    @Test
    void theBuiltProgramDecryptsAllThreeProvidersOnABareMachine() {
        Path file = CLUSTER.node.snapshots.resolve(snapshot);
        assertThat(Programs.unchecked(() -> Files.readString(file, ISO_8859_1)))
                .contains("k8s:enc:secretbox:v1:box:", "k8s:enc:aescbc:v1:cbc:", "k8s:enc:aesgcm:v1:gcm:")
                .doesNotContain("zoo-hunter2");
        List<Object> command = List.of("get", file, "secret/key", "cm/texts", "wd/ball", "-n=zoo", "-o=json");

        JsonNode read = Tool.BARE
                .run(command, "--encryption-config", CLUSTER.keys)
                .succeededCleanly()
                .json();

        assertThat(read.at("/items/0/data/password").asText())
                .isEqualTo(Base64.getEncoder().encodeToString("zoo-hunter2".getBytes(UTF_8)));
        assertThat(read.path("items")).hasSize(3);
        Tool.BARE
                .inProcess()
                .run(command)
                .exited(1)
                .said("secretbox key box", "aescbc key cbc", "aesgcm key gcm", "--encryption-config");
    }

    @Test
    void aDrillDecodesAndDecryptsThemAll() {
        JsonNode steps = Tool.BARE
                .inProcess()
                .run(
                        "drill",
                        CLUSTER.node.snapshots.resolve(snapshot),
                        "--distro=etcd",
                        "--encryption-config",
                        CLUSTER.keys,
                        "-o=json")
                .succeeded()
                .json()
                .at("/drills/0/steps");

        assertThat(steps.valueStream().filter(step -> step.path("step").asText().equals("objects")))
                .singleElement()
                .satisfies(step -> assertThat(step.path("result").asText() + ": "
                                + step.path("detail").asText())
                        .matches("ok: decoded " + printed.path("items").size()
                                + " objects, and decrypted \\d+ of them"));
    }

    @Test
    void inspectCountsWhatEtcdCounts() {
        JsonNode overview = TOOL.run("inspect", snapshot, "-o=json", "--top=100")
                .succeededCleanly()
                .json();

        assertThat(overview.path("clusterId"))
                .isEqualTo(CLUSTER.api.get("namespace", "kube-system").at("/metadata/uid"));
        assertThat(overview.path("keys").asLong())
                .isEqualTo(CLUSTER.etcd
                        .ctl(
                                "get",
                                "",
                                "--prefix",
                                "--limit=1",
                                "--keys-only",
                                "-w=json",
                                "--rev=" + overview.path("revision"))
                        .succeeded()
                        .json()
                        .path("count")
                        .asLong());
        assertThat(overview.at("/bytes/total").asLong() + 32)
                .isEqualTo(overview.at("/source/size").asLong());
        assertThat(overview.path("kinds").findValuesAsText("name"))
                .contains("deployments.apps", "widgets.example.com", "nodes");
    }
}
