package io.etcdsnapshot.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.Stored;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;

/** A machine with no server, and made-up snapshots in its directory. */
final class Desk {
    static final String SECRET = "/registry/secrets/default/db";

    final Machine machine = new Machine();
    final Path directory = Programs.newDirectory();
    private int written;

    Desk() {
        machine.environment.put("TMPDIR", Programs.newDirectory().toString());
    }

    static BoltFile cluster() {
        return new BoltFile().ofCluster("the-id");
    }

    /** An object in JSON, which an API server reads for any kind. The rest is more of its members, with ' for ". */
    static BoltFile with(BoltFile file, String kind, String path, String metadata, String rest) {
        String[] parts = path.split("/", -1);
        return file.put(
                "/registry/" + path,
                "{'apiVersion':'v1','kind':'%s','metadata':{'name':'%s'%s}%s}"
                        .formatted(
                                kind,
                                parts[parts.length - 1],
                                metadata.isEmpty() ? "" : "," + metadata,
                                rest.isEmpty() ? "" : "," + rest)
                        .replace('\'', '"')
                        .getBytes(UTF_8));
    }

    static byte[] encrypted(String password, long seed) {
        return Stored.encrypted("aescbc", "key1", SECRET, Stored.secret("db", password), seed);
    }

    static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    /** Each is a minute younger than the one before. */
    String store(BoltFile file) {
        return store(file.snapshot(), "");
    }

    String store(byte[] content, String suffix) {
        String name = "on-demand-cp1-" + (Samples.LONG_AGO + 60L * written++) + suffix;
        Programs.write(directory.resolve(name), content);
        return name;
    }

    Path keys() {
        return machine.write("keys.yaml", Stored.config("aescbc", Stored.KEY));
    }

    Result run(Object... arguments) {
        return machine.run("--distro=etcd", "--dir", directory, List.of(arguments));
    }
}
