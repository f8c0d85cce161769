package io.etcdsnapshot.recover;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.nio.file.Path;
import java.util.List;

/** A made-up snapshot of another cluster, for objects that today's API server would never have stored. */
final class OtherCluster {
    private final BoltFile file = new BoltFile().ofCluster("other-id");

    /** The object is JSON, with ' for ". */
    OtherCluster with(String path, String object) {
        return with(path, object.replace('\'', '"').getBytes(UTF_8));
    }

    OtherCluster with(String path, byte[] stored) {
        var _ = file.put("/registry/" + path, stored);
        return this;
    }

    Result recoverInto(LiveCluster cluster, Object... arguments) {
        Path snapshot = Programs.write(Programs.newDirectory().resolve("other.db"), file.snapshot());
        return cluster.recover(snapshot.toString(), "--cluster=other", List.of(arguments));
    }
}
