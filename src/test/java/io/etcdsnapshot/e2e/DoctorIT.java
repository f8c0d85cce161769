package io.etcdsnapshot.e2e;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorIT {
    private final ApiServer api = ApiServer.fresh();
    private final TestNode node = TestNode.of(EtcdServer.small()).in(api);

    /** Each check that did not pass, as its status and detail. */
    private static Map<String, String> trouble(Tool tool) {
        Result result = tool.inProcess().run("doctor", "-o", "json");
        Map<String, String> trouble = result.json()
                .path("checks")
                .valueStream()
                .filter(check -> check.path("status").asText().matches("fail|warn"))
                .collect(toMap(
                        check -> check.path("check").asText(),
                        check -> check.path("status").asText() + ": "
                                + check.path("detail").asText()));
        result.exited(trouble.values().stream().anyMatch(text -> text.startsWith("fail")) ? 1 : 0);
        return trouble;
    }

    private static void assertOnly(Tool tool, String check, String... phrases) {
        Map<String, String> trouble = trouble(tool);
        assertThat(trouble).containsOnlyKeys(check);
        assertThat(trouble.get(check)).contains(phrases);
    }

    @Test
    void aHealthyNodeHasNoFaultAndIsLeftAsItWas() {
        api.withNode("n1", EtcdServer.MEMBER).withExtraMetadata("k3s");
        api.withLease("k3s", "n1");
        api.withLease("k3s-etcd", "n1");
        TestBucket bucket = Minio.plain().newBucket();
        Tool tool = node.configured("etcd-snapshot-retention: 7\netcd-arg: [quota-backend-bytes=1000000000]")
                .tool()
                .with(bucket.flags());
        String name = tool.inProcess().save();
        String before = TestNode.fingerprint(node.data);

        assertThat(api.writesDuring(() -> assertThat(trouble(tool)).isEmpty())).isEmpty();
        assertThat(tool.run("doctor")
                        .succeededCleanly()
                        .neverSaid(Minio.PASSWORD, Minio.USER, TestNode.TOKEN, " skip ")
                        .out())
                .containsPattern("snapshot-retention +" + node.config + " line 2 +7\n")
                .containsPattern("s3-secret-key +command line +\\*+\n")
                .containsPattern("node-name +\\S+client-kubelet.crt +n1\n");
        assertThat(TestNode.fingerprint(node.data)).isEqualTo(before);
        assertThat(bucket.keys()).containsExactly(".metadata/" + name, name);
    }

    @Test
    void itGoesOnPastAFailedCheck() {
        TestBucket bucket = Minio.plain().newBucket();
        Pki.SHARED
                .issue("/CN=etcd-client", Pki.KeyForm.SEC1, "DNS:client", -1)
                .copyTo(node.server.resolve("tls/etcd/client"));
        Map<String, String> trouble = trouble(node.tool()
                .with(
                        "--min-free-space=1Pi",
                        bucket.flags(),
                        Minio.plain().userAllowed(bucket.allow("s3:ListBucket", "s3:GetObject"))));

        assertThat(trouble).containsOnlyKeys("etcd", "certificates", "free-space", "s3-put", "s3-delete");
        assertThat(trouble.get("certificates")).contains("client.crt expired", "k3s certificate rotate");
    }

    @Test
    void aCertificateNearItsEndIsAWarning() {
        Pki.SHARED
                .issue("/CN=etcd-client", Pki.KeyForm.SEC1, "DNS:client", 5)
                .copyTo(node.server.resolve("tls/etcd/client"));
        assertOnly(node.tool(), "certificates", "warn", "expires at");
    }

    @Test
    void anAlarm() {
        try (var full = EtcdServer.start("n1-00000000", "--quota-backend-bytes=1")) {
            full.ctl("put", "a", "b").exited(1);
            assertOnly(node.servedBy(full).tool(), "etcd-alarms", "NOSPACE", "alarm disarm");
        }
    }

    @Test
    void anEmptyHostPart() {
        try (var etcd = EtcdServer.start("-3e0b0d3a")) {
            assertOnly(node.servedBy(etcd).tool(), "member-names", "-3e0b0d3a has an empty host part", "join it again");
        }
    }

    @Test
    void etcdArgOverrides() {
        assertOnly(
                node.configured("etcd-arg:\n- listen-peer-urls=https://0.0.0.0:2380")
                        .tool(),
                "etcd-arg",
                "listen-peer-urls",
                "line 3",
                "does not support",
                "remove the overrides");
        assertOnly(
                node.configured("etcd-arg+: --initial-cluster=n1=https://127.0.0.1:2380")
                        .tool(),
                "etcd-arg",
                "lacks the generated member name " + EtcdServer.MEMBER,
                "stops etcd from starting");
    }

    @Test
    void aPeerAddressThatIsNoLongerTheNodes() {
        // An address for documentation. It is only advertised: a lone member dials nobody.
        String former = "http://192.0.2.7:2380";
        try (var moved = EtcdServer.start(
                "n1-00000000", "--initial-advertise-peer-urls", former, "--initial-cluster=n1-00000000=" + former)) {
            api.withNode("n1", "n1-00000000");
            assertThat(trouble(node.servedBy(moved).tool()))
                    .containsOnlyKeys("peer-address", "node-addresses")
                    .allSatisfy((_, detail) -> assertThat(detail).contains(former, "etcdctl member update"));
        }
    }

    @ParameterizedTest
    @CsvSource({"n1,n2,held by different nodes", "gone,gone,absent from the cluster"})
    void leases(String general, String etcd, String fault) {
        api.withNode("n1", EtcdServer.MEMBER).withNode("n2", "n2-00000000");
        api.withLease("k3s", general);
        api.withLease("k3s-etcd", etcd);
        assertOnly(node.tool(), "leases", fault, "reconcile");
    }

    @Test
    void stuckRecordsAndMissingEntriesWhichReconcileCures() {
        api.withNode("n1", EtcdServer.MEMBER).withExtraMetadata("k3s");
        String name = node.tool().inProcess().save();
        api.kubectl("delete", "configmap", "k3s-etcd-snapshots").succeeded();
        api.create(ApiServer.record("stuck", "n1", "n1", "file:///a", "", ApiServer.FINALIZER));
        api.kubectl("delete", ApiServer.CRD, "stuck", "--wait=false").succeeded();
        api.age("stuck", "deletionTimestamp");

        Map<String, String> trouble = trouble(node.tool());
        assertThat(trouble).containsOnlyKeys("finalizers", "configmap");
        assertThat(trouble.get("configmap")).contains("local-" + name);
        node.tool().inProcess().run("reconcile").succeededCleanly();
        assertThat(trouble(node.tool())).isEmpty();
    }
}
