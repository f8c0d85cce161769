package io.etcdsnapshot.serve;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds {@code serve} to a real API server that has the same state, with the real clients. */
class ServeIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static final Map<String, String> HOME =
            Map.of("HOME", Programs.newDirectory().toString());
    private static final Path KUBECONFIG = Programs.newDirectory().resolve("past");

    @AutoClose
    private static Programs.Running server;

    private static String snapshot;

    /** The API server renews its own lease, so only the zoo's are compared. */
    private static List<String> kinds;

    @BeforeAll
    static void fillAndServe() {
        CLUSTER.fillWithEveryKind();
        CLUSTER.apply("rows.yaml");
        Path chart = Path.of("src/test/resources/chart").toAbsolutePath();
        for (String mode : List.of("first", "second")) {
            run(
                            "helm",
                            CLUSTER.api.kubeconfig(),
                            "upgrade --install --create-namespace -n shop shop " + chart + " --set mode=" + mode)
                    .succeeded();
        }
        CLUSTER.await("shop", "deployment/web", "/status/updatedReplicas", "1");
        CLUSTER.stopControllers();
        CLUSTER.apply("states.yaml", "--validate=false");
        CLUSTER.apply("states.yaml", "--validate=false", "--subresource=status", "--force-conflicts");
        // The stored object is older than this default.
        CLUSTER.kubectl("", "patch", "crd/gadgets.example.com", "--type=json", "--patch", """
        [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/sound,
          value: {type: object, default: {}, properties: {volume: {type: integer, default: 11}}}}]
        """)
                .succeeded();
        CLUSTER.await("", "gadget/horn", "/spec/sound/volume", "11");
        CLUSTER.delete("zoo", "pod/leaving", "--wait=false");
        kinds = real("api-resources --verbs=watch -o name")
                .out()
                .lines()
                .filter(not(Set.of("events.events.k8s.io", "leases.coordination.k8s.io")::contains))
                .toList();
        Programs.await("a snapshot during which nothing changed", () -> {
            String all = "get " + String.join(",", kinds) + " -A -o json";
            String before = real(all).out();
            snapshot = CLUSTER.save();
            return before.equals(real(all).out());
        });
        server = CLUSTER.tool.start("serve", snapshot, "--write-kubeconfig", KUBECONFIG);
        Programs.awaitServer(server, () -> Files.exists(KUBECONFIG));
    }

    private static Result run(String client, Path kubeconfig, String line) {
        return Programs.start(HOME, Programs.words(client, "--kubeconfig", kubeconfig, List.of(line.split(" "))))
                .finish();
    }

    private static Result real(String line) {
        return run("kubectl", CLUSTER.api.kubeconfig(), line).succeeded();
    }

    private static Result past(String line) {
        return run("kubectl", KUBECONFIG, line);
    }

    /** An age also sets the width of its column. */
    private static List<String> agesAside(String text) {
        return text.replaceAll("\\b(\\d+[smhdy]){1,2}\\b", "AGE")
                .replaceAll(" +", " ")
                .lines()
                .map(String::strip)
                .toList();
    }

    private static void assertSameLines(List<String> ours, List<String> theirs) {
        assertThat(theirs).isNotEmpty();
        assertThat(UnifiedDiffUtils.generateUnifiedDiff("real", "ours", theirs, DiffUtils.diff(theirs, ours), 1))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"get %s", "get %s -o wide", "get %s --chunk-size=20", "describe %s"})
    void kubectlPrintsEveryKindAsFromTheRealServer(String form) {
        assertThat(kinds).hasSizeGreaterThanOrEqualTo(60);
        for (String what : List.of(String.join(",", kinds) + " -A", "leases -n zoo")) {
            String line = form.formatted(what);
            assertSameLines(
                    agesAside(past(line).succeeded().neverSaid("Warning:").out()),
                    agesAside(real(line).out()));
        }
    }

    @Test
    void theJsonIsTheSameToTheByte() {
        String line = "get " + String.join(",", kinds) + " -A -o json --show-managed-fields";
        assertSameLines(
                past(line).succeeded().out().lines().toList(),
                real(line).out().lines().toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"table", "wide"})
    void getHasTheSameColumns(String format) {
        // Among both sorts, kubectl gives each table a column of namespaces, even an empty one.
        for (boolean namespaced : List.of(true, false)) {
            String what = real("api-resources -o name --namespaced=" + namespaced)
                    .out()
                    .lines()
                    .filter(kinds::contains)
                    .collect(joining(","));
            assertSameLines(
                    agesAside(CLUSTER.tool
                            .run("get", snapshot, what, "-A", "-o", format)
                            .succeededCleanly()
                            .out()),
                    agesAside(real("get " + what + " -A" + (format.equals("wide") ? " -o wide" : ""))
                            .out()));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "get all -n zoo",
                "get toys -n zoo",
                "get events.events.k8s.io -n zoo -o wide",
                "get events.events.k8s.io -A -o json",
                "get events.events.k8s.io -A --field-selector=regarding.name=running",
                "get nodes --show-labels",
                "get widgets.v1beta1.example.com -n zoo",
                "get widgets.v1beta1.example.com ball -n zoo -o yaml",
                "get pod running -n zoo -o wide",
                "get ns zoo",
                "get secret key -n zoo -o yaml",
                "get pods -A -l tier,tier!=cat",
                "get pods -A --field-selector=spec.nodeName=n2,status.phase!=Running",
                "get pods -A --field-selector=spec.nodeName=,metadata.namespace!=shop",
                "get nodes --field-selector=spec.unschedulable=false",
                "get gadgets --field-selector=spec.colour=red",
                "get events -A --field-selector=source=example.com/keeper",
                "get pods -n zoo --sort-by=.status.phase",
                "events -n zoo --for=pod/running",
                "rollout history deployment/web -n shop",
                "get pods -n zoo --watch --request-timeout=1s",
                "auth can-i list secrets"
            })
    void selectorsVersionsAndOtherCommandsAgree(String line) {
        assertSameLines(
                agesAside(past(line).out()),
                agesAside(run("kubectl", CLUSTER.api.kubeconfig(), line).out()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "get pod absent -n zoo",
                "get deploy absent -n nowhere",
                "get pods --field-selector=spec.colour=red",
                "get nothings"
            })
    void aMistakeGetsTheRealServersWords(String line) {
        assertThat(past(line).exited(1).err())
                .isEqualTo(run("kubectl", CLUSTER.api.kubeconfig(), line).err());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "list -A",
                "history shop -n shop",
                "get values shop -n shop --revision 1",
                "get manifest shop -n shop"
            })
    void helmPrintsTheSame(String line) {
        assertThat(run("helm", KUBECONFIG, line).succeeded().out())
                .isEqualTo(
                        run("helm", CLUSTER.api.kubeconfig(), line).succeeded().out())
                .containsAnyOf("shop", "mode");
    }

    @Test
    void kubectlIsToldWhatASnapshotCannotDo() {
        past("delete pod running -n zoo").exited(1).said("MethodNotAllowed", "this is a snapshot");
        past("logs running -n zoo").exited(1).said("has no log");
        past("get secrets -A --as=someone").exited(1).said("leave out --as");
        assertThat(past("auth can-i delete pods").exited(1).out()).startsWith("no");
        assertThat(past("config current-context").out()).startsWith("as-of-20");
    }
}
