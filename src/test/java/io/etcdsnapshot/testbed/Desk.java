package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Base64;
import java.util.List;

/** A machine with no server, and made-up snapshots in its directory. */
public final class Desk {
    public static final String SECRET = "/registry/secrets/default/db";

    public final Machine machine = new Machine();
    public final Path directory = Programs.newDirectory();
    private int written;

    public Desk() {
        machine.environment.put("TMPDIR", Programs.newDirectory().toString());
    }

    public static BoltFile cluster() {
        return new BoltFile().ofCluster("the-id");
    }

    /** An object in JSON, which an API server reads for any kind. The rest is more of its members, with ' for ". */
    public static BoltFile with(BoltFile file, String kind, String path, String metadata, String rest) {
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

    public static byte[] encrypted(String password, long seed) {
        return Stored.encrypted("aescbc", "key1", SECRET, Stored.secret("db", password), seed);
    }

    public static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    /** Each is a minute younger than the one before. */
    public String store(BoltFile file) {
        return store(file.snapshot(), "");
    }

    public String store(byte[] content, String suffix) {
        String name = "on-demand-cp1-" + (Samples.LONG_AGO + 60L * written++) + suffix;
        Programs.write(directory.resolve(name), content);
        return name;
    }

    public Path keys() {
        return machine.write("keys.yaml", Stored.config("aescbc", Stored.KEY));
    }

    public Result run(Object... arguments) {
        return start(arguments).finish();
    }

    public Machine.Running start(Object... arguments) {
        return machine.start("--distro=etcd", "--dir", directory, List.of(arguments));
    }
}
