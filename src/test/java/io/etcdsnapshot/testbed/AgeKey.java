package io.etcdsnapshot.testbed;

import java.nio.file.Path;

/** A key pair from the real age-keygen. Tests open copies with the real age and zstd, not with our own code. */
public record AgeKey(Path file, String recipient) {
    public static AgeKey generate() {
        Path file = Programs.newDirectory().resolve("key.txt");
        Programs.run("age-keygen", "-o", file).succeeded();
        return new AgeKey(
                file, Programs.run("age-keygen", "-y", file).succeeded().out().strip());
    }

    public String secret() {
        return Programs.read(file).lines().toList().getLast();
    }

    /** Decrypts a file, and pipes it through a command such as {@code zstd -d}. */
    public Path open(Path copy, String filter) {
        Path plain = Programs.newDirectory().resolve("plain");
        Programs.run(
                        "bash",
                        "-o",
                        "pipefail",
                        "-c",
                        "age -d -i \"$0\" \"$1\" | " + filter + " >\"$2\"",
                        file,
                        copy,
                        plain)
                .succeeded();
        return plain;
    }
}
