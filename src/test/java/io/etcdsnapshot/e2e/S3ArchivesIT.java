package io.etcdsnapshot.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a lifecycle rule has moved to cold storage cannot be read, which says nothing against it. */
class S3ArchivesIT {
    private final TestNode node = TestNode.of(EtcdServer.small());
    private final TestBucket bucket = Minio.plain().newBucket();
    private final Set<String> archived = ConcurrentHashMap.newKeySet();

    /** As at Amazon, an archived object is still listed and still answers HEAD. */
    @AutoClose
    private final HttpProxy proxy = new HttpProxy(
            Minio.plain().url(),
            (request, server) -> request.method().equals("GET")
                            && archived.contains(request.uri().getPath().replaceFirst(".*/prod/", ""))
                    ? HttpProxy.Reply.error(
                            403, "InvalidObjectState", "The operation is not valid for the object's storage class")
                    : server.get());

    private final Tool tool = node.tool().inProcess().with(bucket.flags(), "--s3-proxy", proxy.url());

    @Test
    void anArchivedSnapshotFailsOnlyWhatNeedsItsBytes() {
        String cold = "on-demand-n1-1700000000.zip";
        String warm = "on-demand-n1-1700000060";
        bucket.holding(List.of(cold, warm));
        archived.add(cold);

        assertThat(tool.run("verify")
                        .succeeded()
                        .said("1 of 2 copies are archived")
                        .out())
                .contains("ARCHIVED " + bucket.location(cold), "ok  " + bucket.location(warm));
        JsonNode named = tool.run("verify", cold, "-o", "json")
                .failed(1, "bring them back")
                .json()
                .at("/copies/0");
        assertThat(named.path("archived").asBoolean()).isTrue();
        assertThat(named.path("damaged").asBoolean(true)).isFalse();
        tool.run("download", cold, "--to", node.data.resolve("copy")).exited(1).said("is archived", "restore-object");
        assertThat(node.data.resolve("copy")).doesNotExist();

        archived.add(warm);
        tool.run("verify").exited(1);
    }

    @Test
    void anArchivedSnapshotIsCountedAndPruned() {
        List<String> names = Samples.names("on-demand-n1", 3).stream()
                .map(name -> name + ".zip")
                .toList();
        bucket.holding(names);
        archived.addAll(names);

        tool.run("prune", "--s3-retention=2").succeededCleanly();

        assertThat(bucket.keys()).isEqualTo(names.subList(1, 3));
    }

    @Test
    void archivedMetadataCountsAsNone() {
        String name = "on-demand-n1-1700000000";
        bucket.holding(List.of(name)).put(".metadata/" + name, "{\"foo\":\"bar\"}".getBytes(UTF_8));
        archived.addAll(List.of(name, ".metadata/" + name));

        Result list = tool.run("list", "-o", "json").succeeded();

        assertThat(list.lines("warning")).singleElement().asString().contains(bucket.location(name), "archived");
        assertThat(list.json().at("/items/0/spec/snapshotName").asText()).isEqualTo(name);
        assertThat(list.out()).doesNotContain("foo");
    }

    @Test
    void anArchivedSummaryCountsAsNoneAndGoesWithItsCopy() {
        String old = tool.save();
        archived.add(".metadata/" + old + ".summary");

        assertThat(tool.run("list", "--wide", "--store=s3")
                        .succeeded()
                        .said("taken to have none")
                        .out())
                .contains(old);
        assertThat(tool.run("verify", "--store=s3").succeeded().out()).startsWith("ok ");
        String latest = tool.run("save", "--s3-retention=1").succeeded().saved();
        assertThat(bucket.allKeys()).containsExactly(".metadata/" + latest + ".summary", latest);
    }
}
