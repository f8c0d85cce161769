package io.etcdsnapshot.serve;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private directory for what a client needs and leaves: its kubeconfig, its shell's start-up files and kubectl's cache. */
public record ClientDirectory(Path path) implements AutoCloseable {
    public static ClientDirectory create(Host host) {
        Path parent = host.variable("TMPDIR").map(host::absolute).orElse(host.system("/tmp"));
        try {
            return new ClientDirectory(Files.createTempDirectory(parent, "etcd-snapshot-serve-"));
        } catch (IOException e) {
            throw Failure.of(
                    Failure.cannot("make a directory in", parent, e).problem(), "name another place as TMPDIR", e);
        }
    }

    Path write(String name, String text) {
        Path file = path.resolve(name);
        try {
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw Failure.cannot("write", file, e);
        }
    }

    @Override
    public void close() {
        Interrupted.despite(() -> {
            try {
                Trees.remove(path);
            } catch (IOException _) {
                // A client that lives on may be writing its cache. The kubeconfig has gone by now.
            }
        });
    }
}
