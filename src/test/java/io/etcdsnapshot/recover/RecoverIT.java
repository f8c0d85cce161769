package io.etcdsnapshot.recover;

import static io.etcdsnapshot.recover.Fates.fates;
import static io.etcdsnapshot.recover.Manifests.claim;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Stored;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The namespace comes back first and is looked at again last, so the other tests fill the minute between. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RecoverIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static final String SHOP = "deploy,sts,pvc,svc,cronjob,secret,cm,sa,role,rolebinding,tills";

    private static Instant recovered;
    private static List<String> uids;

    private static Result recover(String snapshot, Object... arguments) {
        return CLUSTER.recover(snapshot, arguments);
    }

    /** What its makers gave each object. A token is the cluster's own. */
    private static Map<String, JsonNode> contents() {
        return CLUSTER.get("shop", SHOP)
                .path("items")
                .valueStream()
                .collect(toMap(
                        item -> item.path("kind").asText() + "/"
                                + item.at("/metadata/name").asText(),
                        item -> item.path("type").asText().endsWith("token")
                                ? item.path("type")
                                : ((ObjectNode) item).without(List.of("metadata", "status"))));
    }

    private static List<String> uids() {
        return CLUSTER.get("shop", SHOP + ",pods")
                .path("items")
                .valueStream()
                .map(item -> item.at("/metadata/uid").asText())
                .toList();
    }

    @Test
    void aSecretThatCameAndWentBetweenTwoSnapshotsIsRecoveredFromTheJournal() {
        Path directory = Programs.newDirectory();
        Tool tool = CLUSTER.tool.with("--journal-dir", directory, "-n=brief");
        try (Programs.Running journal = CLUSTER.tool.start("journal", "--journal-dir", directory)) {
            Programs.await("the journal", () -> journal.errors().contains("Following etcd at"));
            CLUSTER.save();
            CLUSTER.create("brief", "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {word: first}}");
            CLUSTER.create("brief", "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {word: second}}");
            CLUSTER.kubectl("brief", "delete", "secret", "db").succeeded();
            String after = CLUSTER.save();
            Programs.await(
                    "the deletion",
                    () -> tool.run("history", "secret", "db").out().contains("deleted"));

            tool.run("get", after, "secret", "db").exited(1);
            assertThat(tool.run("history", "secret", "db", "-o=json")
                            .succeeded()
                            .json()
                            .path("changes")
                            .findValuesAsText("state"))
                    .containsExactly("deleted", "changed", "created");
            tool.run("recover", "latest", "secret", "db", "--before-deletion")
                    .succeededCleanly()
                    .said("Using revision")
                    .neverSaid("second");
        }
        assertThat(CLUSTER.get("brief", "secret", "db").at("/data/word").asText())
                .isEqualTo(Fates.base64("second"));
    }

    private static void awaitTheShop() {
        CLUSTER.await("shop", "pvc/data-db-0", "/status/phase", "Bound");
        CLUSTER.await("shop", "pvc/data-db-0", "/metadata/ownerReferences/0/name", "db");
        Programs.await(
                "the shop's Pods",
                () -> CLUSTER.get("shop", "pods").path("items").size() == 4);
        Programs.await(
                "a token",
                () -> CLUSTER.get("shop", "secret/clerk").path("data").has("token"));
    }

    private static String ownedBy(String kind, String name, JsonNode owner) {
        return Manifests.ownedBy("{apiVersion: v1, kind: %s, metadata: {name: %s}}".formatted(kind, name), owner);
    }

    @Test
    @Order(1)
    void aDeletedNamespaceComesBackWithItsDefinitionAndItsVolume() {
        CLUSTER.apply("tills.yaml");
        CLUSTER.apply("shop.yaml");
        CLUSTER.create("shop", ownedBy("Secret", "till-key", CLUSTER.get("shop", "till/front")));
        awaitTheShop();
        CLUSTER.kubectl("shop", "patch", "sa/default", "--patch={\"imagePullSecrets\":[{\"name\":\"db\"}]}")
                .succeeded();
        Map<String, JsonNode> before = contents();
        String snapshot = CLUSTER.save();
        CLUSTER.api.kubectl("delete", "namespace/shop").succeeded();
        CLUSTER.api.kubectl("delete", "crd/tills.shop.example.com").succeeded();
        CLUSTER.await("shop", "pv/shop-disk", "/status/phase", "Released");

        assertThat(CLUSTER.tool
                        .run("diff", snapshot, "live", "-n=shop", "--exit-code")
                        .exited(1)
                        .out())
                .containsPattern("removed +Deployment +shop +web")
                .containsPattern("removed +Till +shop +front")
                .containsPattern("removed +Namespace +- +shop");
        assertThat(CLUSTER.api.writesDuring(() -> assertThat(
                                fates(recover(snapshot, "-n=shop", "--dry-run").succeededCleanly()))
                        .containsEntry("Till/front", "created")))
                .isEmpty();

        Result result = CLUSTER.tool.asProcess().run("recover", snapshot, "-n=shop", "-o=json");
        recovered = Instant.now();

        result.succeededCleanly().said("The data on volumes is not in it").neverSaid("hunter2");
        assertThat(fates(result))
                .containsEntry("CustomResourceDefinition/tills.shop.example.com", "created")
                .containsEntry(
                        "PersistentVolumeClaim/data-db-0",
                        "created; it takes up the volume shop-disk, which has survived")
                .containsEntry("Service/web", "created")
                .containsEntry("Secret/till-key", "created")
                .containsEntry("Pod/tools", "created")
                .containsEntry("Pod/db-0", "skipped; it is left to statefulset.apps/db")
                .containsEntry("Endpoints/web", "skipped; the cluster makes it again");
        awaitTheShop();
        assertThat(contents()).isEqualTo(before);
        assertThat(CLUSTER.get("shop", "pv/shop-disk").at("/spec/claimRef/uid"))
                .isEqualTo(CLUSTER.get("shop", "pvc/data-db-0").at("/metadata/uid"));
        assertThat(CLUSTER.get("shop", "secret/till-key").at("/metadata/ownerReferences/0/uid"))
                .isEqualTo(CLUSTER.get("shop", "till/front").at("/metadata/uid"));
        assertThat(CLUSTER.get("shop", "deploy/web", "--show-managed-fields")
                        .at("/metadata/managedFields")
                        .findValuesAsText("manager"))
                .contains("kubectl")
                .doesNotContain("etcd-snapshot");
        assertThat(CLUSTER.api.writesDuring(() -> {
                    recover(snapshot, "-n=shop").succeededCleanly();
                    recover(snapshot, "-n=shop", "--overwrite").succeededCleanly();
                }))
                .isEmpty();
        uids = uids();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aMinuteLaterNothingOfItHasBeenCollected() {
        CLUSTER.create("canary", """
                {apiVersion: v1, kind: ConfigMap, metadata: {name: orphan, ownerReferences: [{apiVersion: v1, kind: Secret, name: gone, uid: stale}]}}
                """);
        Programs.await(
                "the garbage collector",
                () -> CLUSTER.kubectl("canary", "get", "cm/orphan").exit() != 0);
        Interrupted.sleep(Duration.between(Instant.now(), recovered.plusSeconds(60)));

        assertThat(uids()).isNotEmpty().isEqualTo(uids);
        assertThat(CLUSTER.get("shop", "pv/shop-disk").at("/status/phase").asText())
                .isEqualTo("Bound");
    }

    @Test
    void onlyOverwriteReplacesAnObjectAndItKeepsItsIdentity() {
        String map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s}}";
        CLUSTER.create("edited", map.formatted("a", "x: old"));
        String snapshot = CLUSTER.save();
        CLUSTER.create("edited", map.formatted("a", "x: new, z: added"), map.formatted("later", "x: kept"));
        JsonNode edited = CLUSTER.get("edited", "cm/a");

        assertThat(fates(recover(snapshot, "cm", "a", "-n=edited").succeededCleanly()))
                .containsEntry("ConfigMap/a", "exists; it differs in data.x, data.z");
        assertThat(CLUSTER.get("edited", "cm/a")).isEqualTo(edited);
        assertThat(CLUSTER.tool
                        .run("diff", snapshot, "live", "cm/a", "-n=edited")
                        .succeededCleanly()
                        .out())
                .contains("-  x: old\n+  x: new\n+  z: added\n");

        recover(snapshot, "-n=edited", "--overwrite").succeededCleanly();

        JsonNode now = CLUSTER.get("edited", "cm/a", "cm/later");
        assertThat(now.findValues("data"))
                .map(JsonNode::toString)
                .containsExactly("{\"x\":\"old\"}", "{\"x\":\"kept\"}");
        assertThat(now.at("/items/0/metadata/uid")).isEqualTo(edited.at("/metadata/uid"));
    }

    @Test
    void aServiceGivesUpOnlyWhatIsTaken() {
        String service =
                "{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: NodePort, clusterIP: %s, ports: [{port: 80, nodePort: %d}]}}";
        CLUSTER.create(
                "ports", service.formatted("a", "10.43.0.21", 30021), service.formatted("b", "10.43.0.22", 30022));
        String snapshot = CLUSTER.save();
        CLUSTER.kubectl("ports", "delete", "svc", "a", "b").succeeded();
        CLUSTER.create("ports", service.formatted("thief", "10.43.0.21", 30022));

        assertThat(fates(recover(snapshot, "svc", "-n=ports").succeededCleanly()))
                .containsEntry(
                        "Service/a", "created; it differs from the snapshot in spec.clusterIP, spec.clusterIPs[0]")
                .containsEntry("Service/b", "created; it differs from the snapshot in spec.ports[0].nodePort");
        JsonNode first = CLUSTER.get("ports", "svc");
        assertThat(fates(recover(snapshot, "svc", "-n=ports", "--overwrite").succeededCleanly())
                        .values())
                .allMatch(fate -> fate.startsWith("exists"));
        assertThat(CLUSTER.get("ports", "svc")).isEqualTo(first);
    }

    @Test
    void itGoesOnPastARefusalAndASecondRunFinishes() {
        CLUSTER.create(
                "guarded",
                "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}",
                "{apiVersion: v1, kind: Pod, metadata: {name: root}, spec: {serviceAccountName: a, hostPID: true, containers: [{name: a, image: a}]}}",
                "{apiVersion: v1, kind: ResourceQuota, metadata: {name: later}}");
        String snapshot = CLUSTER.save();
        CLUSTER.kubectl("guarded", "delete", "pod/root", "quota/later").succeeded();
        CLUSTER.api
                .kubectl("label", "namespace/guarded", "pod-security.kubernetes.io/enforce=baseline")
                .succeeded();

        assertThat(fates(recover(snapshot, "-n=guarded")
                        .failed(3, "pod/root in guarded was not recovered", "violates PodSecurity")))
                .containsEntry("ResourceQuota/later", "created");
        recover(snapshot, "pod/root", "-n=guarded").failed(1, "violates PodSecurity");

        CLUSTER.api
                .kubectl("label", "namespace/guarded", "pod-security.kubernetes.io/enforce-")
                .succeeded();
        assertThat(fates(recover(snapshot, "-n=guarded").succeededCleanly())).containsEntry("Pod/root", "created");
    }

    private static String boundSet(String namespace, String policy) {
        CLUSTER.create(
                namespace,
                Manifests.volume(namespace, policy),
                claim("data-db-0", namespace),
                Manifests.statefulSet("db", 0, "Retain"));
        CLUSTER.await(namespace, "pvc/data-db-0", "/status/phase", "Bound");
        String snapshot = CLUSTER.save();
        CLUSTER.kubectl(namespace, "delete", "sts/db", "pvc/data-db-0").succeeded();
        return snapshot;
    }

    @Test
    void aStatefulSetBringsItsClaimAndItsLostVolumeWhichIsNeverReleased() {
        String snapshot = boundSet("lost", "Retain");
        CLUSTER.api.kubectl("delete", "pv/lost").succeeded();

        assertThat(fates(recover(snapshot, "sts/db", "-n=lost").succeededCleanly())
                        .get("PersistentVolume/lost"))
                .startsWith("created");
        CLUSTER.await("lost", "pvc/data-db-0", "/status/phase", "Bound");
        assertThat(CLUSTER.get("lost", "pv/lost").at("/status/phase").asText()).isEqualTo("Bound");
    }

    @Test
    void aVolumeThatAnotherClaimHasIsLeftToItAndNoEmptyClaimIsMade() {
        String snapshot = boundSet("taken", "Retain");
        CLUSTER.api
                .kubectl("patch", "pv/taken", "--patch={\"spec\":{\"claimRef\":null}}")
                .succeeded();
        CLUSTER.create("taken", claim("other", "taken"));
        CLUSTER.await("taken", "pv/taken", "/status/phase", "Bound");

        assertThat(CLUSTER.api.writesDuring(() -> recover(snapshot, "sts/db", "pv/taken", "-n=taken", "--overwrite")
                        .exited(3)
                        .said(
                                "now belongs to the claim taken/other",
                                "statefulset.apps/db in taken was held back: it waits for")))
                .isEmpty();
    }

    @Test
    void aClaimThatWasMadeAgainGetsItsVolumeOrIsSaidToLackIt() {
        String snapshot = boundSet("again", "Retain");
        CLUSTER.await("again", "pv/again", "/status/phase", "Released");
        CLUSTER.create("again", claim("data-db-0", "again"));

        recover(snapshot, "pvc", "-n=again").failed(3, "was held back", "without the volume again that has its data");

        CLUSTER.kubectl("again", "patch", "pvc/data-db-0", "--patch={\"spec\":{\"volumeName\":\"again\"}}")
                .succeeded();
        assertThat(fates(recover(snapshot, "pvc", "-n=again").succeededCleanly())
                        .get("PersistentVolumeClaim/data-db-0"))
                .contains("it takes up the volume again");
        CLUSTER.await("again", "pvc/data-db-0", "/status/phase", "Bound");
    }

    @Test
    void noStatefulSetIsMadeThatWouldHaveLiveClaimsDeleted() {
        CLUSTER.create("scaled", Manifests.statefulSet("db", 1, "Delete"));
        String snapshot = CLUSTER.save();
        CLUSTER.kubectl("scaled", "scale", "sts/db", "--replicas=2").succeeded();
        CLUSTER.await("scaled", "pod/db-1", "/kind", "Pod");

        recover(snapshot, "sts/db", "-n=scaled", "--overwrite").failed(3, "it would remove db-1");
        CLUSTER.kubectl("scaled", "delete", "sts/db", "--cascade=orphan").succeeded();
        recover(snapshot, "sts/db", "-n=scaled").failed(3, "it would remove db-1");
    }

    @Test
    void anOperatorsResourceBringsItsDataAndWhatThatNeeds() {
        CLUSTER.apply("tills.yaml");
        CLUSTER.create(
                "operated", "{apiVersion: shop.example.com/v1, kind: Till, metadata: {name: a}, status: {cash: 5}}");
        JsonNode till = CLUSTER.get("operated", "till/a");
        CLUSTER.create("operated", ownedBy("ServiceAccount", "bot", till), ownedBy("Secret", "password", till), """
            {apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: token, annotations: {kubernetes.io/service-account.name: bot}}}
            """);
        String snapshot = CLUSTER.save();
        CLUSTER.kubectl(
                        "operated",
                        "delete",
                        "till/a",
                        "secret/password",
                        "secret/token",
                        "sa/bot",
                        "--ignore-not-found")
                .succeeded();

        assertThat(fates(recover(snapshot, "till/a", "-n=operated").succeededCleanly()))
                .containsEntry("Secret/password", "created");
        assertThat(fates(recover(snapshot, "-n=operated").succeededCleanly()))
                .containsEntry("ServiceAccount/bot", "created");

        CLUSTER.kubectl("operated", "patch", "till/a", "--type=merge", "--patch={\"status\":{\"cash\":0}}")
                .succeeded();
        CLUSTER.kubectl("operated", "patch", "secret/password", "--patch={\"metadata\":{\"ownerReferences\":null}}")
                .succeeded();
        assertThat(fates(recover(snapshot, "till/a", "secret/password", "-n=operated", "--overwrite")
                        .succeededCleanly()))
                .containsEntry("Till/a", "overwritten; it differed in status");
        assertThat(CLUSTER.get("operated", "secret/password").at("/metadata/ownerReferences/0/uid"))
                .isEqualTo(CLUSTER.get("operated", "till/a").at("/metadata/uid"));
    }

    @Test
    void aRefusalThatQuotesASecretIsMasked() {
        String secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {p: hunter2}}";
        CLUSTER.create("quoting", secret);
        String snapshot = CLUSTER.save();
        CLUSTER.kubectl("quoting", "delete", "secret/a").succeeded();
        CLUSTER.create("quoting", """
            {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: quoting}, spec: {
             matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: quoting}},
               resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE]}]},
             validations: [{expression: "false", messageExpression: "'weak: ' + (has(object.data) ? string(object.data.p) : '')"}]}}
            """, """
            {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: quoting},
             spec: {policyName: quoting, validationActions: [Deny]}}
            """);
        Programs.await(
                "the policy",
                () -> CLUSTER.kubectl("quoting", "create", "secret", "generic", "b", "--dry-run=server")
                                .exit()
                        != 0);

        recover(snapshot, "secret/a", "-n=quoting")
                .failed(1, "weak: ***")
                .neverSaid("hunter2", Fates.base64("hunter2"));
    }

    @Test
    void whatNoControllerWillMakeIsNotCalledLeftToOne() {
        CLUSTER.create("headless", Manifests.deployment("a", ""));
        CLUSTER.await("headless", "deploy/a", "/status/replicas", "1");
        String snapshot = CLUSTER.save();
        CLUSTER.kubectl("headless", "delete", "deploy/a", "--cascade=foreground")
                .succeeded();

        recover(snapshot, "pods", "-n=headless").failed(1, "recover deployment.apps/a, which makes it again");
    }

    @Test
    void nothingIsPutIntoANamespaceThatIsStillBeingDeleted() {
        CLUSTER.create(
                "stuck", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, finalizers: [example.com/hold]}}");
        String snapshot = CLUSTER.save();
        CLUSTER.api.kubectl("delete", "namespace/stuck", "--wait=false").succeeded();

        assertThat(CLUSTER.api.writesDuring(() -> recover(snapshot, "namespace", "stuck")
                        .exited(1)
                        .said("namespace/stuck was not recovered: it is still being deleted")))
                .isEmpty();

        CLUSTER.kubectl("stuck", "patch", "cm/a", "--patch={\"metadata\":{\"finalizers\":null}}")
                .succeeded();
        CLUSTER.api.kubectl("wait", "--for=delete", "namespace/stuck").succeeded();
        assertThat(fates(recover(snapshot, "namespace", "stuck").succeededCleanly()))
                .containsEntry("ConfigMap/a", "created");
    }

    @Test
    void anotherClustersSnapshotAndAnUnknownFieldEachHaveToBeAskedFor() {
        byte[] newer = Stored.protobuf(
                "v1",
                "ConfigMap",
                Stored.message().bytes(1, Stored.metadata("default", "newer")).text(99, "new"));
        Path file = Programs.write(
                Programs.newDirectory().resolve("other.db"),
                new BoltFile()
                        .ofCluster("other-id")
                        .put("/registry/configmaps/default/newer", newer)
                        .snapshot());
        List<Object> command = List.of("recover", file, "cm", "newer");

        assertThat(CLUSTER.api.writesDuring(() -> {
                    CLUSTER.tool.run(command).failed(2, "is of cluster other-id", "--cluster other-id");
                    CLUSTER.tool.run(command, "--cluster=third").failed(2, "--cluster names another");
                    CLUSTER.tool
                            .run(command, "--cluster=other")
                            .failed(1, "field 99 of the object", "--accept-unknown-fields");
                }))
                .isEmpty();

        assertThat(CLUSTER.tool
                        .run(command, "--cluster=other", "--accept-unknown-fields")
                        .succeededCleanly()
                        .out())
                .containsPattern("created +default +configmap/newer +it is made without field 99");
    }
}
