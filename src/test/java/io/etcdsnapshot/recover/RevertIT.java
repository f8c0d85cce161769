package io.etcdsnapshot.recover;

import static io.etcdsnapshot.recover.Fates.base64;
import static io.etcdsnapshot.recover.Fates.fates;
import static io.etcdsnapshot.recover.Manifests.autoscaler;
import static io.etcdsnapshot.recover.Manifests.claim;
import static io.etcdsnapshot.recover.Manifests.definition;
import static io.etcdsnapshot.recover.Manifests.deployment;
import static io.etcdsnapshot.recover.Manifests.job;
import static io.etcdsnapshot.recover.Manifests.ownedBy;
import static io.etcdsnapshot.recover.Manifests.secret;
import static io.etcdsnapshot.recover.Manifests.statefulSet;
import static io.etcdsnapshot.recover.Manifests.volume;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Windows between snapshots, on a node that has no journal. */
class RevertIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static final String DENY_ALL =
            "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}, policyTypes: [Ingress]}}";

    private static String settings(String name, String data) {
        return "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s}}".formatted(name, data);
    }

    private static String valueOf(String namespace, String object, String pointer) {
        return CLUSTER.get(namespace, object).at(pointer).asText();
    }

    private static void kubectl(String namespace, String words) {
        CLUSTER.kubectl(namespace, List.of(words.split(" "))).succeeded();
    }

    /** Runs the last line of a revert. */
    static Result undo(LiveCluster cluster, Result revert) {
        String command = revert.out().startsWith("{")
                ? revert.json().path("undo").asText()
                : revert.out().lines().toList().getLast();
        assertThat(command).startsWith("sudo etcd-snapshot revert ");
        return cluster.revert(
                Stream.of(command.replace("'", "").split(" ")).skip(3).toList());
    }

    @Test
    void aBadRolloutGoesAndTheLaterImageStays() {
        CLUSTER.create("shop", deployment("web", ""), settings("flags", "a: one"));
        kubectl("shop", "scale deploy/web --replicas=3");
        String before = CLUSTER.save();
        kubectl("shop", "scale deploy/web --replicas=0");
        CLUSTER.create("shop", DENY_ALL);
        CLUSTER.delete("shop", "cm/flags");
        String after = CLUSTER.save();
        kubectl("shop", "set image deploy/web a=a:2");
        List<Object> command = List.of("revert", "--from", before, "--to", after, "-n=shop");

        Result plan = CLUSTER.tool.run(command, "--dry-run").succeededCleanly();
        assertThat(plan.out())
                .contains("--- live:/registry/deployments/shop/web", "\n-  replicas: 0\n+  replicas: 3\n", "+  a: one")
                .containsPattern(
                        "leave +shop +networkpolicy.networking.k8s.io/deny +it is new; --delete-created deletes it")
                .doesNotContain("a:2", "pod/", "replicaset");
        CLUSTER.tool.run(command).failed(2, "there is no terminal to ask on");
        assertThat(valueOf("shop", "deploy/web", "/spec/replicas")).isEqualTo("0");

        Result done = CLUSTER.tool.run(command, "--yes", "--delete-created").succeededCleanly();

        assertThat(valueOf("shop", "deploy/web", "/spec/replicas")).isEqualTo("3");
        assertThat(valueOf("shop", "deploy/web", "/spec/template/spec/containers/0/image"))
                .isEqualTo("a:2");
        assertThat(valueOf("shop", "cm/flags", "/data/a")).isEqualTo("one");
        assertThat(CLUSTER.has("shop", "netpol/deny")).isFalse();

        Result again =
                CLUSTER.tool.run(command, "--delete-created").succeededCleanly().said(": 0 reverted");
        assertThat(again.out()).isEmpty();

        undo(CLUSTER, done).succeededCleanly();
        assertThat(valueOf("shop", "deploy/web", "/spec/replicas")).isEqualTo("0");
        assertThat(valueOf("shop", "deploy/web", "/spec/template/spec/containers/0/image"))
                .isEqualTo("a:2");
        assertThat(CLUSTER.has("shop", "netpol/deny")).isTrue();
        assertThat(CLUSTER.has("shop", "cm/flags")).isFalse();
    }

    @Test
    void aConflictIsNamedWithItsThreeValuesButNotThoseOfASecret() {
        CLUSTER.create("twice", settings("flags", "a: one, b: one"), settings("calm", "a: one"), secret("db"));
        String before = CLUSTER.save();
        CLUSTER.create(
                "twice",
                settings("flags", "a: two, b: two"),
                settings("calm", "a: two"),
                secret("db").replace("hunter2", "hunter3"));
        String after = CLUSTER.save();
        CLUSTER.patch("twice", "cm/flags", "{'data':{'a':'three'}}");
        CLUSTER.create("twice", secret("db").replace("hunter2", "hunter4"));
        List<Object> window = List.of("--from", before, "--to", after, "-n=twice");

        Result first = CLUSTER.tool
                .run("revert", window, "--yes")
                .exited(3)
                .said("a later change has touched data.a; --overwrite takes the old value");
        assertThat(first.out())
                .containsPattern("configmap/flags +data.a +one +two +three")
                .containsPattern("secret/db +data.word +\\*{3} +\\*{3} +\\*{3}");
        assertThat(valueOf("twice", "cm/flags", "/data/b")).isEqualTo("two");
        assertThat(valueOf("twice", "cm/calm", "/data/a")).isEqualTo("one");

        Result forced = CLUSTER.revert(window, "--overwrite").succeededCleanly();
        assertThat(forced.json().findValues("conflicts")).map(Json::compact).contains("""
                [{"field":"data.a","before":"one","after":"two","live":"three"}]""");
        assertThat(valueOf("twice", "secret/db", "/data/word")).isEqualTo(base64("hunter2"));
        assertThat(first.out() + first.err() + forced.out() + forced.err()).doesNotContain("hunter", base64("hunter"));

        Result undone = undo(CLUSTER, forced).succeededCleanly();
        assertThat(valueOf("twice", "cm/flags", "/data/a")).isEqualTo("three");
        undo(CLUSTER, undone).succeededCleanly();
        assertThat(valueOf("twice", "cm/flags", "/data/a")).isEqualTo("one");
        assertThat(CLUSTER.node.server.resolve("db/.undo").toFile().list())
                .filteredOn(name -> !name.endsWith(".json"))
                .hasSize(4);
    }

    @Test
    void theFieldsGoBackToThoseWhoAppliedThem() {
        Function<String, Result> apply = data -> CLUSTER.kubectl(
                "applied",
                "apply",
                "--server-side",
                "--field-manager=gitops",
                "--filename",
                Programs.write(Programs.newDirectory().resolve("a.yaml"), settings("flags", data)));
        CLUSTER.create("applied");
        apply.apply("a: one, b: one").succeeded();
        String before = CLUSTER.save();
        CLUSTER.patch("applied", "cm/flags", "{'data':{'a':'two','b':null}}");

        CLUSTER.revert("--from", before, "-n=applied").succeededCleanly();

        apply.apply("a: three").succeeded();
        assertThat(Json.compact(CLUSTER.get("applied", "cm/flags").path("data")))
                .isEqualTo("{\"a\":\"three\"}");
    }

    @Test
    void whatControllersDidIsLeftToThem() {
        CLUSTER.create("scaled", statefulSet("db", 2, "Retain"), autoscaler("db", 2, 9), deployment("web", ""));
        String before = CLUSTER.save();
        CLUSTER.create("scaled", autoscaler("db", 4, 9));
        CLUSTER.await("scaled", "sts/db", "/status/replicas", "4");
        kubectl("scaled", "rollout restart deploy/web");
        CLUSTER.await("scaled", "deploy/web", "/status/replicas", "2");

        Result result = CLUSTER.revert("--from", before, "-n=scaled").succeededCleanly();

        assertThat(fates(result))
                .containsEntry("HorizontalPodAutoscaler/db", "reverted; spec.minReplicas")
                .containsEntry("StatefulSet/db", "skipped; nobody but a controller has changed it")
                .containsEntry("Deployment/web", "skipped; nobody but a controller has changed it")
                .containsEntry("Pod/db-3", "skipped; it is left to statefulset.apps/db")
                .containsEntry(
                        "PersistentVolumeClaim/data-db-3", "left; it is new; a PersistentVolumeClaim is never deleted");
    }

    @Test
    void nothingThatHoldsDataIsDeletedOrScaledAway() {
        CLUSTER.create("data", statefulSet("grown", 1, "Delete"), settings("old", ""));
        String before = CLUSTER.save();
        kubectl("data", "scale sts/grown --replicas=2");
        CLUSTER.create(
                "data",
                definition("Tank", "data.example.com"),
                volume("fresh", "Delete"),
                deployment("owner", ""),
                settings("adopter", ""),
                statefulSet("brief", 0, "Retain").replace("whenScaled: Retain", "whenDeleted: Delete"),
                secret("password"),
                settings("used", ""));
        CLUSTER.create(
                "data",
                ownedBy(settings("middle", ""), CLUSTER.get("data", "deploy/owner")),
                ownedBy(settings("old", ""), CLUSTER.get("data", "cm/adopter")));
        CLUSTER.create("data", ownedBy(claim("owned", "fresh"), CLUSTER.get("data", "cm/middle")));
        CLUSTER.create("data-new");
        CLUSTER.await("data", "sts/grown", "/status/replicas", "2");
        String after = CLUSTER.save();
        CLUSTER.create("data", deployment("later", "volumes: [{name: a, configMap: {name: used}}]"));

        Result result = CLUSTER.revert("--from", before, "--to", after, "-n=data", "--delete-created", "--overwrite")
                .exited(3);
        Result named = CLUSTER.revert(
                        "--from",
                        before,
                        "--to",
                        after,
                        "ns/data-new",
                        "crd/tanks.data.example.com",
                        "pv/fresh",
                        "--delete-created")
                .exited(3);

        Map<String, String> fates = fates(result);
        assertThat(fates.get("StatefulSet/grown")).startsWith("held").contains("it would remove grown-1");
        assertThat(fates.get("StatefulSet/brief")).startsWith("held; its policy would delete its claims");
        assertThat(fates.get("Deployment/owner"))
                .startsWith("held; its deletion would take persistentvolumeclaim/owned along");
        assertThat(fates.get("ConfigMap/adopter")).startsWith("held; its deletion would take configmap/old along");
        assertThat(fates.get("ConfigMap/used")).startsWith("held; deployment.apps/later still uses it");
        assertThat(fates.get("Secret/password")).startsWith("held; it may be the key to the data");
        assertThat(fates.values()).noneMatch(fate -> fate.startsWith("deleted") || fate.startsWith("reverted"));
        assertThat(fates(named).values())
                .filteredOn(fate -> fate.endsWith(" is never deleted"))
                .hasSize(3);
    }

    @Test
    void aNewConfigMapGoesOnceTheRevertHasTakenItOutOfUseAndTheOldOneIsBack() {
        CLUSTER.create("hashed", settings("v1", ""), deployment("web", "volumes: [{name: a, configMap: {name: v1}}]"));
        String before = CLUSTER.save();
        CLUSTER.create(
                "hashed",
                settings("v2", ""),
                deployment("web", "volumes: [{name: a, configMap: {name: v2}}]"),
                deployment("extra", ""));
        CLUSTER.delete("hashed", "cm/v1");
        String after = CLUSTER.save();

        assertThat(fates(CLUSTER.revert("--from", before, "--to", after, "deploy/web", "-n=hashed", "--dry-run")
                        .succeeded()))
                .containsEntry("ConfigMap/v1", "created");
        assertThat(fates(CLUSTER.revert("--from", before, "--to", after, "-n=hashed", "--delete-created", "--dry-run")
                        .succeeded()))
                .containsEntry("ConfigMap/v2", "deleted");
        assertThat(CLUSTER.has("hashed", "deploy/extra")).isTrue();

        Result result = CLUSTER.revert(
                        "--from", before, "--to", after, "-n=hashed", "--delete-created", "--exclude=deploy/extra")
                .succeededCleanly();

        assertThat(fates(result))
                .containsEntry("ConfigMap/v2", "deleted")
                .containsEntry("Deployment/extra", "skipped; it is excluded");
        assertThat(valueOf("hashed", "deploy/web", "/spec/template/spec/volumes/0/configMap/name"))
                .isEqualTo("v1");
        assertThat(CLUSTER.get("hashed", "deploy/web")
                        .at("/metadata/annotations")
                        .path(Bookkeeping.LAST_APPLIED)
                        .asText())
                .doesNotContain("v2");
    }

    @Test
    void aDeletionAfterTheWindowStaysAndAServiceThatWasMadeAgainKeepsItsAddress() {
        CLUSTER.create("gone", settings("flags", "a: one"));
        kubectl("gone", "create service clusterip web --tcp=80:80");
        String before = CLUSTER.save();
        CLUSTER.patch("gone", "cm/flags", "{'data':{'a':'two'}}");
        CLUSTER.delete("gone", "svc/web");
        kubectl("gone", "create service clusterip web --tcp=81:81");
        String after = CLUSTER.save();
        CLUSTER.delete("gone", "cm/flags");
        String address = valueOf("gone", "svc/web", "/spec/clusterIP");

        assertThat(fates(CLUSTER.revert("--from", before, "--to", after, "-n=gone")
                        .succeededCleanly()))
                .containsEntry("ConfigMap/flags", "left; it was deleted after the window");

        assertThat(CLUSTER.get("gone", "svc/web").findValuesAsText("port")).containsExactly("80");
        assertThat(valueOf("gone", "svc/web", "/spec/clusterIP")).isEqualTo(address);
    }

    @Test
    void theReplicasGoBackWithTheAutoscalerThatTheWindowAdded() {
        CLUSTER.create("capped", statefulSet("db", 3, "Retain"));
        String before = CLUSTER.save();
        CLUSTER.create("capped", autoscaler("db", 1, 1));
        CLUSTER.await("capped", "sts/db", "/spec/replicas", "1");

        CLUSTER.revert("--from", before, "-n=capped", "sts,hpa", "--delete-created")
                .succeededCleanly();

        assertThat(valueOf("capped", "sts/db", "/spec/replicas")).isEqualTo("3");
    }

    @Test
    void aWorkloadDoesNotComeBackWithoutASecretThatWasDeletedLater() {
        CLUSTER.create("keyless", secret("db"), deployment("web", "volumes: [{name: a, secret: {secretName: db}}]"));
        String before = CLUSTER.save();
        CLUSTER.create("keyless", secret("db").replace("hunter2", "hunter3"));
        CLUSTER.delete("keyless", "deploy/web");
        String after = CLUSTER.save();
        CLUSTER.delete("keyless", "secret/db");

        CLUSTER.revert("--from", before, "--to", after, "-n=keyless").exited(3).said("it waits for secret/db");

        assertThat(CLUSTER.has("keyless", "deploy/web")).isFalse();
    }

    @Test
    void anOwnerStaysIfWhatItOwnsHasAnOperatorToCleanUpAfterIt() {
        CLUSTER.create("owned", definition("Base", "owned.example.com"));
        kubectl("owned", "wait --for=condition=Established crd --all");
        String before = CLUSTER.save();
        CLUSTER.create("owned", settings("app", ""));
        CLUSTER.create(
                "owned",
                ownedBy(
                        "{apiVersion: owned.example.com/v1, kind: Base, metadata: {name: db, finalizers: [example.com/wipe]}}",
                        CLUSTER.get("owned", "cm/app")));

        CLUSTER.revert("--from", before, "-n=owned", "--delete-created")
                .failed(3, "base.owned.example.com/db would go with it, and its operator cleans up after it");
    }

    @Test
    void aNamespaceWhoseDeletionOnlyBeganInTheWindowComesBackWhole() {
        CLUSTER.create("dying", settings("flags", "a: one"));
        String before = CLUSTER.save();
        // The controller waits five seconds before it starts on the contents.
        CLUSTER.delete("", "ns/dying", "--wait=false");
        String after = CLUSTER.save();
        kubectl("dying", "wait --for=delete ns/dying --timeout=120s");

        CLUSTER.revert("--from", before, "--to", after, "-n=dying").succeededCleanly();

        assertThat(valueOf("dying", "cm/flags", "/data/a")).isEqualTo("one");
    }

    @Test
    void aNewPolicyThatRefusesTheRevertGoesFirst() {
        CLUSTER.create("barred", settings("flags", "a: one"));
        String before = CLUSTER.save();
        CLUSTER.create("barred", settings("flags", "a: two"), """
                {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: bar}, spec: {
                  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [configmaps]}]},
                  validations: [{expression: "object.metadata.namespace != 'barred'"}]}}""", """
                {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: bar},
                 spec: {policyName: bar, validationActions: [Deny]}}""");
        Programs.await(
                "the policy",
                () -> CLUSTER.kubectl("barred", "label", "cm/flags", "a=b", "--dry-run=server")
                                .exit()
                        != 0);
        List<Object> command = List.of("--from", before, "-n=barred", "cm,validatingadmissionpolicybindings");

        CLUSTER.revert(command).failed(1, "denied request");
        assertThat(CLUSTER.revert(command, "--delete-created", "--dry-run")
                        .succeededCleanly()
                        .said("is tried again")
                        .out())
                .contains("+  a: one");
        CLUSTER.revert(command, "--delete-created").succeededCleanly();

        assertThat(valueOf("barred", "cm/flags", "/data/a")).isEqualTo("one");
    }

    @Test
    void theWayBackTakesNoLaterDeletionBack() {
        CLUSTER.create("back", settings("a", "a: one"), settings("b", "a: one"), settings("c", ""));
        String before = CLUSTER.save();
        CLUSTER.create("back", settings("a", "a: two"), settings("b", "a: two"), settings("new", ""));
        CLUSTER.delete("back", "cm/c");
        String after = CLUSTER.save();
        CLUSTER.delete("back", "cm/b");
        Result done = CLUSTER.revert(
                        "--from", before, "--to", after, "-n=back", "cm", "a", "b", "c", "new", "--exclude=cm/c")
                .succeededCleanly();
        CLUSTER.delete("back", "cm/new");

        undo(CLUSTER, done).succeededCleanly();

        assertThat(valueOf("back", "cm/a", "/data/a")).isEqualTo("two");
        assertThat(CLUSTER.has("back", "cm/new")).isFalse();
    }

    @Test
    void aMachineThatOnlyHasTheSnapshotsGoesBackByMakingTheChangesAgain() {
        CLUSTER.create("afar", settings("a", "a: one"), settings("b", ""));
        Path before = CLUSTER.node.snapshots.resolve(CLUSTER.save());
        CLUSTER.create("afar", settings("a", "a: two"));
        CLUSTER.delete("afar", "cm/b");
        Path after = CLUSTER.node.snapshots.resolve(CLUSTER.save());
        Tool laptop = Tool.BARE.inProcess();

        Result done = laptop.run(
                        "revert",
                        "--from",
                        before,
                        "--to",
                        after,
                        "-n=afar",
                        "--kubeconfig",
                        CLUSTER.api.kubeconfig(),
                        "--encryption-config",
                        CLUSTER.keys,
                        "--yes")
                .succeeded()
                .said("The present state cannot be kept");
        assertThat(valueOf("afar", "cm/a", "/data/a")).isEqualTo("one");
        laptop.run(
                        Stream.of(done.out().lines().toList().getLast().split(" "))
                                .skip(2)
                                .toList(),
                        "--yes")
                .succeeded();

        assertThat(valueOf("afar", "cm/a", "/data/a")).isEqualTo("two");
        assertThat(CLUSTER.has("afar", "cm/b")).isFalse();
    }

    @Test
    void aFieldThatOnlyANewerVersionOfItsKindHasStays() {
        String version =
                "{name: %s, served: true, storage: %s, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}";
        String first = "a: {type: string}";
        CLUSTER.create(
                "grown", definition("Tree", "grown.example.com", "Namespaced", version.formatted("v1", true, first)));
        kubectl("grown", "wait --for=condition=Established crd --all");
        CLUSTER.create("grown", "{apiVersion: grown.example.com/v1, kind: Tree, metadata: {name: t}, spec: {a: one}}");
        String before = CLUSTER.save();
        CLUSTER.patch("grown", "tree/t", "{'spec':{'a':'two'}}");
        String after = CLUSTER.save();
        CLUSTER.create(
                "grown",
                definition(
                        "Tree",
                        "grown.example.com",
                        "Namespaced",
                        version.formatted("v1", false, first) + ","
                                + version.formatted("v2", true, first + ", b: {type: string}")));
        String path = "/apis/grown.example.com/v2";
        Programs.await(
                "the new version",
                () -> CLUSTER.api.kubectl("get", "--raw", "/openapi/v3" + path).exit() == 0
                        && CLUSTER.kubectl(
                                        "grown",
                                        "patch",
                                        "trees.v2.grown.example.com/t",
                                        "--type=merge",
                                        "--patch={\"spec\":{\"b\":\"later\"}}",
                                        "-o=json")
                                .out()
                                .contains("later"));

        CLUSTER.revert("--from", before, "--to", after, "-n=grown").succeededCleanly();

        assertThat(Json.compact(
                        CLUSTER.get("grown", "trees.v2.grown.example.com/t").path("spec")))
                .isEqualTo("{\"a\":\"one\",\"b\":\"later\"}");
    }

    @Test
    void whatALaterObjectBelongsToOrUsesIsNotDeleted() {
        CLUSTER.create("used");
        String before = CLUSTER.save();
        CLUSTER.create("used", settings("parent", ""));
        kubectl("used", "create service clusterip web --tcp=80");
        kubectl("used", "create role reader --verb=get --resource=pods");
        kubectl("used", "create priorityclass high --value=9");
        CLUSTER.create("used", settings("maker", ""));
        CLUSTER.create("used", ownedBy(secret("key"), CLUSTER.get("used", "cm/maker")));
        String after = CLUSTER.save();
        CLUSTER.create(
                "used",
                ownedBy(secret("later"), CLUSTER.get("used", "cm/parent"))
                        .replace("controller: true", "controller: false"));
        kubectl("used", "create ingress web --rule=a.example.com/=web:80");
        kubectl("used", "create rolebinding reader --role=reader --user=ann");
        CLUSTER.create("used", deployment("urgent", "priorityClassName: high"));

        CLUSTER.revert("--from", before, "--to", after, "priorityclasses", "--delete-created")
                .failed(3, "deployment.apps/urgent still uses it");

        CLUSTER.revert("--from", before, "--to", after, "-n=used", "--delete-created")
                .exited(3)
                .said(
                        "would take secret/later along",
                        "secret/key would go with it",
                        "ingress.networking.k8s.io/web still uses it",
                        "rolebinding.rbac.authorization.k8s.io/reader still uses it");
    }

    @Test
    void aPersonsChangeToWhatAControllerKeepsIsRevertedOrListed() {
        CLUSTER.create(
                "meddled",
                statefulSet("db", 3, "Retain"),
                autoscaler("db", 1, 9),
                settings("flags", ""),
                settings("tied", ""));
        CLUSTER.patch("meddled", "cm/flags", "{'data':{'a':'one'}}", "--field-manager=k3s");
        String before = CLUSTER.save();
        CLUSTER.patch("meddled", "cm/flags", "{'data':{'a':null}}");
        CLUSTER.patch("meddled", "cm/tied", "{'metadata':{'finalizers':['example.com/wait']}}");
        kubectl("meddled", "scale sts/db --replicas=1");

        assertThat(fates(
                        CLUSTER.revert("--from", before, "-n=meddled", "cm,sts").succeededCleanly()))
                .containsEntry("ConfigMap/flags", "reverted; data.a")
                .containsEntry("StatefulSet/db", "reverted; spec.replicas")
                .containsEntry("ConfigMap/tied", "left; the change to its finalizers stays");
    }

    @Test
    void aServiceGetsItsPortAndItsRoomBackFromTheOneThatReplacedIt() {
        CLUSTER.create(
                "swapped",
                "{apiVersion: v1, kind: ResourceQuota, metadata: {name: few}, spec: {hard: {count/secrets: 1}}}");
        CLUSTER.await("swapped", "quota/few", "/status/used/count~1secrets", "0");
        kubectl("swapped", "create secret generic old");
        kubectl("swapped", "create service nodeport old --tcp=80 --node-port=30080");
        String before = CLUSTER.save();
        CLUSTER.delete("swapped", "svc/old", "secret/old");
        CLUSTER.await("swapped", "quota/few", "/status/used/count~1secrets", "0");
        kubectl("swapped", "create secret generic new");
        kubectl("swapped", "create service nodeport new --tcp=80 --node-port=30080");

        CLUSTER.revert("--from", before, "-n=swapped", "--delete-created").succeededCleanly();

        assertThat(valueOf("swapped", "svc/old", "/spec/ports/0/nodePort")).isEqualTo("30080");
        assertThat(CLUSTER.get("swapped", "secrets").findValuesAsText("name")).containsExactly("old");
    }

    /** It does something when the plan has been agreed to, just before the first write. */
    private static Result revertDespite(Runnable meddling, Object... arguments) {
        return Machine.real()
                .runWatched(
                        line -> {
                            if (line.contains("No journal is running")) {
                                meddling.run();
                            }
                        },
                        CLUSTER.tool.flags(),
                        "revert",
                        "--yes",
                        List.of(arguments));
    }

    @Test
    void onlyTheVersionThatWasPlannedIsWrittenWhateverItsStatus() {
        CLUSTER.create(
                "raced",
                settings("flags", "a: one"),
                settings("old", ""),
                settings("lost", "a: one"),
                deployment("web", "volumes: [{name: a, configMap: {name: old}}]"),
                job("task"));
        String before = CLUSTER.save();
        CLUSTER.create("raced", settings("flags", "a: two"), settings("new", ""), deployment("web", ""));
        kubectl("raced", "annotate job/task a=b");
        CLUSTER.delete("raced", "cm/lost");

        Result result = revertDespite(
                () -> {
                    kubectl("raced", "label cm/flags cm/new later=yes");
                    CLUSTER.delete("raced", "cm/old");
                    CLUSTER.create("raced", settings("lost", "a: other"));
                    CLUSTER.patch(
                            "raced",
                            "job/task",
                            "{'status':{'conditions':[{'type':'Seen','status':'True'}]}}",
                            "--subresource=status");
                },
                "--from",
                before,
                "-n=raced",
                "--delete-created",
                "-o=json");

        assertThat(fates(result.exited(3)))
                .containsEntry("ConfigMap/flags", "conflict; it has changed since the plan was made; run this again")
                .containsEntry("ConfigMap/new", "conflict; it has changed since the plan was made; run this again")
                .containsEntry(
                        "Deployment/web",
                        "held; it needs configmap/old, which has been deleted since the plan was made")
                .containsEntry("ConfigMap/lost", "conflict; it has changed since the plan was made; run this again")
                .containsEntry("Job/task", "reverted; metadata.annotations.a");
        assertThat(fates(undo(CLUSTER, result).succeeded())).containsOnlyKeys("Job/task");
        assertThat(CLUSTER.get("raced", "cm/flags", "cm/new").findValuesAsText("later"))
                .hasSize(2);
    }

    @Test
    void anInterruptedRunStillGivesTheWayBack() {
        CLUSTER.create("cut", settings("flags", "a: one"));
        String before = CLUSTER.save();
        CLUSTER.create("cut", settings("flags", "a: two"));

        undo(
                        CLUSTER,
                        revertDespite(() -> Thread.currentThread().interrupt(), "--from", before, "-n=cut")
                                .exited(130))
                .succeededCleanly();

        assertThat(valueOf("cut", "cm/flags", "/data/a")).isEqualTo("two");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -A                                  | where the window starts
            --from=5m                           | whose changes to take back
            --from= -A                          | --from takes a time
            --from=14:3 -A                      | --from takes a time
            --from=5m --to= -A                  | --to takes a time
            --from=live -A                      | a window that starts now
            --from=5m --to=10m -A               | is empty
            --from=2999-01-01T00:00:00Z -A      | has yet to come
            --from=5m --from-revision=7 -A      | cannot be used together
            --from=5m -A --manager=             | --manager is empty
            --from=5m -A --only=                | --only is empty
            --from=5m -A --only=/dev/null       | is no list of objects
            --from=5m -A --redo                 | a window that has ended
            --from=5m /registry/a               | takes no raw key
            """)
    void wrongUsageIsNamed(String words, String said) {
        CLUSTER.revert(List.of(words.split(" "))).failed(2, said);
    }

    @Test
    void whatCannotBeMeantIsRefused() {
        CLUSTER.create("typo", settings("flags", ""));
        String before = CLUSTER.save();
        CLUSTER.patch("typo", "cm/flags", "{'data':{'a':'two'}}");
        String after = CLUSTER.save();

        CLUSTER.revert("--from", after, "--to", before, "-n=typo").failed(2, "the window would run backwards");
        CLUSTER.revert("--from", before, "-n=tpyo").failed(1, "matches all in the namespace tpyo");
        CLUSTER.revert("--from", before, "-n=typo", "cm", "flags", "falgs").failed(1, "matches cm/falgs");
        CLUSTER.revert("--from", before, "-n=typo", "--manager=kubectl-path")
                .failed(1, "there are changes by kubectl-patch");
        CLUSTER.revert("--from", Instant.now(), "-n=typo")
                .failed(1, "there is no journal", "give --from a snapshot, such as s");
        assertThat(valueOf("typo", "cm/flags", "/data/a")).isEqualTo("two");
    }
}
