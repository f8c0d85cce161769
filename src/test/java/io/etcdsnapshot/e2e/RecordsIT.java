package io.etcdsnapshot.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.ServerModel;
import io.etcdsnapshot.testbed.StubEtcd;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Quantity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordsIT {
    private final ApiServer api = ApiServer.fresh().withNode("n1", EtcdServer.MEMBER);
    private final TestNode node = TestNode.of(EtcdServer.small()).in(api);
    private final Tool tool = node.tool().inProcess();

    private static String digest(String text) {
        return HexFormat.of().formatHex(Digests.sha256().digest(text.getBytes(UTF_8)), 0, 3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"k3s", "rke2"})
    void aSaveIsRecordedEverywhereAndADeleteUndoesItAll(String p) {
        api.withExtraMetadata(p);
        TestBucket bucket = Minio.plain().newBucket();
        Tool both = tool.with("--distro", p, bucket.flags());
        String name = both.asProcess().save();
        String location = "file://" + node.snapshots.resolve(name);
        long size = node.snapshots.resolve(name).toFile().length();
        Instant time = Instant.ofEpochSecond(Long.parseLong(name.replace("on-demand-n1-", "")));

        List<JsonNode> records = api.records();
        assertThat(records)
                .map(record -> record.at("/metadata/name").asText())
                .containsExactly(
                        "local-" + name + "-" + digest("n1" + location),
                        "s3-" + name + "-" + digest("n1" + bucket.location(name)));
        assertThat(records)
                .map(record -> record.at("/metadata/labels/etcd." + p + ".cattle.io~1snapshot-storage-node")
                        .asText())
                .containsExactly("n1", "s3");
        assertThat(records).allSatisfy(record -> {
            assertThat(record.at("/metadata/annotations/etcd." + p + ".cattle.io~1snapshot-token-hash")
                            .asText())
                    .isEqualTo(TestNode.TOKEN_HASH);
            assertThat(record.path("status").toString())
                    .isEqualTo("{\"creationTime\":\"%s\",\"readyToUse\":true,\"size\":\"%s\"}"
                            .formatted(time, Quantity.format(size)));
        });
        assertThat(records.getFirst().path("spec").toString())
                .isEqualTo(
                        "{\"location\":\"%s\",\"metadata\":{\"foo\":\"bar\"},\"nodeName\":\"n1\",\"snapshotName\":\"%s\"}"
                                .formatted(location, name));
        assertThat(records.getLast().at("/spec/s3/prefix").asText()).isEqualTo("prod");

        assertThat(Programs.read(node.sidecar(name)))
                .isEqualTo("{\"foo\":\"bar\"}")
                .isEqualTo(Programs.read(bucket.fetch(".metadata/" + name)));
        assertThat(bucket.stat(".metadata/" + name).path("metadata").toString())
                .contains("application/json")
                .containsIgnoringCase(p + "-Cluster-Id\":\""
                        + api.get("namespace", "kube-system")
                                .at("/metadata/uid")
                                .asText());
        assertThat(api.entries(p)).containsOnlyKeys("local-" + name, "s3-" + name);
        assertThat(api.get("node", "n1").at("/metadata/annotations").toString())
                .contains(
                        "etcd." + p + ".cattle.io/local-snapshots-timestamp",
                        "etcd." + p + ".cattle.io/s3-snapshots-timestamp");
        assertThat(api.writesDuring(() -> both.run("reconcile").succeededCleanly()))
                .isEmpty();

        both.run("delete", name).succeededCleanly();
        assertThat(api.records()).isEmpty();
        assertThat(api.entries(p)).isEmpty();
        assertThat(bucket.keys()).isEmpty();
        assertThat(node.sidecar(name)).doesNotExist();
        JsonNode events = api.get("events", "--namespace=default");
        assertThat(events.findValuesAsText("message"))
                .containsOnly("Snapshot " + name + " saved on n1", "Snapshot " + name + " deleted")
                .hasSize(4);
        assertThat(events.findValuesAsText("component")).containsOnly(p + "-supervisor");
    }

    @Test
    void failuresAreRecordedAndAnUploadHealsItsOwn() {
        TestBucket bucket = Minio.plain().newBucket();
        try (var stub = new StubEtcd(new byte[100], 4128)) {
            tool.run("save", "--snapshot-compress", "--endpoints", stub.url()).failed(1, "ended after");
        }
        String name = tool.run("save", bucket.flags(), "--s3-secret-key=wrong-MARKER")
                .failed(3, "SignatureDoesNotMatch")
                .saved();

        List<JsonNode> failures = api.records().stream()
                .filter(record -> record.path("status").has("error"))
                .toList();
        assertThat(failures)
                .map(record -> record.at("/spec/location").asText())
                .containsExactly("", bucket.location(name));
        assertThat(failures)
                .allMatch(record -> record.at("/status/size").asText().equals("0")
                        && !record.at("/status/readyToUse").asBoolean()
                        && !record.at("/spec/snapshotName").asText().endsWith(".zip"));
        assertThat(api.get(ApiServer.CRD + ",events", "--all-namespaces").toString())
                .contains("ETCDSnapshotFailed")
                .doesNotContain("MARKER");

        tool.run("upload", bucket.flags()).succeededCleanly();
        JsonNode healed =
                api.get(ApiServer.CRD, failures.getLast().at("/metadata/name").asText());
        assertThat(healed.path("status").has("error")).isFalse();
        assertThat(healed.at("/status/readyToUse").asBoolean()).isTrue();
    }

    @Test
    void failureRecordsLastADay() {
        IntFunction<String> failure = hours -> ApiServer.record(
                "failed-" + hours,
                "n1",
                "n1",
                "",
                "readyToUse: false, error: {message: x, time: \""
                        + Instant.now().minus(Duration.ofHours(hours)).truncatedTo(ChronoUnit.SECONDS) + "\"}");
        api.create(failure.apply(1), failure.apply(25));

        assertThat(api.writesDuring(() -> assertThat(tool.run("reconcile", "--dry-run")
                                .succeededCleanly()
                                .out())
                        .contains("remove failed-25")))
                .isEmpty();
        tool.run("reconcile").succeededCleanly();
        assertThat(api.records("/metadata/name")).containsExactly("failed-1");
    }

    @Test
    void onlyRecordsWhoseSnapshotIsCertainlyGoneAreRemoved() {
        TestBucket bucket = Minio.plain().newBucket();
        api.withNode("n2", "n2-00000000")
                .create(
                        ApiServer.record("gone-here", "n1", "n1", "file://" + node.snapshots + "/a", ""),
                        ApiServer.record("gone-s3", "s3", "n2", bucket.location("b"), ""),
                        ApiServer.record("keep-other-bucket", "s3", "n1", "s3://other/prod/b", ""),
                        ApiServer.record("keep-other-dir", "n1", "n1", "file:///mnt/elsewhere/a", ""),
                        ApiServer.record("keep-other-node", "n2", "n2", "file://" + node.snapshots + "/a", ""),
                        ApiServer.record("keep-young", "s3", "n2", bucket.location("c"), ""));
        Stream.of("gone-s3", "keep-other-bucket").forEach(name -> api.age(name, "creationTimestamp"));

        tool.run("reconcile", "--dir", "/mnt/elsewhere").failed(1, "does not exist");
        tool.run("reconcile", bucket.flags(), "--s3-secret-key=wrong").failed(1, "SignatureDoesNotMatch");
        assertThat(api.records("/metadata/name")).hasSize(5).contains("gone-s3");
        tool.run("reconcile", bucket.flags()).succeededCleanly();
        assertThat(api.records("/metadata/name")).hasSize(4).allMatch(name -> name.startsWith("keep-"));
    }

    @Test
    void anObjectThatArrivesAfterTheListingKeepsItsRecord() {
        TestBucket bucket = Minio.plain().newBucket();
        api.create(ApiServer.record("late", "s3", "n2", bucket.location("on-demand-n2-1700000000"), ""));
        api.age("late", "creationTimestamp");
        var seen = new AtomicInteger();
        try (var proxy = new HttpProxy(Minio.plain().url(), _ -> {
            if (seen.incrementAndGet() == 2) {
                bucket.holding(List.of("on-demand-n2-1700000000"));
            }
            return HttpProxy.PASS;
        })) {
            tool.run("reconcile", bucket.flags(), "--s3-proxy", proxy.url()).succeededCleanly();
        }
        assertThat(api.records("/metadata/name")).containsExactly("late");
    }

    @Test
    void anotherClustersObjectsAreNeverPruned() {
        TestBucket bucket = Minio.plain()
                .newBucket()
                .holding(
                        Samples.names("on-demand-n1", 2),
                        "k3s-cluster-id=theirs",
                        "k3s-token-hash=" + TestNode.TOKEN_HASH);
        String first = tool.run("save", bucket.flags())
                .succeeded()
                .said("first snapshot of a new cluster")
                .saved();
        tool.save(bucket.flags(), "--s3-retention=1");
        assertThat(bucket.keys()).hasSize(3).doesNotContain(first);
    }

    @Test
    void pruneInheritsACountThatOnlyTheServersCommandLineHas() {
        api.kubectl("annotate", "node", "n1", "k3s.io/node-args=[\"server\",\"--etcd-snapshot-retention\",\"7\"]")
                .succeeded();
        node.holding(Samples.names("on-demand-n1", 9));
        tool.run("prune").succeededCleanly();
        assertThat(node.files()).hasSize(7);
    }

    @Test
    void aRefusedPruneKeepsItsRecordsAndEmitsAnEvent() {
        TestBucket bucket = Minio.plain().newBucket().holding(Samples.names("on-demand-n1", 2));
        tool.run(
                        "prune",
                        "--s3-retention=1",
                        bucket.flags(),
                        Minio.plain().userAllowed(bucket.allow("s3:GetObject", "s3:ListBucket")))
                .exited(3);
        tool.run("reconcile", bucket.flags()).succeededCleanly();

        assertThat(api.records()).hasSize(2);
        assertThat(api.get("events", "--namespace=default").findValuesAsText("reason"))
                .contains("ETCDSnapshotRetentionFailedS3");
    }

    @Test
    void threeNodesSavingAtOnceLoseNothing() {
        api.withNode("n2", "n2-00000000").withNode("n3", "n3-00000000").withExtraMetadata("k3s");
        TestBucket bucket = Minio.plain().newBucket();
        List<Tool> tools = Stream.of("n1", "n2", "n3")
                .map(name ->
                        TestNode.of(name, EtcdServer.small()).in(api).tool().with(bucket.flags()))
                .toList();
        for (int round = 0; round < 2; round++) {
            tools.stream()
                    .map(each -> each.start("save"))
                    .toList()
                    .forEach(save -> save.finish().succeededCleanly());
        }
        assertThat(api.records()).hasSize(12);
        assertThat(api.entries("k3s")).hasSize(12);
    }

    @Test
    void fifteenHundredSnapshotsReconcileInOneRunAndTheConfigMapKeepsTheNewest() {
        List<String> names = Samples.names("on-demand-n1", 1500);
        node.holding(names);
        names.subList(700, 1500)
                .forEach(name -> Programs.write(node.sidecar(name), "{\"spec\":\"" + "x".repeat(2048) + "\"}"));
        api.kubectl("create", "configmap", "k3s-etcd-snapshots", "--from-literal=someone-elses=kept")
                .succeeded();
        tool.save();

        assertThat(api.records()).hasSize(1501);
        Map<String, String> entries = api.entries("k3s");
        assertThat(entries)
                .hasSizeBetween(300, 799)
                .containsKeys("someone-elses", "local-" + names.getLast())
                .doesNotContainKey("local-" + names.get(700));
        assertThat(api.writesDuring(() -> tool.run("reconcile").succeededCleanly()))
                .isEmpty();
    }

    @Test
    void weAndAServerTakeTurnsWithoutUndoingEachOther() {
        var server = new ServerModel(api, node);
        String ours = tool.save();
        assertThat(server.reconcile()).isEmpty();

        node.holding(
                List.of("etcd-snapshot-n1-1700000000", "etcd-snapshot-n1-1700000060.part", "sub/nested-n1-1700000000"));
        assertThat(server.reconcile()).hasSize(3);
        assertThat(api.writesDuring(() -> tool.run("reconcile").succeededCleanly()))
                .isEmpty();

        tool.run("delete", ours).succeededCleanly();
        assertThat(api.writesDuring(() -> tool.run("reconcile").succeededCleanly()))
                .isEmpty();
        assertThat(server.reconcile()).isEmpty();
        assertThat(api.records()).hasSize(3);
    }

    @Test
    void theConfigSecretSuppliesTheBucketItsCaAndItsCount() {
        TestBucket bucket = Minio.overTls().newBucket().holding(Samples.names("on-demand-n1", 2));
        Tool viaSecret = node.configured("etcd-s3: true\netcd-s3-config-secret: backups\netcd-s3-retention: 9")
                .tool()
                .inProcess();
        viaSecret.run("save").failed(3, "Secret kube-system/backups does not exist");
        assertThat(api.records("/spec/nodeName")).containsExactly("n1", "s3");

        api.kubectl("create", "configmap", "k3s-s3-ca", "--from-file", Pki.SHARED.ca())
                .succeeded();
        api.create("""
                {apiVersion: v1, kind: Secret, metadata: {name: backups}, stringData: {etcd-s3-endpoint: "%s", etcd-s3-bucket: %s,
                 etcd-s3-folder: prod, etcd-s3-access-key: %s, etcd-s3-secret-key: %s, etcd-s3-endpoint-ca-name: k3s-s3-ca,
                 etcd-s3-retention: "1", etcd-s3-timeout: soon}}
                """.formatted(Minio.overTls().url().substring(8), bucket.name(), Minio.USER, Minio.PASSWORD));
        String name = viaSecret
                .asProcess()
                .run("save", "--debug")
                .succeeded()
                .said("Ignoring etcd-s3-timeout")
                .neverSaid(Minio.PASSWORD)
                .saved();

        assertThat(bucket.keys()).containsExactly(name);
        assertThat(api.records("/spec/s3/endpointCA"))
                .contains(Base64.getEncoder()
                        .encodeToString(Programs.read(Pki.SHARED.ca()).getBytes(UTF_8)));
        viaSecret
                .run("list", Minio.plain().newBucket().flags())
                .succeeded()
                .said("Ignoring the S3 config Secret")
                .neverSaid("s3://");
    }

    @ParameterizedTest
    @EnumSource(names = {"SEC1", "PKCS1_RSA", "PKCS8_EC", "PKCS8_RSA"})
    void theKubeconfigTakesEveryUsualFormOfKey(Pki.KeyForm form) {
        Programs.write(
                node.kubeconfig(),
                ApiServer.kubeconfigFor(
                        api.url(), Pki.SHARED.issue("/O=system:masters/CN=admin", form, "DNS:admin", 365)));
        node.holding(Samples.names("on-demand-n1", 1)).tool().run("reconcile").succeededCleanly();
        assertThat(api.records()).hasSize(1);

        String inline = Programs.run("kubectl", "config", "view", "--flatten", "--kubeconfig", node.kubeconfig())
                .succeeded()
                .out();
        assertThat(inline).contains("client-key-data");
        tool.run("reconcile", "--kubeconfig", Programs.write(node.data.resolve("inline.yaml"), inline))
                .succeededCleanly();
    }

    @Test
    void noOtherKubeconfigIsEverUsed() throws IOException {
        tool.save("--no-records");
        Files.delete(node.kubeconfig());
        Programs.write(node.data.resolve(".kube/config"), Programs.read(api.kubeconfig()));
        Tool tempted = tool.withVariable("KUBECONFIG", api.kubeconfig()).withVariable("HOME", node.data);
        tempted.save();
        tempted.run("reconcile").failed(1, "no kubeconfig");
        assertThat(api.records()).isEmpty();
    }

    @Test
    void anApiServerInTroubleCostsOneWarning() throws IOException {
        Pki.Identity nobody = Pki.SHARED.identity("/CN=nobody");
        try (var hung = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            Map.of(
                            ApiServer.kubeconfigFor("https://127.0.0.1:" + Programs.freePort(), nobody),
                            "cannot be reached",
                            ApiServer.kubeconfigFor("https://127.0.0.1:" + hung.getLocalPort(), nobody),
                            "did not answer",
                            ApiServer.kubeconfigFor(api.url(), nobody),
                            "forbidden",
                            ApiServer.kubeconfigFor(api.url().replace("https", "http"), nobody),
                            "the API server at http:",
                            "users: [MARKER",
                            "not a usable kubeconfig")
                    .forEach((kubeconfig, cause) -> {
                        Programs.write(node.kubeconfig(), kubeconfig);
                        assertOneWarning(cause);
                    });
        }
        node.in(api);
        api.kubectl("delete", "crd", ApiServer.CRD).succeeded();
        try {
            assertOneWarning("no ETCDSnapshotFile CRD");
            tool.run("reconcile").failed(1, "no ETCDSnapshotFile CRD");
            assertThat(tool.run("doctor").exited(1).out()).containsPattern("crd +FAIL");
        } finally {
            api.installCrd();
        }
    }

    private void assertOneWarning(String cause) {
        Result result = node.tool().run("save").succeeded().neverSaid("MARKER");
        assertThat(result.lines("warning")).singleElement().asString().contains(cause);
        assertThat(node.files()).contains(result.saved());
    }
}
