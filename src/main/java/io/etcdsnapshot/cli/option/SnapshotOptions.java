package io.etcdsnapshot.cli.option;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.cli.flag.Affects;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.RetentionSettings;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.text.Quantity;
import io.etcdsnapshot.text.Setting;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** How snapshots are named, stored and counted. */
public final class SnapshotOptions {
    @Option(
            names = "--name",
            paramLabel = "PREFIX",
            defaultValue = "on-demand",
            description =
                    "The start of the file name, for save and prune. On the command line it also narrows the commands that only read.")
    @Affects(Concern.SERIES)
    String series = "";

    @Option(
            names = {"--snapshot-compress", "--etcd-snapshot-compress"},
            description = "Save as a zip.")
    @Affects(Concern.COMPRESSION)
    boolean compress;

    @Option(
            names = {"--snapshot-retention", "--etcd-snapshot-retention"},
            paramLabel = "N",
            defaultValue = "" + RetentionSettings.USUAL_COUNT,
            description = "How many snapshots pruning keeps. Below 1, it removes none.")
    @Affects(Concern.RETENTION)
    Optional<Integer> retention = Optional.empty();

    @Option(
            names = "--min-free-space",
            paramLabel = "SIZE",
            converter = Size.class,
            description =
                    "The room to leave on the disk, such as 1Gi. When absent, 256Mi or a tenth of the disk if that is less.")
    @Affects(Concern.FREE_SPACE)
    Optional<Long> minFreeSpace = Optional.empty();

    @Option(
            names = "--identity",
            paramLabel = "FILE",
            description = "An age identity file, which opens encrypted copies. It can be repeated.")
    @Affects(Concern.IDENTITY)
    @Source(masked = Source.Masked.AGE_IDENTITY)
    List<String> identities = List.of();

    public List<Suffix> suffixes() {
        return compress ? List.of(Suffix.ZIP) : List.of();
    }

    /** A {@code name} in the config file is meant for save and prune, so only the flag narrows a listing. */
    public Optional<String> narrowing(Options options) {
        return options.setting(options.named("--name"))
                .filter(Setting::onCommandLine)
                .map(Setting::value)
                .filter(not(String::isEmpty));
    }

    public static final class Size implements Conversions.Converter<Long> {
        @Override
        public Long convert(String text) {
            return Conversions.require(Quantity.parse(text), "a size such as 500Mi or 2Gi");
        }
    }
}
