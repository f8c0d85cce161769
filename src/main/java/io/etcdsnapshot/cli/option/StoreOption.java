package io.etcdsnapshot.cli.option;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.snapshot.StoreId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Narrows a command to some of the stores. */
public final class StoreOption {
    @Option(
            names = "--store",
            paramLabel = "local|s3|NAME",
            description = "Use only this store: local, s3, or one from the config. It can be repeated.")
    @Source(file = InFile.NEVER)
    private List<String> names = List.of();

    /** For a command that changes them. An unset variable must not widen it to all. */
    public Set<StoreId> toChange() {
        if (names.contains("")) {
            throw Failure.usage("--store is empty", "name a store, or leave the flag out");
        }
        return Set.copyOf(ids());
    }

    /** For a command that reads. */
    public Set<StoreId> toRead() {
        return Set.copyOf(ids());
    }

    private List<StoreId> ids() {
        return names.stream()
                .filter(not(String::isEmpty))
                .map(name -> Stream.of(StoreId.LOCAL, StoreId.S3)
                        .filter(id -> id.text().equalsIgnoreCase(name))
                        .findFirst()
                        .orElse(new StoreId(name)))
                .toList();
    }
}
