package io.etcdsnapshot.recover;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** After any recovery, Helm tells the truth about its release, and can go on managing it. */
class HelmIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static final Path CHART = Path.of("src/test/resources/chart").toAbsolutePath();
    private static final Map<String, String> HOME =
            Map.of("HOME", Programs.newDirectory().toString());

    private static Result helm(String namespace, Object... arguments) {
        return Programs.start(
                        HOME,
                        Programs.words(
                                "helm", "--kubeconfig", CLUSTER.api.kubeconfig(), "-n", namespace, List.of(arguments)))
                .finish()
                .succeeded();
    }

    private static void upgrade(String namespace, String values, Object... flags) {
        helm(namespace, "upgrade", "--install", "--create-namespace", "shop", CHART, "--set", values, List.of(flags));
    }

    /** By Helm's account, and in the objects. */
    private static void assertRelease(String namespace, String mode, String... history) {
        assertThat(helm(namespace, "history", "shop", "-o=json").json().findValuesAsText("status"))
                .containsExactly(history);
        assertThat(helm(namespace, "list", "-o=json").json().findValuesAsText("revision"))
                .containsExactly(String.valueOf(history.length));
        assertThat(helm(namespace, "get", "values", "shop", "-o=json")
                        .json()
                        .path("mode")
                        .asText())
                .isEqualTo(mode);
        assertMode(namespace, mode);
    }

    private static void assertMode(String namespace, String mode) {
        assertThat(CLUSTER.get(namespace, "cm/settings", "counter/front", "deploy/web")
                        .findValuesAsText("mode"))
                .containsExactly(mode, mode, mode);
    }

    @Test
    void aReleaseThatWentWithItsNamespaceAndItsDefinitionComesBackAsItWas() {
        upgrade("deleted", "mode=one");
        upgrade("deleted", "mode=two");
        String snapshot = CLUSTER.save();
        CLUSTER.api
                .kubectl("delete", "namespace/deleted", "crd/counters.chart.example.com")
                .succeeded();

        CLUSTER.recover(snapshot, "-n=deleted").succeededCleanly().neverSaid("Helm");

        assertRelease("deleted", "two", "superseded", "deployed");
        upgrade("deleted", "mode=three");
        assertRelease("deleted", "three", "superseded", "superseded", "deployed");
    }

    private static Result undoABadUpgrade(String namespace) {
        upgrade(namespace, "mode=good");
        String snapshot = CLUSTER.save();
        upgrade(namespace, "mode=bad,service=false");
        Result result =
                CLUSTER.recover(snapshot, "-n", namespace, "--overwrite").succeededCleanly();
        assertMode(namespace, "good");
        assertThat(CLUSTER.has(namespace, "svc/web")).isTrue();
        assertThat(helm(namespace, "history", "shop", "-o=json").json().findValuesAsText("status"))
                .containsExactly("superseded", "deployed");
        return result;
    }

    @Test
    void afterAnOverwriteOfABadUpgradeTheNextUpgradeWorks() {
        undoABadUpgrade("onward");

        upgrade("onward", "mode=mended");

        assertRelease("onward", "mended", "superseded", "superseded", "deployed");
    }

    @Test
    void aRevertLeavesAReleaseToTheRollbackThatItNamesUnlessAnObjectIsNamed() {
        upgrade("reverted", "mode=good");
        List<Object> from = List.of("--from", CLUSTER.save(), "-n=reverted");
        upgrade("reverted", "mode=bad,service=false");
        List<Object> window = Programs.words(from, "--to", CLUSTER.save());

        CLUSTER.revert(window, "--delete-created", "--overwrite")
                .failed(3, "Helm changed shop in the window; run `helm rollback shop 1 -n reverted`");
        assertRelease("reverted", "bad", "superseded", "deployed");
        CLUSTER.revert(window, "cm/settings").succeededCleanly().said(": 1 reverted");

        helm("reverted", "rollback", "shop", 1);
        assertRelease("reverted", "good", "superseded", "superseded", "deployed");
        CLUSTER.revert(window).succeededCleanly().said(": 0 reverted");
    }

    @Test
    void aRevertItselfTakesBackAnEditByHandOrAnUninstallButNamesNoRollbackThatCostsAClaim() {
        upgrade("edited", "mode=good");
        List<Object> from = List.of("--from", CLUSTER.save(), "-n=edited");
        CLUSTER.patch("edited", "cm/settings", "{'data':{'mode':'bad'}}");
        CLUSTER.revert(from).succeededCleanly();
        assertRelease("edited", "good", "deployed");

        helm("edited", "uninstall", "shop");
        CLUSTER.revert(from).succeededCleanly();
        assertRelease("edited", "good", "deployed");

        upgrade("edited", "mode=two,claim=true");
        CLUSTER.revert(from)
                .failed(3, "a rollback could cost the data of persistentvolumeclaim/uploads")
                .neverSaid("helm rollback");
    }

    @Test
    void aRevertMasksHelmsRecordsEvenWhereTheyAreConfigMaps() {
        CLUSTER.create(
                "plain",
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: sh.helm.release.v1.shop.v1}, data: {release: hunter2}}");
        String before = CLUSTER.save();
        CLUSTER.delete("plain", "cm/sh.helm.release.v1.shop.v1");

        assertThat(CLUSTER.revert("--from", before, "-n=plain", "--dry-run")
                        .succeeded()
                        .out())
                .contains("release: '***'")
                .doesNotContain("hunter2");
    }

    @Test
    void soDoesTheRollbackThatIsAdvised() {
        undoABadUpgrade("back")
                .said(
                        "revision 2 is deployed",
                        "with `helm rollback shop 1 -n back`",
                        "a second try at that if service/web is back");

        helm("back", "rollback", "shop", 1);

        assertRelease("back", "good", "superseded", "superseded", "deployed");
    }

    @Test
    void noRollbackIsAdvisedThatWouldDeleteAClaimOrIsNotNeeded() {
        upgrade("grown", "mode=one");
        String snapshot = CLUSTER.save();
        upgrade("grown", "mode=two,claim=true");

        CLUSTER.recover(snapshot, "-n=grown")
                .succeededCleanly()
                .said("A rollback could cost the data of persistentvolumeclaim/uploads")
                .neverSaid("helm rollback");

        helm("grown", "rollback", "shop", 1);
        CLUSTER.recover(snapshot, "-n=grown").succeededCleanly().neverSaid("Since the snapshot");
    }

    @Test
    void aReleaseThatHasTakenToServerSideApplyGoesOnWithIt() {
        upgrade("moved", "mode=good", "--server-side=false");
        String snapshot = CLUSTER.save();
        upgrade("moved", "mode=bad", "--server-side=true");

        CLUSTER.recover(snapshot, "-n=moved", "--overwrite").succeededCleanly();
        upgrade("moved", "mode=mended");

        assertRelease("moved", "mended", "superseded", "superseded", "deployed");
    }

    @Test
    void objectsThatComeBackWithoutTheirHistoryComeWithTheWayToThat() {
        upgrade("partly", "mode=one");
        String snapshot = CLUSTER.save();
        helm("partly", "uninstall", "shop");

        CLUSTER.recover(snapshot, "all", "-n=partly", "--selector=app.kubernetes.io/managed-by=Helm")
                .succeededCleanly()
                .said("recover `secrets --selector owner=helm,name=shop -n partly`");
        CLUSTER.recover(snapshot, "secrets", "--selector", "owner=helm,name=shop", "-n", "partly")
                .succeededCleanly();

        assertRelease("partly", "one", "deployed");
    }

    @Test
    void aRevisionThatWasUnderWayIsLeftOut() {
        upgrade("busy", "mode=one");
        try (var _ = Programs.start(
                HOME,
                Programs.words(
                        "helm",
                        "--kubeconfig",
                        CLUSTER.api.kubeconfig(),
                        "-n=busy",
                        "upgrade",
                        "shop",
                        CHART,
                        "--set=mode=two",
                        "--wait"))) {
            CLUSTER.await("busy", "cm/settings", "/data/mode", "two");
        }
        String snapshot = CLUSTER.save();

        CLUSTER.delete("busy", "secrets", "--all");

        CLUSTER.recover(snapshot, "-n=busy").succeededCleanly().said("was pending-upgrade", "`helm upgrade --install`");
        upgrade("busy", "mode=three");

        assertRelease("busy", "three", "superseded", "deployed");
    }

    @Test
    void oldRecordsAreNotMixedWithThoseOfAReinstall() {
        upgrade("again", "mode=one");
        upgrade("again", "mode=two");
        String snapshot = CLUSTER.save();
        helm("again", "uninstall", "shop");
        upgrade("again", "mode=fresh");

        CLUSTER.recover(snapshot, "-n=again").succeededCleanly().said("Helm no longer has the snapshot's revision");
        CLUSTER.recover(snapshot, "secret/sh.helm.release.v1.shop.v2", "-n=again")
                .failed(3, "its history is left as it is");

        assertRelease("again", "fresh", "deployed");
    }

    @Test
    void anUninstallIsUndoneFromBeforeHelmMarkedItsRelease() {
        Path directory = Programs.newDirectory();
        upgrade("journal", "mode=one");
        try (Programs.Running journal = CLUSTER.tool.start("journal", "--journal-dir", directory)) {
            Programs.await("the journal", () -> journal.errors().contains("Following etcd at"));
            upgrade("journal", "mode=two");
            helm("journal", "uninstall", "shop");
            Tool tool = CLUSTER.tool.with("--journal-dir", directory, "-n=journal");
            Programs.await(
                    "the deletion",
                    () -> tool.run("history", "secret", "sh.helm.release.v1.shop.v2")
                            .out()
                            .contains("deleted"));

            tool.run("recover", "latest", "--before-deletion").succeededCleanly();
            tool.run("recover", "latest", "--before-deletion").succeeded().said("Nothing of that deletion is missing");
        }

        assertRelease("journal", "two", "superseded", "deployed");
        upgrade("journal", "mode=three");
    }
}
