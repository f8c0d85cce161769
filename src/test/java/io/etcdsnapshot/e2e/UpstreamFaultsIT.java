package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The four faults of {@code k3s etcd-snapshot} that this tool exists to be free of. */
class UpstreamFaultsIT {
    private final ApiServer api = ApiServer.fresh().withExtraMetadata("k3s");

    @ParameterizedTest
    @CsvSource({"n1,n2", "gone,gone"})
    void theConfigMapIsTrueWhoeverHoldsTheLeases(String general, String etcd) {
        api.withNode("n1", EtcdServer.MEMBER).withNode("n2", "n2-00000000").withNode("n3", "n3-00000000");
        api.withLease("k3s", general);
        api.withLease("k3s-etcd", etcd);
        List<TestNode> nodes = Stream.of("n1", "n2", "n3")
                .map(name -> TestNode.of(name, EtcdServer.small()).in(api))
                .toList();
        var sizes = new HashMap<String, Long>();

        List<String> writes = api.writesDuring(() -> IntStream.range(0, 5)
                .mapToObj(i -> nodes.get(i % 3))
                .forEach(node -> {
                    String name = node.tool().inProcess().save();
                    sizes.put(
                            "local-" + name,
                            node.snapshots.resolve(name).toFile().length());
                }));

        assertThat(api.entries("k3s"))
                .hasSize(5)
                .allSatisfy((key, entry) -> assertThat(entry).contains("\"size\":" + sizes.get(key) + ","));
        assertThat(writes).isNotEmpty().noneMatch(path -> path.contains("leases"));
    }

    @Test
    void aDeletedOrRenamedNodesRecordsGo() {
        api.withNode("old", EtcdServer.MEMBER).withNode("live", "live-00000000");
        TestNode node = TestNode.of("old", EtcdServer.small()).in(api);
        String name = node.tool().inProcess().save();
        api.kubectl(
                        "patch",
                        ApiServer.CRD,
                        api.records("/metadata/name").getFirst(),
                        "--type=merge",
                        "--patch={\"metadata\":{\"finalizers\":[\"" + ApiServer.FINALIZER + "\"]}}")
                .succeeded();
        api.create(
                ApiServer.record("stuck", "deleted", "deleted", "file:///a", "", ApiServer.FINALIZER),
                ApiServer.record(
                        "stuck-on-two",
                        "deleted",
                        "deleted",
                        "file:///b",
                        "",
                        ApiServer.FINALIZER,
                        "example.com/audit"),
                ApiServer.record("of-live", "live", "live", "file:///c", "", ApiServer.FINALIZER),
                ApiServer.record("of-live-just-deleted", "live", "live", "file:///d", "", ApiServer.FINALIZER),
                ApiServer.record("of-live-long-deleted", "live", "live", "file:///e", "", ApiServer.FINALIZER));
        api.kubectl(
                        "delete",
                        ApiServer.CRD,
                        "--wait=false",
                        "stuck",
                        "stuck-on-two",
                        "of-live-just-deleted",
                        "of-live-long-deleted")
                .succeeded();
        api.age("of-live-long-deleted", "deletionTimestamp");
        api.kubectl("delete", "node", "old").succeeded();
        api.withNode("new", EtcdServer.MEMBER);

        node.knownAs("new").tool().inProcess().run("reconcile").succeededCleanly();

        assertThat(api.records("/spec/nodeName")).containsExactly("new", "live", "live", "deleted");
        assertThat(api.records("/metadata/name")).endsWith("of-live", "of-live-just-deleted", "stuck-on-two");
        assertThat(api.get(ApiServer.CRD, "stuck-on-two")
                        .at("/metadata/finalizers")
                        .toString())
                .isEqualTo("[\"example.com/audit\"]");
        assertThat(api.entries("k3s").get("local-" + name)).contains("\"nodeName\":\"new\"");
        assertThat(api.writesDuring(
                        () -> node.tool().inProcess().run("reconcile").succeededCleanly()))
                .isEmpty();
    }

    @Test
    void aServerWithoutAnAgentKeepsItsRecords() throws IOException {
        try (var etcd = EtcdServer.start("edge-0a1b2c3d")) {
            TestNode edge = TestNode.of("edge", etcd).in(api).configured("disable-agent: true\nnode-name: edge");
            Files.delete(edge.data.resolve("agent/client-kubelet.crt"));
            edge.tool().inProcess().save();
            List<String> first = api.records("/metadata/uid");
            edge.tool().inProcess().save();
            List<String> both = api.records("/metadata/uid");
            assertThat(both).hasSize(2).containsAll(first);

            api.withNode("n2", "n2-00000000").create(ApiServer.record("of-gone", "gone", "gone", "file:///a", ""));
            edge.tool().inProcess().run("reconcile").succeededCleanly();
            assertThat(api.records()).as("a server with no Node judges nobody").hasSize(3);

            TestNode.of("n2", etcd).in(api).tool().inProcess().run("reconcile").succeededCleanly();
            assertThat(api.records("/metadata/uid")).isEqualTo(both);
        }
    }

    @Test
    void aMemberWithAnEmptyHostPartIsMatchedByAnnotation() {
        try (var etcd = EtcdServer.start("-3e0b0d3a")) {
            api.withNode("n1", "").create(ApiServer.record("of-gone", "gone", "gone", "file:///a", ""));
            Tool tool = TestNode.of(etcd).in(api).tool().inProcess();
            assertThat(tool.save()).startsWith("on-demand-n1-");
            assertThat(api.records("/spec/nodeName"))
                    .as("while unclaimed, the member could be anyone")
                    .containsExactly("n1", "gone");

            api.kubectl("annotate", "node", "n1", "--overwrite", "etcd.k3s.cattle.io/node-name=-3e0b0d3a")
                    .succeeded();
            tool.run("reconcile").succeededCleanly();
            assertThat(api.records("/spec/nodeName")).containsExactly("n1");
        }
    }
}
