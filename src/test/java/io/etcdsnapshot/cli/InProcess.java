package io.etcdsnapshot.cli;

import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The whole program in this process, on a machine of the test's making that has k3s and no etcd. */
record InProcess(Path root, Map<String, String> environment) {
    static InProcess withK3s(Path root) {
        Programs.write(root.resolve("proc/sys/kernel/hostname"), "Host.Example\n");
        Programs.write(root.resolve("var/lib/rancher/k3s/server/token"), "secret");
        return new InProcess(root, new HashMap<>());
    }

    Path write(String file, String text) {
        return Programs.write(root.resolve(file), text);
    }

    Result run(String line) {
        return new Machine(root, environment).run(line.isEmpty() ? List.of() : List.of(line.split(" ")));
    }
}
