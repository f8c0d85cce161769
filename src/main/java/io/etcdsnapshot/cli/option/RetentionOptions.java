package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.backup.Policy;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.retention.KeepRule;
import io.etcdsnapshot.snapshot.SnapshotNames;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The flags that say what pruning keeps. */
public final class RetentionOptions {
    public static final List<Flag> KEEP =
            List.of(Flag.KEEP_WITHIN, Flag.KEEP_HOURLY, Flag.KEEP_DAILY, Flag.KEEP_WEEKLY, Flag.KEEP_MONTHLY);

    /** These flags, and the {@code --keep} ones. */
    public static List<Flag> keepAnd(Flag... others) {
        return Stream.concat(Stream.of(others), KEEP.stream()).toList();
    }

    public static Policy read(Options options, Node node) {
        List<KeepRule> rules = Stream.<Optional<? extends KeepRule>>of(
                        options.parsed(
                                Flag.KEEP_WITHIN,
                                KeepRule.Within::parse,
                                "years, months, weeks, days and hours, such as 36h, 2w or 1y6m"),
                        calendar(options, Flag.KEEP_HOURLY, KeepRule.Cadence.HOURLY),
                        calendar(options, Flag.KEEP_DAILY, KeepRule.Cadence.DAILY),
                        calendar(options, Flag.KEEP_WEEKLY, KeepRule.Cadence.WEEKLY),
                        calendar(options, Flag.KEEP_MONTHLY, KeepRule.Cadence.MONTHLY))
                .<KeepRule>flatMap(Optional::stream)
                .toList();
        // `--keep-daily 0` alone must not fall back on the usual count, and remove what nobody asked it to.
        if (rules.isEmpty()
                && options.count(Flag.RETENTION).isEmpty()
                && KEEP.stream().anyMatch(flag -> options.setting(flag).isPresent())) {
            throw Failure.usage("every --keep rule is 0, which would keep nothing", "give a count of at least 1");
        }
        return new Policy(
                SnapshotNames.requireSeries(options.text(Flag.NAME), node.name()),
                options.count(Flag.RETENTION),
                options.count(Flag.S3_RETENTION),
                // A server that takes no snapshots of its own has a retention of 0, and prune inherits that.
                options.config().isOn("etcd-disable-snapshots") ? 0 : Policy.USUAL_COUNT,
                rules,
                options.choice(Flag.S3_RETENTION_SCOPE).equals(Optional.of("node")));
    }

    private static Optional<KeepRule> calendar(Options options, Flag flag, KeepRule.Cadence cadence) {
        return options.parsed(flag, RetentionOptions::periods, "a count, or unlimited")
                .filter(count -> count > 0)
                .map(count -> new KeepRule.Calendar(cadence, count));
    }

    private static Optional<Integer> periods(String text) {
        if (text.equals("unlimited") || text.equals("-1")) {
            return Optional.of(Integer.MAX_VALUE);
        }
        return Optional.of(text).filter(digits -> digits.matches("\\d{1,9}")).map(Integer::valueOf);
    }

    private RetentionOptions() {}
}
