package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.snapshot.StoreId;
import java.util.Optional;
import picocli.CommandLine.Option;

/** For the commands that only read. */
public final class StoreOption {
    private enum Choice {
        LOCAL,
        S3
    }

    @Option(names = "--store", paramLabel = "local|s3", description = "Look in this store only.")
    @Source(file = InFile.NEVER)
    private Optional<Choice> store = Optional.empty();

    public Optional<StoreId> id() {
        return store.map(choice -> choice == Choice.S3 ? StoreId.S3 : StoreId.LOCAL);
    }
}
