package io.etcdsnapshot.recover;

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

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What would make a controller, an operator or a storage driver do harm. */
class ControllersIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static final String SNAPSHOTS = "snapshot.storage.k8s.io";

    @BeforeAll
    static void define() {
        CLUSTER.create(
                "default",
                definition("Database", "db.example.com"),
                definition("Restore", "db.example.com"),
                definition("VolumeSnapshot", SNAPSHOTS),
                definition("VolumeSnapshotContent", SNAPSHOTS).replace("Namespaced", "Cluster"));
        CLUSTER.api
                .kubectl("wait", "--for=condition=Established", "crd", "--all")
                .succeeded();
    }

    private static String custom(String kind, String name, String spec) {
        return "{apiVersion: db.example.com/v1, kind: %s, metadata: {name: %s}, spec: {%s}}"
                .formatted(kind, name, spec);
    }

    private static void setStatus(String namespace, String object, String status) {
        CLUSTER.patch(namespace, object, "{'status':{" + status + "}}", "--subresource=status");
    }

    @Test
    void anAutoscalerThatWouldHaveClaimsDeletedIsHeldBackEvenByName() {
        CLUSTER.create("scaled", statefulSet("db", 1, "Delete"), autoscaler("db", 1, 2));
        String snapshot = CLUSTER.save();
        CLUSTER.delete("scaled", "hpa/db");
        CLUSTER.kubectl("scaled", "scale", "sts/db", "--replicas=4").succeeded();

        assertThat(fates(CLUSTER.recover(snapshot, "-n=scaled").exited(3)).get("HorizontalPodAutoscaler/db"))
                .startsWith(
                        "held; the autoscaler db would scale statefulset.apps/db down, whose policy then deletes claims");
        CLUSTER.recover(snapshot, "hpa/db", "-n=scaled").failed(3, "was held back");
        assertThat(CLUSTER.has("scaled", "hpa/db")).isFalse();

        CLUSTER.patch("scaled", "sts/db", "{'spec':{'persistentVolumeClaimRetentionPolicy':{'whenScaled':'Retain'}}}");
        assertThat(fates(CLUSTER.recover(snapshot, "-n=scaled").succeededCleanly()))
                .containsEntry("HorizontalPodAutoscaler/db", "created");
    }

    @Test
    void aTaskRunsAgainOnlyIfItIsNamed() {
        CLUSTER.create(
                "tasks",
                custom("Restore", "done", ""),
                custom("Restore", "busy", ""),
                custom("Database", "odd", ""),
                job("import"));
        setStatus("tasks", "restore/done", "'phase':'Completed'");
        setStatus("tasks", "restore/busy", "'phase':'Running'");
        setStatus("tasks", "database/odd", "'conditions':[{'type':'Complete','status':'True'}]");
        String snapshot = CLUSTER.save();
        CLUSTER.delete("tasks", "restores,databases,jobs", "--all");

        assertThat(CLUSTER.api.writesDuring(() -> {
                    Map<String, String> fates = fates(CLUSTER.recover(snapshot, "-n=tasks", "--with-status")
                            .exited(3));
                    assertThat(fates.get("Restore/done")).isEqualTo("skipped; it had finished, and would run again");
                    assertThat(fates.get("Restore/busy")).startsWith("held; it may have finished since");
                    assertThat(fates.get("Job/import")).startsWith("held; it may have finished since");
                    assertThat(fates.get("Database/odd")).startsWith("held; its status is that of a task");
                }))
                .isEmpty();

        assertThat(fates(CLUSTER.recover(snapshot, "restore/done", "job/import", "-n=tasks")
                        .succeededCleanly()))
                .containsEntry("Restore/done", "created; it had finished, and would run again")
                .containsEntry("Job/import", "created; it may have finished since, and would run again");
    }

    @Test
    void whatAFinishedTaskHasMadeIsNotLeftToIt() {
        CLUSTER.create("made", custom("Restore", "done", ""));
        setStatus("made", "restore/done", "'phase':'Completed'");
        CLUSTER.create("made", ownedBy(custom("Database", "copy", ""), CLUSTER.get("made", "restore/done")));
        String snapshot = CLUSTER.save();
        CLUSTER.delete("made", "databases,restores", "--all");

        CLUSTER.recover(snapshot, "-n=made")
                .failed(3, "it was made by restore.db.example.com/done, which is not run again");
        CLUSTER.recover(snapshot, "database/copy", "-n=made").succeededCleanly();
    }

    @Test
    void aStatusThatIsLostIsNamedAndCanBePutBackThenOrLater() {
        CLUSTER.create("status", custom("Database", "a", ""), custom("Database", "b", ""));
        setStatus("status", "database/a", "'id':'db-17','observedGeneration':7");
        setStatus("status", "database/b", "'id':'db-18'");
        String snapshot = CLUSTER.save();
        CLUSTER.delete("status", "databases", "--all");

        assertThat(fates(CLUSTER.recover(snapshot, "database/a", "-n=status").succeededCleanly()))
                .containsEntry(
                        "Database/a", "created; it lacks its status, which had id and which --with-status puts back");
        assertThat(fates(CLUSTER.recover(snapshot, "-n=status", "--with-status").succeededCleanly()))
                .containsEntry("Database/a", "exists; it gets its status back")
                .containsEntry("Database/b", "created");
        assertThat(CLUSTER.get("status", "databases").findValues("status"))
                .map(JsonNode::toString)
                .containsExactly("{\"id\":\"db-17\",\"observedGeneration\":0}", "{\"id\":\"db-18\"}");

        setStatus("status", "database/b", "'id':'db-19'");
        assertThat(fates(CLUSTER.recover(snapshot, "-n=status", "--with-status").succeededCleanly()))
                .containsEntry("Database/a", "exists")
                .containsEntry(
                        "Database/b", "exists; it differs in status; only --overwrite replaces a status that is there");
        CLUSTER.recover(snapshot, "-n=status", "--with-status", "--overwrite").succeededCleanly();
        assertThat(CLUSTER.get("status", "database/b").at("/status/id").asText())
                .isEqualTo("db-18");
    }

    @Test
    void nothingStartsWithoutTheSecretsOfItsNamespace() {
        CLUSTER.create("refused", secret("password"), custom("Database", "pg", ""), deployment("web", ""));
        String snapshot = CLUSTER.save();
        CLUSTER.delete("refused", "secrets,databases,deployments", "--all");
        CLUSTER.create(
                "refused",
                "{apiVersion: v1, kind: ResourceQuota, metadata: {name: none}, spec: {hard: {secrets: '0'}}}");
        CLUSTER.await("refused", "quota/none", "/status/used/secrets", "0");

        for (String dryRun : List.of("--dry-run=true", "--dry-run=false")) {
            Map<String, String> fates =
                    fates(CLUSTER.recover(snapshot, "-n=refused", dryRun).exited(3));
            assertThat(fates.get("Secret/password")).startsWith("failed").contains("exceeded quota");
            assertThat(List.of(fates.get("Database/pg"), fates.get("Deployment/web")))
                    .containsOnly("held; it waits for secret/password, which is not back");
        }
        assertThat(CLUSTER.has("refused", "databases,deployments")).isFalse();
    }

    @Test
    void aNamedObjectBringsItsSecretsAndAnOperatorsWaitsForOneThatCannotBeRead() {
        CLUSTER.create(
                "named",
                secret("login"),
                secret("admin.pg.credentials"),
                secret("pull"),
                secret("unrelated"),
                custom("Database", "pg", "superuser: {secretName: login}"),
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}",
                deployment(
                        "web", "imagePullSecrets: [{name: pull}], volumes: [{name: a, configMap: {name: settings}}]"));
        String snapshot = CLUSTER.save();
        CLUSTER.delete("named", "secrets,databases,deployments", "--all");

        assertThat(fates(CLUSTER.recover(snapshot, "database/pg", "deploy/web", "-n=named")
                        .succeededCleanly()))
                .containsKeys("Secret/login", "Secret/admin.pg.credentials", "Secret/pull", "ConfigMap/settings")
                .doesNotContainKey("Secret/unrelated");

        new OtherCluster()
                .with("secrets/named/sealed", "k8s:enc:kms:v2:vault:noise")
                .with(
                        "db.example.com/databases/named/x",
                        "{'apiVersion':'db.example.com/v1','kind':'Database','metadata':{'name':'x'}}")
                .recoverInto(CLUSTER, "-n=named")
                .exited(3)
                .said("KMS plugin vault", "was held back: it waits for secret/sealed");
    }

    @Test
    void aSecretIsTiedToItsOwnerBeforeAnythingLaterIsMadeAndAClaimIsNot() {
        CLUSTER.create("tied", custom("Database", "pg", ""));
        JsonNode owner = CLUSTER.get("tied", "database/pg");
        CLUSTER.create("tied", ownedBy(secret("key"), owner), ownedBy(claim("disk", "none"), owner));
        String snapshot = CLUSTER.save();
        CLUSTER.delete("tied", "database/pg", "secret/key", "pvc/disk", "--ignore-not-found");

        assertThat(CLUSTER.api.writesDuring(
                        () -> CLUSTER.recover(snapshot, "-n=tied").succeededCleanly()))
                .map(uri -> uri.replaceAll(".*/tied/|\\?.*", ""))
                .containsSequence("databases", "secrets/key");
        assertThat(CLUSTER.get("tied", "secret/key").at("/metadata/ownerReferences/0/uid"))
                .isEqualTo(CLUSTER.get("tied", "database/pg").at("/metadata/uid"));
        assertThat(CLUSTER.get("tied", "pvc/disk").path("metadata").has("ownerReferences"))
                .isFalse();

        CLUSTER.delete("tied", "database/pg", "--cascade=orphan");
        assertThat(fates(CLUSTER.recover(snapshot, "-n=tied").succeededCleanly()))
                .containsEntry("Secret/key", "exists; it gets its owner back");
        assertThat(CLUSTER.get("tied", "secret/key").at("/metadata/ownerReferences/0/uid"))
                .isEqualTo(CLUSTER.get("tied", "database/pg").at("/metadata/uid"));
    }

    @Test
    void anOperatorsResourceIsNotSetBackToBeforeItsLaterClaims() {
        CLUSTER.create("grown", custom("Database", "pg", "instances: 1"));
        String snapshot = CLUSTER.save();
        CLUSTER.create(
                "grown",
                custom("Database", "pg", "instances: 2"),
                ownedBy(claim("pg-2", "none"), CLUSTER.get("grown", "database/pg")));

        CLUSTER.recover(snapshot, "-n=grown", "--overwrite").failed(3, "its operator may delete the claims", "pg-2");

        assertThat(CLUSTER.get("grown", "database/pg").at("/spec/instances").asInt())
                .isEqualTo(2);
    }

    private static String snapshotOfADisk(String namespace, String policy) {
        CLUSTER.create(
                namespace,
                "{apiVersion: %s/v1, kind: VolumeSnapshot, metadata: {name: monday}, spec: {source: {persistentVolumeClaimName: disk}}}"
                        .formatted(SNAPSHOTS));
        CLUSTER.create(namespace, """
                {apiVersion: %s/v1, kind: VolumeSnapshotContent, metadata: {name: %2$s}, spec: {deletionPolicy: %3$s, driver: disk.example.com,
                  source: {volumeHandle: disk-1}, volumeSnapshotRef: {namespace: %2$s, name: monday, uid: %4$s}}}
                """.formatted(
                        SNAPSHOTS,
                        namespace,
                        policy,
                        CLUSTER.get(namespace, "volumesnapshot/monday").at("/metadata/uid")));
        setStatus(namespace, "volumesnapshotcontent/" + namespace, "'snapshotHandle':'snap-1'");
        setStatus(namespace, "volumesnapshot/monday", "'boundVolumeSnapshotContentName':'" + namespace + "'");
        String snapshot = CLUSTER.save();
        CLUSTER.delete(namespace, "volumesnapshot/monday");
        return snapshot;
    }

    private static void assertBoundByHandle(String namespace, String content) {
        assertThat(CLUSTER.get(namespace, "volumesnapshot/monday").at("/spec/source"))
                .hasToString("{\"volumeSnapshotContentName\":\"" + content + "\"}");
        assertThat(CLUSTER.get(namespace, "volumesnapshotcontent/" + content)
                        .path("spec")
                        .toString()
                        .replace('"', '\''))
                .isEqualTo(
                        "{'deletionPolicy':'Retain','driver':'disk.example.com','source':{'snapshotHandle':'snap-1'},"
                                + "'volumeSnapshotRef':{'name':'monday','namespace':'" + namespace + "'}}");
    }

    @Test
    void aVolumeSnapshotIsBoundToItsOldContentsBesideThoseThatHaveSurvived() {
        String snapshot = snapshotOfADisk("kept", "Retain");

        CLUSTER.recover(snapshot, "-n=kept", "--with-status").succeededCleanly();
        assertThat(CLUSTER.get("kept", "volumesnapshot/monday").has("status")).isFalse();

        assertBoundByHandle("kept", "kept-2");
        assertThat(CLUSTER.api.writesDuring(() ->
                        CLUSTER.recover(snapshot, "-n=kept", "--overwrite").succeededCleanly()))
                .isEmpty();
    }

    @Test
    void aVolumeSnapshotWhoseContentsWentWithItIsLeftOutUntilThoseAreNamed() {
        String snapshot = snapshotOfADisk("gone", "Delete");
        CLUSTER.delete("gone", "volumesnapshotcontent/gone");

        String content = "volumesnapshotcontent." + SNAPSHOTS + "/gone";
        CLUSTER.recover(snapshot, "-n=gone").failed(3, "had the policy Delete", "recover " + content + " by name");
        assertThat(fates(CLUSTER.recover(snapshot, "-n=gone", "--new-volumes").succeededCleanly())
                        .get("VolumeSnapshot/monday"))
                .startsWith("skipped");
        CLUSTER.recover(snapshot, content).succeededCleanly();
        CLUSTER.recover(snapshot, "-n=gone").succeededCleanly();

        assertBoundByHandle("gone", "gone");
    }

    private static String boundSet(String namespace) {
        CLUSTER.create(
                namespace, volume(namespace, "Delete"), claim("data-db-0", namespace), statefulSet("db", 0, "Retain"));
        CLUSTER.await(namespace, "pvc/data-db-0", "/status/phase", "Bound");
        String snapshot = CLUSTER.save();
        CLUSTER.delete(namespace, "sts/db", "pvc/data-db-0");
        return snapshot;
    }

    @Test
    void aClaimIsNotBoundToStorageThatIsDead() {
        String snapshot = boundSet("dead");
        assertThat(CLUSTER.api.writesDuring(() -> {
                    CLUSTER.recover(snapshot, "-n=dead").exited(3).said("has been released under the policy Delete");
                    CLUSTER.delete("dead", "pv/dead");
                    CLUSTER.recover(snapshot, "-n=dead")
                            .exited(3)
                            .said(
                                    "its storage has probably gone with it; --new-volumes",
                                    "statefulset.apps/db in dead was held back");
                    CLUSTER.recover(snapshot, "pv", "-A").failed(3, "persistentvolume/dead was held back");
                }))
                .isEmpty();

        Map<String, String> fates =
                fates(CLUSTER.recover(snapshot, "-n=dead", "--new-volumes").succeededCleanly());

        assertThat(fates).containsEntry("StatefulSet/db", "created").doesNotContainKey("PersistentVolume/dead");
        assertThat(fates.get("PersistentVolumeClaim/data-db-0")).startsWith("created; it gets a new, empty volume");
        assertThat(CLUSTER.get("dead", "pvc/data-db-0").path("spec").has("volumeName"))
                .isFalse();
        CLUSTER.recover(snapshot, "-n=dead", "--new-volumes").succeededCleanly();
        CLUSTER.delete("dead", "sts/db");
        CLUSTER.recover(snapshot, "-n=dead")
                .exited(3)
                .said("it has been made anew, without its old data", "statefulset.apps/db in dead was held back");
    }

    @Test
    void aClaimThatWasStillWaitingGetsTheVolumeThatItWasGivenLater() {
        CLUSTER.create("late", claim("data", "late"));
        String snapshot = CLUSTER.save();
        CLUSTER.create("late", volume("late", "Retain"));
        CLUSTER.patch("late", "pvc/data", "{'spec':{'volumeName':'late'}}");
        CLUSTER.await("late", "pvc/data", "/status/phase", "Bound");
        CLUSTER.delete("late", "pvc/data");
        CLUSTER.create("late", claim("data", "late"));
        CLUSTER.recover(snapshot, "-n=late").exited(3).said("made anew, without the volume late");
        CLUSTER.delete("late", "pvc/data");

        assertThat(fates(CLUSTER.recover(snapshot, "-n=late").succeededCleanly()))
                .containsEntry(
                        "PersistentVolumeClaim/data", "created; it takes up the volume late, which has survived");

        CLUSTER.await("late", "pvc/data", "/status/phase", "Bound");
    }

    @Test
    void aVolumeThatIsNamedIsTakenOnTrust() {
        String snapshot = boundSet("trusted");
        CLUSTER.delete("trusted", "pv/trusted");

        CLUSTER.recover(snapshot, "pv/trusted").succeededCleanly();
        CLUSTER.recover(snapshot, "-n=trusted").succeededCleanly();

        CLUSTER.await("trusted", "pvc/data-db-0", "/status/phase", "Bound");
    }

    @Test
    void anotherClustersDiskIsTakenOnlyByNameAndThenNeverDeleted() {
        String size = "'accessModes':['ReadWriteOnce'],'storageClassName':'fast',";
        var production = new OtherCluster()
                .with("namespaces/staging", "{'apiVersion':'v1','kind':'Namespace','metadata':{'name':'staging'}}");
        for (String name : List.of("one", "two")) {
            production
                    .with("persistentvolumes/" + name, """
                            {'apiVersion':'v1','kind':'PersistentVolume','metadata':{'name':'%1$s'},'spec':{%2$s'capacity':{'storage':'1Gi'},
                            'persistentVolumeReclaimPolicy':'Delete','csi':{'driver':'disk.example.com','volumeHandle':'%1$s'},
                            'claimRef':{'namespace':'staging','name':'%1$s','uid':'old'}}}""".formatted(name, size))
                    .with("persistentvolumeclaims/staging/" + name, """
                            {'apiVersion':'v1','kind':'PersistentVolumeClaim','metadata':{'name':'%1$s','namespace':'staging'},
                            'spec':{%2$s'volumeName':'%1$s','resources':{'requests':{'storage':'1Gi'}}}}""".formatted(name, size));
        }

        production.recoverInto(CLUSTER, "-n=staging").exited(3).said("its volume one is another cluster's storage");
        production.recoverInto(CLUSTER, "pv/one").succeededCleanly();
        production.recoverInto(CLUSTER, "-n=staging", "--new-volumes").succeededCleanly();

        CLUSTER.await("staging", "pvc/one", "/status/phase", "Bound");
        assertThat(CLUSTER.get("staging", "pv/one")
                        .at("/spec/persistentVolumeReclaimPolicy")
                        .asText())
                .isEqualTo("Retain");
        assertThat(CLUSTER.has("staging", "pv/two")).isFalse();
        assertThat(CLUSTER.get("staging", "pvc/two").path("spec").has("volumeName"))
                .isFalse();
    }

    @Test
    void aPodBringsItsClassAndItsAccountAndIsOlderThanALimitRange() {
        CLUSTER.create(
                "pods", "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 9}");
        CLUSTER.await("pods", "sa/default", "/kind", "ServiceAccount");
        Programs.await(
                "the class to be admitted",
                () -> CLUSTER.kubectl(
                                        "pods",
                                        "run",
                                        "a",
                                        "--image=a",
                                        "--dry-run=server",
                                        "--overrides={\"spec\":{\"priorityClassName\":\"urgent\"}}")
                                .exit()
                        == 0);
        CLUSTER.create(
                "pods",
                "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {priorityClassName: urgent, containers: [{name: a, image: a}]}}",
                "{apiVersion: v1, kind: LimitRange, metadata: {name: later}, spec: {limits: [{type: Container, default: {cpu: 1}}]}}");
        String snapshot = CLUSTER.save();
        CLUSTER.delete("pods", "pod/a", "limits/later", "pc/urgent");

        CLUSTER.recover(snapshot, "-n=pods", "--dry-run").succeededCleanly().said("could not try");
        assertThat(fates(CLUSTER.recover(snapshot, "-n=pods").succeededCleanly()))
                .containsEntry("PriorityClass/urgent", "created")
                .containsEntry("Pod/a", "created")
                .containsEntry("LimitRange/later", "created");
    }
}
