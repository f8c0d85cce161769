package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Digests;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** A small model of a k3s server's own reconcile of its local snapshots, and of its controller's finalizer. */
public record ServerModel(ApiServer api, TestNode node) {
    /** Takes one turn, and returns what it had to change. */
    public List<String> reconcile() {
        // A server takes every file below its directory for a snapshot at the top of it.
        var wanted = new TreeMap<String, Path>();
        Programs.run("find", node.snapshots, "-type", "f")
                .out()
                .lines()
                .map(Path::of)
                .forEach(file -> wanted.put(nameOf(file), file));
        Set<String> etcdNodes = api.get("nodes")
                .path("items")
                .valueStream()
                .map(item -> item.at("/metadata/name").asText())
                .collect(toSet());

        var changes = new ArrayList<String>();
        for (JsonNode record : api.records()) {
            String name = record.at("/metadata/name").asText();
            String label = record.at("/metadata/labels")
                    .path("etcd.k3s.cattle.io/snapshot-storage-node")
                    .asText();
            boolean freshFailure = record.path("status").has("error");
            boolean doomed = label.equals(node.name)
                    ? wanted.remove(name) == null && !freshFailure
                    : !label.equals("s3") && !etcdNodes.contains(label);
            if (record.path("metadata").has("deletionTimestamp")) {
                setFinalizers(name, "[]");
            } else if (doomed) {
                changes.add("delete " + name);
                setFinalizers(name, "[]");
                api.kubectl("delete", ApiServer.CRD, name).succeeded();
            } else if (!record.path("metadata").has("finalizers")) {
                setFinalizers(name, "[\"" + ApiServer.FINALIZER + "\"]");
            }
        }
        wanted.forEach((name, file) -> {
            changes.add("create " + name);
            api.create(ApiServer.record(
                    name,
                    node.name,
                    node.name,
                    locationOf(file),
                    "readyToUse: true, size: \"" + file.toFile().length() + "\"",
                    ApiServer.FINALIZER));
        });
        return changes;
    }

    private void setFinalizers(String name, String list) {
        api.kubectl(
                        "patch",
                        ApiServer.CRD,
                        name,
                        "--type=merge",
                        "--patch={\"metadata\":{\"finalizers\":" + list + "}}")
                .succeeded();
    }

    private String locationOf(Path file) {
        return "file://" + node.snapshots.resolve(file.getFileName());
    }

    private String nameOf(Path file) {
        byte[] digest = Digests.sha256().digest((node.name + locationOf(file)).getBytes(UTF_8));
        return "local-" + file.getFileName() + "-" + HexFormat.of().formatHex(digest, 0, 3);
    }
}
