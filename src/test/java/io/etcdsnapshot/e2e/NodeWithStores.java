package io.etcdsnapshot.e2e;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;

/** A k3s node on a machine of its own, with a directory beside it that can serve as a share. */
final class NodeWithStores {
    final Machine machine = new Machine();
    final Path share = Programs.newDirectory();
    final TestNode node;

    NodeWithStores(EtcdServer etcd) {
        node = TestNode.of(etcd);
        Programs.write(node.config, Programs.read(node.config) + "node-label: [site=one]\n");
    }

    NodeWithStores() {
        this(EtcdServer.small());
    }

    NodeWithStores with(StoresConfig stores) {
        stores.on(machine);
        return this;
    }

    String inShare() {
        return "dir: " + share;
    }

    Result run(Object... arguments) {
        return machine.run("--config", node.config, List.of(arguments));
    }

    String save(Object... flags) {
        return run("save", List.of(flags)).succeededCleanly().saved();
    }

    /** Each copy as {@code STORE NAME}. */
    List<String> copies(Object... flags) {
        return run("list", "--wide", "-o", "json", List.of(flags))
                .succeeded()
                .json()
                .path("copies")
                .valueStream()
                .map(copy ->
                        copy.path("store").asText() + " " + copy.path("name").asText())
                .toList();
    }

    /** The snapshot that {@code download} makes. */
    Path download(Object... arguments) {
        Path file = Programs.newDirectory().resolve("snapshot");
        run("download", "--to", file, List.of(arguments)).succeeded();
        return file;
    }

    /** All that is in the share but summaries. */
    List<String> shared() {
        return TestNode.namesButSummariesIn(share);
    }
}
