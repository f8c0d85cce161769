package io.etcdsnapshot.testbed;

import java.util.List;
import java.util.stream.Stream;

/** The {@code stores} of a config file, written as an operator would. */
public final class StoresConfig {
    private final StringBuilder text = new StringBuilder("stores:\n");

    /** Adds a store, with a {@code key: value} for each line. Unless those say otherwise, it is meant to be plain. */
    public StoresConfig with(String name, Object... lines) {
        text.append("  " + name + ":\n");
        List<Object> keys = Programs.words(lines);
        keys.forEach(line -> text.append("    " + line + "\n"));
        if (keys.stream().noneMatch(line -> line.toString().matches("(encrypt-to|plain):.*"))) {
            text.append("    plain: true\n");
        }
        return this;
    }

    public static List<String> at(TestBucket bucket) {
        return at(bucket.minio().url(), bucket.name());
    }

    /** The folder {@code prod}, with the keys that may do anything. Later lines override these. */
    public static List<String> at(String endpoint, String bucket) {
        return List.of(
                "s3-endpoint: " + endpoint,
                "s3-bucket: " + bucket,
                "s3-folder: prod",
                "s3-access-key: " + Minio.USER,
                "s3-secret-key: " + Minio.PASSWORD);
    }

    public static String to(AgeKey... keys) {
        return "encrypt-to: " + Stream.of(keys).map(AgeKey::recipient).toList();
    }

    /** Makes it the machine's own config file. */
    public Machine on(Machine machine) {
        machine.write("etc/etcd-snapshot/config.yaml", toString());
        return machine;
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
