package io.etcdsnapshot.compatibility;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A k3s server with a bucket and an API server, whose paths and addresses are the same in every run. That lets what one
 * release stored be put back for another, although names of records and notes are digests of those addresses.
 */
final class Installation implements AutoCloseable {
    private static final String CLUSTER_ID = "CLUSTER-ID";
    private static final String TOKEN_MARK = "user:etcd-snapshot.token-hash";

    final ApiServer api = ApiServer.fresh().withExtraMetadata("k3s");
    final TestNode node = TestNode.of(EtcdServer.small()).in(api);
    final TestBucket bucket = new TestBucket(Minio.plain(), "backups");
    final HttpProxy proxy = new HttpProxy(Minio.plain().url(), _ -> HttpProxy.PASS);

    Installation() {
        Minio.plain().mc("mb", "m/" + bucket.name()).succeeded();
    }

    Tool tool() {
        return Tool.BARE
                .afterMounting("""
                        mount -t tmpfs none /var/lib; mkdir -p /var/lib/rancher/k3s /var/lib/downloads
                        mount --bind %s /var/lib/rancher/k3s""".formatted(node.data))
                .with(bucket.flags(), "--s3-endpoint=http://store.test", "--s3-proxy", proxy.url());
    }

    /** Writes all that the program has stored here into a directory. */
    void dumpTo(Path fixtures) throws IOException {
        copy(node.snapshots, fixtures.resolve("snapshots"));
        copy(node.sidecar(""), fixtures.resolve("sidecars"), clusterId(), CLUSTER_ID);

        // Only releases 1 and 2 marked their files.
        Programs.write(fixtures.resolve("token-marks.json"), "{}");

        ObjectNode headers = Json.object();
        for (String key : bucket.allKeys()) {
            Programs.write(
                    fixtures.resolve("objects").resolve(key), replaced(bucket.fetch(key), clusterId(), CLUSTER_ID));
            headers.set(key, bucket.stat(key).path("metadata"));
        }
        Programs.write(fixtures.resolve("headers.json"), Json.indented(headers).replace(clusterId(), CLUSTER_ID));

        var objects = new ArrayList<>(api.records());
        objects.addAll(List.of(api.get("configmap", "k3s-etcd-snapshots"), api.get("node", "n1")));
        objects.forEach(object -> ((ObjectNode) object.get("metadata"))
                .remove(List.of("uid", "resourceVersion", "creationTimestamp", "generation")));
        Programs.write(fixtures.resolve("cluster.json"), Json.indented(Json.array(objects, object -> object)));
    }

    /** Puts back what {@link #dumpTo} wrote, by other means than the program's. */
    Installation loadFrom(Path fixtures) throws IOException {
        copy(fixtures.resolve("snapshots"), node.snapshots);
        copy(fixtures.resolve("sidecars"), node.sidecar(""), CLUSTER_ID, clusterId());
        for (var mark : Json.strings(read(fixtures, "token-marks.json")).entrySet()) {
            Files.setAttribute(
                    node.snapshots.resolve(mark.getKey()),
                    TOKEN_MARK,
                    mark.getValue().getBytes(UTF_8));
        }
        for (var object : read(fixtures, "headers.json").properties()) {
            String headers = Json.strings(object.getValue()).entrySet().stream()
                    .map(header -> header.getKey() + "=" + header.getValue())
                    .collect(joining(";"))
                    .replace(CLUSTER_ID, clusterId());
            Path content = Programs.write(
                    Programs.newDirectory().resolve(object.getKey()),
                    replaced(fixtures.resolve("objects").resolve(object.getKey()), CLUSTER_ID, clusterId()));
            Minio.plain()
                    .mc("cp", "--attr", headers, content, "m/backups/prod/" + object.getKey())
                    .succeeded();
        }
        api.create(
                read(fixtures, "cluster.json").valueStream().map(Json::compact).toArray(String[]::new));
        return this;
    }

    private String clusterId() {
        return api.get("namespace", "kube-system").at("/metadata/uid").asText();
    }

    private static JsonNode read(Path fixtures, String file) throws IOException {
        return Json.parse(Files.readAllBytes(fixtures.resolve(file)));
    }

    private static void copy(Path from, Path to) throws IOException {
        for (String name : TestNode.namesIn(from)) {
            Programs.write(to.resolve(name), Files.readAllBytes(from.resolve(name)));
        }
    }

    private static void copy(Path from, Path to, String id, String otherId) throws IOException {
        for (String name : TestNode.namesIn(from)) {
            Programs.write(to.resolve(name), replaced(from.resolve(name), id, otherId));
        }
    }

    /** Each API server has an id of its own, and summaries hold it. */
    private static byte[] replaced(Path file, String id, String otherId) throws IOException {
        return Files.readString(file, ISO_8859_1).replace(id, otherId).getBytes(ISO_8859_1);
    }

    @Override
    public void close() {
        proxy.close();
        Minio.plain().mc("rb", "--force", "m/" + bucket.name()).succeeded();
    }
}
