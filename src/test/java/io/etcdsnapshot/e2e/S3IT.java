package io.etcdsnapshot.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3IT {
    private final TestNode node = TestNode.of(EtcdServer.small());
    private final TestBucket bucket = Minio.plain().newBucket();
    private final Tool tool = node.tool().inProcess().with(bucket.flags());

    @ParameterizedTest
    @CsvSource({"false,false,false", "false,true,false", "true,false,false", "true,false,true", "true,true,true"})
    void objectsComeBackByteForByteAndRestore(boolean tls, boolean compress, boolean multipart) {
        assertRoundTrip(tls, compress, multipart);
    }

    /** Of these cases, this is the one in which etcd has a say: the parts follow from the size that it announces. */
    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void anObjectOfSeveralPartsComesBackByteForByteAndRestores() {
        assertRoundTrip(false, false, true);
    }

    private void assertRoundTrip(boolean tls, boolean compress, boolean multipart) {
        EtcdServer etcd = multipart ? EtcdServer.large() : EtcdServer.small();
        TestBucket target = tls ? Minio.overTls().newBucket() : bucket;
        Result result = node.listeningOn(etcd.url())
                .tool()
                .run("save", target.flags(), "--snapshot-compress=" + compress)
                .succeededCleanly();
        String name = result.saved();
        Path fetched = target.fetch(name);

        assertThat(result.lines("info"))
                .filteredOn(line -> line.contains("saved."))
                .hasSize(2);
        assertThat(target.keys()).containsExactly(name);
        assertThat(Programs.run("cmp", fetched, node.snapshots.resolve(name)).exit())
                .isZero();
        JsonNode stat = target.stat(name);
        assertThat(stat.path("etag").asText().contains("-")).isEqualTo(multipart);
        assertThat(Json.strings(stat.path("metadata")))
                .contains(
                        Map.entry("Content-Type", compress ? "application/zip" : "application/octet-stream"),
                        Map.entry("X-Amz-Meta-K3s-Node-Name", "n1"),
                        Map.entry("X-Amz-Meta-K3s-Token-Hash", TestNode.TOKEN_HASH));
        if (compress) {
            Programs.run("unzip", fetched, "-d", fetched.getParent()).succeeded();
        }
        assertThat(EtcdServer.keysRestoredFrom(fetched.resolveSibling(name.replace(".zip", ""))))
                .isEqualTo(etcd.keys());
    }

    @Test
    void aServersObjectsAreListedWithTheirMarks() {
        bucket.holding(List.of("etcd-snapshot-n2-1700000000"), "k3s-node-name=n2", "k3s-token-hash=9f86d081884c")
                .holding(List.of("etcd-snapshot-n3-1700000060"));
        bucket.put(".metadata/etcd-snapshot-n2-1700000000", "{\"foo\":\"bar\"}".getBytes(UTF_8));
        JsonNode items =
                tool.run("list", "-o", "json").succeededCleanly().json().path("items");

        assertThat(items.findValuesAsText("nodeName")).containsExactly("n2", "s3");
        assertThat(items.at("/0/metadata/name").asText()).isEqualTo("s3-etcd-snapshot-n2-1700000000");
        assertThat(items.at("/0/metadata/annotations").toString())
                .isEqualTo("{\"etcd.k3s.cattle.io/snapshot-token-hash\":\"9f86d081884c\"}");
        assertThat(items.at("/0/spec/metadata/foo").asText()).isEqualTo("bar");
        assertThat(items.at("/0/spec/s3").toString())
                .isEqualTo(
                        "{\"endpoint\":\"%s\",\"bucket\":\"%s\",\"region\":\"us-east-1\",\"prefix\":\"prod\",\"insecure\":true}"
                                .formatted(Minio.plain().url().substring(7), bucket.name()));
    }

    @Test
    void theCountIsSharedUnlessTheScopeIsTheNode() {
        bucket.holding(
                Stream.of("a", "b", "c")
                        .flatMap(other -> Samples.names("on-demand-" + other, 4).stream())
                        .toList(),
                "k3s-cluster-id=ours");
        Programs.write(
                node.snapshots.resolve("etcd-snapshot-n1-1700000000"),
                new BoltFile().ofCluster("ours").snapshot());
        tool.run("prune", "--s3-retention=2", "--s3-retention-scope=node")
                .succeededCleanly()
                .said("scope node");
        assertThat(bucket.keys())
                .containsExactly(
                        "on-demand-a-1700000120",
                        "on-demand-a-1700000180",
                        "on-demand-b-1700000120",
                        "on-demand-b-1700000180",
                        "on-demand-c-1700000120",
                        "on-demand-c-1700000180");
        tool.run("prune", "--s3-retention=2").succeededCleanly().said("scope cluster");
        assertThat(bucket.keys()).containsExactly("on-demand-b-1700000180", "on-demand-c-1700000180");
    }

    @Test
    void theS3CountIsInheritedAndOnlyItsOwnMakesSavePrune() {
        List<String> names = Samples.names("on-demand-n1", 15);
        bucket.holding(names);
        node.holding(names).configured("etcd-snapshot-retention: 15");
        tool.run("prune").succeededCleanly();
        String first = tool.save();
        assertThat(bucket.keys()).hasSize(16).containsAll(names).contains(first);

        node.configured("etcd-s3-retention: 3");
        String second = tool.save();
        assertThat(bucket.keys()).containsExactly(names.getLast(), first, second);
        assertThat(node.files()).hasSize(17).containsAll(names).contains(first, second);
    }

    @Test
    void onlyTheFolderItselfIsTouched() {
        bucket.holding(List.of(
                "on-demand-n1-1700000000",
                "on-demand-n1-1700000060.zip",
                "../prod-2/on-demand-n1-1600000000",
                "old/on-demand-n1-1600000000",
                "notes.txt"));
        bucket.put("on-demand-n1-1700009000.zip", Arrays.copyOf(Samples.contentFor("x.zip"), 500));
        bucket.put("on-demand-n1-1700009900", new byte[0]);

        assertThat(tool.run("list").out()).hasLineCount(5).doesNotContain("1600000000", "1700009900");
        tool.run("prune", "--snapshot-retention=1", "--s3-folder", "prod//").succeededCleanly();
        assertThat(bucket.keys())
                .containsExactly(
                        "notes.txt",
                        "old/on-demand-n1-1600000000",
                        "on-demand-n1-1700000060.zip",
                        "on-demand-n1-1700009000.zip",
                        "on-demand-n1-1700009900",
                        "prod-2/on-demand-n1-1600000000");
    }

    @Test
    void aFolderWithALeadingSlashIsStillListedAndPruned() {
        Tool slashed = tool.with("--s3-folder=/prod", "--s3-retention=1");
        slashed.save();
        String name = slashed.save();

        assertThat(bucket.keys()).containsExactly(name);
        assertThat(slashed.run("verify", "--store=s3").succeededCleanly().out())
                .contains(bucket.name() + "//prod/" + name);
    }

    @Test
    void withoutTheApiAnotherClustersObjectsAreToldByTheirToken() {
        bucket.holding(
                Samples.names("on-demand-n1", 2),
                "k3s-cluster-id=ours",
                "k3s-node-name=n1",
                "k3s-token-hash=" + TestNode.TOKEN_HASH);
        bucket.holding(
                List.of("on-demand-n1-1600000000"),
                "k3s-cluster-id=theirs",
                "k3s-node-name=n1",
                "k3s-token-hash=9f86d081884c");

        tool.run("prune", "--s3-retention=1").succeededCleanly();
        assertThat(bucket.keys()).containsExactly("on-demand-n1-1600000000", "on-demand-n1-1700000060");
    }

    @Test
    void aLocationDeletesOneCopyAndANameBoth() {
        String first = tool.save();
        String second = tool.save();
        assertThat(tool.run("delete", first, bucket.location(second))
                        .succeededCleanly()
                        .lines("info"))
                .filteredOn(line -> line.contains("deleted."))
                .hasSize(3);

        assertThat(bucket.keys()).isEmpty();
        assertThat(node.files()).containsExactly(second);
        assertThat(tool.run("list", "--store", "s3").out()).hasLineCount(1);
    }

    @Test
    void aLongListingIsCompleteAndAsksNothingOfEachObject() {
        bucket.holding(Samples.names("on-demand-n1", 1500));
        try (var proxy = new HttpProxy(Minio.plain().url(), _ -> HttpProxy.PASS)) {
            assertThat(tool.run("list", "--s3-proxy", proxy.url())
                            .succeededCleanly()
                            .out())
                    .hasLineCount(1501);
            assertThat(proxy.requests()).hasSize(2);
        }
    }

    @Test
    void uploadSendsWhatAnOutageLeftOutAndRetentionWouldKeep() {
        node.holding(Samples.names("on-demand-n1", 3))
                .holding(Samples.names("etcd-snapshot-n1", 1))
                .configured("etcd-s3-retention: 2");
        Programs.write(node.snapshots.resolve("notes.txt"), "not a snapshot");
        String missed = tool.run("save", "--s3-endpoint", "http://127.0.0.1:" + Programs.freePort())
                .failed(3, "connection refused")
                .saved();

        assertThat(tool.run("upload", "--dry-run").succeeded().out()).hasLineCount(4);
        assertThat(bucket.keys()).isEmpty();
        tool.run("upload").succeeded().said("Skipping notes.txt");
        assertThat(bucket.keys()).containsExactly("etcd-snapshot-n1-1700000000", "on-demand-n1-1700000120", missed);
        assertThat(bucket.stat(missed).at("/metadata/X-Amz-Meta-K3s-Token-Hash").asText())
                .isEqualTo(TestNode.TOKEN_HASH);
        tool.run("upload").succeeded().said("nothing to upload");

        Programs.write(node.snapshots.resolve("rotten"), Samples.flipped(Samples.snapshot(1), 9));
        tool.run("upload", "rotten", "on-demand-n1-1700000000").failed(3, "rotten was not uploaded");
        assertThat(bucket.keys())
                .containsExactly(
                        "etcd-snapshot-n1-1700000000", "on-demand-n1-1700000000", "on-demand-n1-1700000120", missed);
    }

    @Test
    void encryptionAndStorageClassAreAskedFor() {
        String small = tool.save("--s3-sse", "aes256", "--s3-storage-class", "REDUCED_REDUNDANCY");
        node.listeningOn(EtcdServer.large().url());
        String large = tool.save("--s3-sse-kms-key-id", "test-key", "--s3-storage-class", "REDUCED_REDUNDANCY");

        assertThat(bucket.stat(small).toString()).contains("AES256", "REDUCED_REDUNDANCY");
        assertThat(bucket.stat(large).toString()).contains("aws:kms", "test-key", "REDUCED_REDUNDANCY");
        assertThat(tool.run("verify", "--store=s3").succeededCleanly().out()).hasLineCount(2);
    }

    @Test
    void aStrictStoreWithObjectLockTakesUploadsAndDeletes() {
        TestBucket locked = Minio.plain().newBucket("--with-lock");
        Minio.plain()
                .mc("retention", "set", "--default", "compliance", "1d", "m/" + locked.name())
                .succeeded();
        ToIntFunction<HttpProxy.Request> strict = request -> {
            boolean modern = request.headers()
                    .entrySet()
                    .toString()
                    .matches("(?is).*(aws-chunked|x-amz-trailer|x-amz-checksum|x-amz-sdk-checksum|STREAMING-).*");
            boolean needsDigest =
                    request.method().equals("PUT") || request.uri().toString().contains("?delete");
            return modern || (needsDigest && request.header("Content-MD5").isEmpty()) ? 400 : HttpProxy.PASS;
        };
        try (var proxy = new HttpProxy(Minio.plain().url(), strict)) {
            Tool through = node.tool().inProcess().with(locked.flags(), "--s3-proxy", proxy.url());
            through.save();
            node.listeningOn(EtcdServer.large().url());
            String large = through.save();
            through.run("prune", "--s3-retention=1").succeededCleanly().said("The bucket keeps versions");

            assertThat(locked.keys()).containsExactly(large);
            assertThat(Programs.run("cmp", locked.fetch(large), node.snapshots.resolve(large))
                            .exit())
                    .isZero();
        }
    }

    @Test
    void keysLimitedToTheFolderAreEnough() {
        Tool limited = tool.with(Minio.plain().userAllowed("""
                {"Effect":"Allow","Action":["s3:PutObject","s3:GetObject","s3:DeleteObject"],"Resource":["arn:aws:s3:::%s/prod/*"]},
                {"Effect":"Allow","Action":["s3:ListBucket"],"Resource":["arn:aws:s3:::%1$s"],"Condition":{"StringLike":{"s3:prefix":["prod/*"]}}}
                """.formatted(bucket.name())));
        String first = limited.save();
        node.listeningOn(EtcdServer.large().url());
        String second = limited.save("--s3-retention=1");

        assertThat(bucket.keys()).containsExactly(second);
        limited.run("delete", first, second).succeededCleanly();
        assertThat(bucket.keys()).isEmpty();
    }
}
