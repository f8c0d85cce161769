package io.etcdsnapshot.testbed;

import java.nio.file.Path;
import java.util.List;

/** A machine with a k3s data directory in its usual place, and no service. */
public final class SqliteNode {
    public final Machine machine = new Machine();
    public final Path server = machine.root.resolve("var/lib/rancher/k3s/server");
    public final Path file = server.resolve("db/state.db");
    public final Path snapshots = server.resolve("db/snapshots");

    public SqliteNode() {
        machine.environment.put("TMPDIR", Programs.newDirectory().toString());
        Programs.write(server.resolve("token"), TestNode.TOKEN + "\n");
    }

    public SqliteNode withSample() {
        Kine.sampleAt(file);
        return this;
    }

    public SqliteNode configured(String yaml) {
        machine.write("etc/rancher/k3s/config.yaml", yaml + "\n");
        return this;
    }

    public Result run(Object... arguments) {
        return machine.run(arguments);
    }

    public Path save(Object... arguments) {
        return snapshots.resolve(
                run("save", List.of(arguments)).succeededCleanly().saved());
    }

    /** The name, time and digest of the database and of each file beside it. */
    public String files() {
        return Programs.run("sh", "-c", "stat -c '%n %i %y' \"$0\"*; sha256sum \"$0\"*", file)
                .succeeded()
                .out();
    }
}
