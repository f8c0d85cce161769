package io.etcdsnapshot.recover;

import static io.etcdsnapshot.recover.Fates.fates;
import static io.etcdsnapshot.recover.Manifests.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Journals;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.text.Json;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Windows between two times, on a node whose journal runs. */
class RevertJournalIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static Programs.Running journal;

    @BeforeAll
    static void startJournal() {
        journal = CLUSTER.tool.asProcess().start("journal");
        Journals.awaitCatchUp(CLUSTER.tool, CLUSTER.etcd);
    }

    @AfterAll
    static void stopJournal() {
        journal.close();
    }

    /** A time that lies after all that has been written so far, and before all that follows. */
    private static Instant now() {
        Journals.awaitCatchUp(CLUSTER.tool, CLUSTER.etcd);
        return Instant.now().truncatedTo(ChronoUnit.MILLIS);
    }

    private static void set(String namespace, String manager, String data) {
        CLUSTER.patch(namespace, "cm/flags", "{'data':{" + data + "}}", "--field-manager=" + manager);
    }

    private static String dataIn(String namespace) {
        return Json.compact(CLUSTER.get(namespace, "cm/flags").path("data")).replace("\"", "");
    }

    @Test
    void aDeploymentGetsItsReplicasBackAndKeepsItsNewImage() {
        CLUSTER.create("shop", deployment("web", ""));
        CLUSTER.kubectl("shop", "scale", "deploy/web", "--replicas=3").succeeded();
        Instant from = now();
        CLUSTER.kubectl("shop", "scale", "deploy/web", "--replicas=0").succeeded();
        CLUSTER.await("shop", "deploy/web", "/status/replicas", "");
        Instant to = now();
        CLUSTER.kubectl("shop", "set", "image", "deploy/web", "a=a:2").succeeded();

        Result done = CLUSTER.tool
                .asProcess()
                .run("revert", "--from", from, "--to", to, "-n=shop", "--yes")
                .succeededCleanly();

        CLUSTER.await("shop", "deploy/web", "/status/updatedReplicas", "3");
        assertThat(CLUSTER.get("shop", "pods").findValuesAsText("image")).containsExactly("a:2", "a:2", "a:2");
        assertThat(done.out()).containsPattern("revert --from-revision=\\d+ --to-revision=\\d+ ");
        RevertIT.undo(CLUSTER, done).succeededCleanly();
        assertThat(CLUSTER.get("shop", "deploy/web").at("/spec/replicas").asText())
                .isEqualTo("0");
    }

    @Test
    void oneManagersChangesGoAndThoseOfOthersInTheSameWindowStay() {
        CLUSTER.create("mixed");
        CLUSTER.kubectl(
                        "mixed",
                        "create",
                        "configmap",
                        "flags",
                        "--from-literal=a=0",
                        "--from-literal=b=0",
                        "--from-literal=c=0")
                .succeeded();
        Instant from = now();
        set("mixed", "ann", "'a':'1','b':'1'");
        set("mixed", "robot", "'a':'2','c':null,'d':'2'");
        set("mixed", "robot", "'a':'3'");
        CLUSTER.kubectl("mixed", "create", "configmap", "anns", "--from-literal=a=0", "--field-manager=ann")
                .succeeded();
        CLUSTER.kubectl("mixed", "create", "configmap", "robots", "--from-literal=a=0", "--field-manager=robot")
                .succeeded();
        CLUSTER.patch("mixed", "cm/anns", "{'data':{'a':'1'}}", "--field-manager=robot");
        Instant to = now();
        List<Object> command = List.of("--from", from, "--to", to, "-n=mixed", "--manager=robot", "--delete-created");

        assertThat(fates(CLUSTER.revert(command).succeededCleanly()))
                .containsEntry("ConfigMap/robots", "deleted")
                .containsEntry("ConfigMap/anns", "reverted; data.a");

        assertThat(dataIn("mixed")).isEqualTo("{a:1,b:1,c:0}");
        CLUSTER.revert(command).succeededCleanly().said(": 0 reverted");
    }

    @Test
    void whatCannotBeToldApartIsNotGuessed() {
        CLUSTER.create("tangled");
        for (String name : List.of("flags", "lost")) {
            CLUSTER.kubectl("tangled", "create", "configmap", name, "--from-literal=a=0")
                    .succeeded();
        }
        Instant from = now();
        set("tangled", "robot", "'a':'1'");
        set("tangled", "ann", "'a':'2'");
        set("tangled", "robot", "'a':'3'");
        CLUSTER.delete("tangled", "cm/lost");
        List<Object> command = List.of("--from", from, "--to", now(), "-n=tangled", "--manager=robot");

        CLUSTER.revert(command)
                .exited(3)
                .said("a later change has touched data.a", "nothing tells whether robot deleted it");
        assertThat(dataIn("tangled")).isEqualTo("{a:3}");

        CLUSTER.revert(command, "--overwrite").exited(3);
        assertThat(dataIn("tangled")).isEqualTo("{a:0}");
        assertThat(CLUSTER.has("tangled", "cm/lost")).isFalse();
    }

    @Test
    void theWayBackLeavesWhatOthersWroteInTheSameSeconds() {
        CLUSTER.create(
                "busy",
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: flags}}",
                deployment("web", "volumes: [{name: a, configMap: {name: flags}}]"));
        Instant from = now();
        CLUSTER.delete("busy", "deploy/web", "cm/flags");
        String undo = CLUSTER.revert("--from", from, "-n=busy", "deploy/web")
                .succeededCleanly()
                .json()
                .path("undo")
                .asText();
        CLUSTER.create("busy", Manifests.secret("theirs"));

        // With no end, its window holds the Secret too.
        CLUSTER.revert(Stream.of(undo.split(" "))
                        .skip(3)
                        .filter(word -> !word.startsWith("--to-revision"))
                        .toList())
                .succeededCleanly();

        assertThat(CLUSTER.get("busy", "deploy,cm,secret").findValuesAsText("name"))
                .contains("theirs")
                .doesNotContain("web", "flags");
    }

    @Test
    void aTimeThatTheJournalLacksIsRefusedWithTheNearestThatItHas() {
        Result refusal = CLUSTER.revert("--from=2h", "-n=default").failed(1, "the journal has a gap at");

        String nearest = refusal.err().replaceAll("(?s).*the nearest that the journal has: ([\\dTZ:.-]+Z).*", "$1");
        CLUSTER.revert("--from", nearest, "-n=default", "--dry-run").succeeded();
    }
}
