package io.etcdsnapshot.cli.option;

import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** For the commands that read objects. */
public final class DecryptionOption {
    @Option(
            names = "--encryption-config",
            paramLabel = "FILE",
            description =
                    "An API server's EncryptionConfiguration, to decrypt Secrets with. This node's own, and on k3s and RKE2 the one in the snapshot, are tried without it.")
    private Optional<Path> file = Optional.empty();

    public Optional<Path> file() {
        return file;
    }
}
