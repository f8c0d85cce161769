package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.SnapshotOptions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.journal.write.JournalIntervals;
import io.etcdsnapshot.journal.write.SmallHeap;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "journal",
        header = "Follow the cluster's changes, so that any moment can be recovered.",
        description = """
                It takes a base snapshot of its own, and then writes every change to the disk within a second, \
                and to each named store within --flush. It runs until it is stopped, and waits out any trouble \
                with etcd, a store or the disk. The other commands then give the exact state for --at and --at-revision. \
                The unit etcd-snapshot-journal.service runs it.
                """,
        footer = {"sudo etcd-snapshot journal", "sudo etcd-snapshot journal --flush 5s --keep 3d"})
public final class JournalCommand implements Subcommand {
    @Option(
            names = {"--flush", "--journal-flush"},
            paramLabel = "DURATION",
            defaultValue = "10s",
            description = "Within this time, a change is in each named store.")
    private Duration flush = Duration.ZERO;

    @Option(
            names = {"--keep", "--journal-keep"},
            paramLabel = "DURATION",
            defaultValue = "7d",
            description = "How far back moments stay recoverable.")
    private Duration keep = Duration.ZERO;

    @Option(
            names = {"--base-every", "--journal-base-every"},
            paramLabel = "DURATION",
            defaultValue = "24h",
            description = "The longest time between two bases. Many changes bring one sooner.")
    private Duration baseEvery = Duration.ZERO;

    @Option(
            names = {"--max-size", "--journal-max-size"},
            paramLabel = "SIZE",
            converter = SnapshotOptions.Size.class,
            description =
                    "The most that it takes of this node's disk, such as 5Gi. When absent, a quarter of a disk that it shares with etcd or the snapshots.")
    private Optional<Long> maxSize = Optional.empty();

    @Mixin
    private final StoreOption store = new StoreOption();

    @Override
    public StoreChoice stores() {
        return StoreChoice.only(store.toChange());
    }

    @Override
    public Set<Concern> concerns() {
        return Set.of(Concern.JOURNAL, Concern.FREE_SPACE, Concern.TOKEN, Concern.ETCD);
    }

    @Override
    public Conclusion run(Invocation call) {
        var intervals = new JournalIntervals(
                atLeastASecond("--flush", flush),
                atLeastASecond("--base-every", baseEvery),
                atLeastASecond("--keep", keep));
        if (maxSize.filter(size -> size < 1 << 20).isPresent()) {
            throw Failure.usage(
                    "--max-size, or the key journal-max-size, takes a size of at least 1Mi",
                    "give it a unit, as in 5Gi");
        } else if (store.toChange().contains(StoreId.S3)) {
            throw Failure.usage(
                    "the journal never goes to the store s3, where a server would take its files for snapshots",
                    "name a store for it under stores: in the config");
        }
        try (var _ = SmallHeap.keep()) {
            call.wiring().journal(intervals, maxSize).run();
        } catch (Interrupted _) {
            call.console().info("The journal has stopped.");
        }
        return new Conclusion.Done();
    }

    private static Duration atLeastASecond(String flag, Duration given) {
        if (given.toSeconds() < 1) {
            throw Failure.usage(flag + " takes a duration of at least 1s");
        }
        return given;
    }
}
