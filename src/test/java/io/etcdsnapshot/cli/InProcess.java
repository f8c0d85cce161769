package io.etcdsnapshot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Clock;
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
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        Clock clock = Clock.systemUTC();
        ExitCode exit = new Cli(
                        new Host(environment, root, root, root.resolve("home"), true, clock),
                        new Console(out, err, false, clock))
                .run(line.isEmpty() ? List.of() : List.of(line.split(" ")));
        return new Result(exit.code(), out.toString(UTF_8), err.toString(UTF_8));
    }
}
