package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.ControllerManager;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Restores all three members of a real etcd from S3, as an operator would on three machines. */
class WholeClusterIT {
    private static final String PRINTED = "  sudo etcd-snapshot ";

    /** More than the restored cluster writes during the test, so that it cannot catch up without the bump. */
    private static final int LOST_REVISIONS = 300;

    @AutoClose
    private final EtcdCluster cluster = new EtcdCluster();

    private final TestBucket bucket = Minio.plain().newBucket();

    /** The keys are in each machine's environment, since no printed command may hold them. */
    private final Tool tool = Tool.BARE
            .withVariable("AWS_ACCESS_KEY_ID", Minio.USER)
            .withVariable("AWS_SECRET_ACCESS_KEY", Minio.PASSWORD);

    /** The API server and the controller manager run throughout, with caches that are ahead of the snapshot. */
    @Test
    void aDestroyedClusterComesBackUnderItsRunningControlPlane() {
        try (var api = new ApiServer(cluster.members());
                var _ = new ControllerManager(api)) {
            api.kubectl("create", "configmap", "settings", "--from-literal=colour=blue")
                    .succeeded();
            api.kubectl("create", "secret", "generic", "password", "--from-literal=word=old")
                    .succeeded();
            api.kubectl("create", "deployment", "web", "--image=none", "--replicas=2")
                    .succeeded();
            awaitPods(api, "web", 2);
            List<JsonNode> objects = objects(api);
            long saved = revisionOf(save());
            JsonNode keys = keysAt(cluster.a, saved);
            String oldId = clusterId(cluster.a);

            cluster.a.advanceBy(LOST_REVISIONS);
            api.kubectl("delete", "secret", "password").succeeded();
            api.kubectl("create", "deployment", "lost", "--image=none").succeeded();
            awaitPods(api, "lost", 1);
            // The API server serves ConfigMaps from its cache, and Events straight from etcd.
            String lastSeen = Long.toString(cluster.a.revision());
            Programs.Running cached = api.watch("configmaps", lastSeen);
            Programs.Running direct = api.watch("events", lastSeen);
            api.kubectl("patch", "configmap", "settings", "--patch={\"data\": {\"colour\": \"red\"}}")
                    .succeeded();
            api.create(
                    "{apiVersion: v1, kind: Event, metadata: {name: lost}, involvedObject: {namespace: kube-system}}");
            Programs.await("both watches to deliver", () -> hasDelivered(cached) && hasDelivered(direct));

            cluster.destroy();
            long bump = restoreEveryMember();
            cluster.members().forEach(EtcdServer::restart);
            cluster.members().forEach(EtcdServer::ready);

            String newId = clusterId(cluster.a);
            assertThat(newId).isNotEqualTo(oldId);
            for (EtcdServer member : cluster.members()) {
                assertThat(clusterId(member)).isEqualTo(newId);
                assertThat(keysAt(member, saved + bump)).isEqualTo(keys);
            }

            assertExpired(lastEvent(direct));
            // The cache hangs up without a reason, and gives it when the client resumes, as an informer does.
            String resumeAt =
                    lastEvent(cached).at("/object/metadata/resourceVersion").asText();
            assertExpired(lastEvent(api.watch("configmaps", resumeAt)));

            assertThat(objects(api)).containsAll(objects);
            assertThat(api.get("deployments").findValuesAsText("name"))
                    .contains("web")
                    .doesNotContain("lost");

            api.kubectl("scale", "deployment", "web", "--replicas=3").succeeded();
            awaitPods(api, "web", 3);

            try (EtcdServer fourth = cluster.join("d")) {
                long now = fourth.revision();
                assertThat(clusterId(fourth)).isEqualTo(newId);
                assertThat(keysAt(fourth, saved + bump)).isEqualTo(keys);
                assertThat(keysAt(fourth, now)).isEqualTo(keysAt(cluster.a, now));
            }
        }
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void membersRestoredWithDifferentBumpsRefuseEachOther() {
        String keys = cluster.a.withKeys().keys();
        save();
        cluster.destroy();

        restore(cluster.a, "--bump-revision", 1000);
        restore(cluster.b, "--bump-revision", 2000);
        restore(cluster.c, "--bump-revision", 3000);
        cluster.members().forEach(EtcdServer::restart);

        for (EtcdServer member : cluster.members()) {
            Programs.await(
                    "a refusal and two elections",
                    () -> timesLogged(member, "cluster ID mismatch") > 0
                            && timesLogged(member, "is starting a new election") >= 2);
        }
        assertThat(cluster.members()).allMatch(member -> timesLogged(member, "elected leader") == 0);

        // The bump alone kept them apart: two that agree on it make a quorum, and still leave the third out.
        cluster.b.close();
        restore(cluster.b, "--bump-revision", 1000);
        cluster.b.restart();
        EtcdCluster.putOnceLed(cluster.a.ready(), "/after", "the restore");
        assertThat(cluster.b.ready().keys()).isEqualTo(keys);
        assertThat(cluster.c.ctl("get", "/after", "--command-timeout=1s").exit())
                .isNotZero();
        assertThat(timesLogged(cluster.c, "elected leader")).isZero();
    }

    /** Saves, and fetches the copy from the bucket. */
    private Path save() {
        return bucket.fetch(tool.save(ownFlags(cluster.a), bucket.flagsWithoutKeys()));
    }

    /** Restores the first member, and the others with the commands that this prints. Returns the bump. */
    private long restoreEveryMember() {
        List<String> commands = restore(cluster.a)
                .out()
                .lines()
                .filter(line -> line.startsWith(PRINTED + "restore ") && line.contains("--member"))
                .toList();
        assertThat(commands).map(command -> valueOf("--member", command)).containsExactly("b", "c");
        runAsPrinted(commands.get(0), cluster.b);
        runAsPrinted(commands.get(1), cluster.c);
        return Long.parseLong(valueOf("--bump-revision", commands.getFirst()));
    }

    private Result restore(EtcdServer member, Object... flags) {
        return tool.run(
                        "restore",
                        "latest",
                        "--member",
                        member.member(),
                        "--yes",
                        bucket.flagsWithoutKeys(),
                        ownFlags(member),
                        List.of(flags))
                .succeeded();
    }

    /** A shell reads the line. Only the data directory is added, since these members share a machine. */
    private void runAsPrinted(String command, EtcdServer member) {
        assertThat(command).contains(bucket.location(""), bucket.minio().url()).doesNotContain(Minio.PASSWORD);
        tool.under("sh", "-c", "exec \"$0\" " + command.substring(PRINTED.length()) + " \"$@\"")
                .run("--data-dir", member.dataDir())
                .succeeded();
    }

    /** The snapshot directory is a new one each time, so a restore can find the snapshot only in S3. */
    private static List<Object> ownFlags(EtcdServer member) {
        return Programs.words(member.flags(), "--data-dir", member.dataDir(), "--dir", Programs.newDirectory());
    }

    private static String valueOf(String flag, String command) {
        List<String> words = List.of(command.split("[ =]"));
        assertThat(words).contains(flag);
        return words.get(words.lastIndexOf(flag) + 1);
    }

    private static long revisionOf(Path snapshot) {
        return Programs.run("etcdctl", "snapshot", "status", snapshot, "-w", "json")
                .succeeded()
                .json()
                .path("revision")
                .asLong();
    }

    private static String clusterId(EtcdServer member) {
        return member.status().requiredAt("/header/cluster_id").asText();
    }

    /** Kubernetes' keys in the member's own database, with their values, revisions and leases. */
    private static JsonNode keysAt(EtcdServer member, long revision) {
        return member.ctl("get", "--prefix", "/registry/", "--rev", revision, "-w", "json")
                .succeeded()
                .json()
                .required("kvs");
    }

    private static long timesLogged(EtcdServer member, String phrase) {
        return member.process()
                .errors()
                .lines()
                .filter(line -> line.contains(phrase))
                .count();
    }

    /** Each object without the parts that a controller may write at any time. */
    private static List<JsonNode> objects(ApiServer api) {
        return api.get("namespaces,serviceaccounts,configmaps,secrets,deployments,replicasets,pods")
                .path("items")
                .valueStream()
                .<JsonNode>map(item -> {
                    ObjectNode object = item.deepCopy();
                    object.withObjectProperty("metadata").retain("name", "uid");
                    return object.without("status");
                })
                .toList();
    }

    /** Waits until the controllers have made the Pods, and have said so in the Deployment's status. */
    private static void awaitPods(ApiServer api, String deployment, int count) {
        Programs.await(
                count + " Pods of " + deployment,
                () -> api.get("deployment", deployment).at("/status/replicas").asInt() == count
                        && api.get("pods", "--selector=app=" + deployment)
                                        .path("items")
                                        .size()
                                == count);
    }

    private static boolean hasDelivered(Programs.Running watch) {
        return Programs.read(watch.out()).contains("\n");
    }

    /** Waits for the server to end the watch. */
    private static JsonNode lastEvent(Programs.Running watch) {
        return Json.parse(
                watch.finish().succeeded().out().lines().toList().getLast().getBytes(UTF_8));
    }

    private static void assertExpired(JsonNode event) {
        assertThat(event.path("type").asText()).as("%s", event).isEqualTo("ERROR");
        assertThat(event.at("/object/code").asInt()).as("%s", event).isEqualTo(410);
    }
}
