package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.config.RetentionSettings;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.retention.KeepRule;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.text.Text;
import java.time.Period;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** restic's rules for keeping snapshots. */
public final class KeepOptions {
    @Option(
            names = "--keep-last",
            paramLabel = "N",
            converter = Periods.class,
            description = "Keep the last N snapshots.")
    private Optional<Integer> last = Optional.empty();

    @Option(
            names = "--keep-within",
            paramLabel = "SPAN",
            converter = Span.class,
            description = "Keep all that are within SPAN of the newest, such as 36h, 2w or 1y6m (m is months).")
    private Optional<KeepRule.Within> within = Optional.empty();

    @Option(
            names = "--keep-hourly",
            paramLabel = "N",
            converter = Periods.class,
            description = "Keep the last snapshot of each of the last N hours that have one.")
    private Optional<Integer> hourly = Optional.empty();

    @Option(
            names = "--keep-daily",
            paramLabel = "N",
            converter = Periods.class,
            description = "Keep the last snapshot of each of the last N days that have one.")
    private Optional<Integer> daily = Optional.empty();

    @Option(
            names = "--keep-weekly",
            paramLabel = "N",
            converter = Periods.class,
            description = "Keep the last snapshot of each of the last N weeks that have one. A week starts on Monday.")
    private Optional<Integer> weekly = Optional.empty();

    @Option(
            names = "--keep-monthly",
            paramLabel = "N",
            converter = Periods.class,
            description = "Keep the last snapshot of each of the last N months that have one.")
    private Optional<Integer> monthly = Optional.empty();

    @Option(
            names = "--keep-yearly",
            paramLabel = "N",
            converter = Periods.class,
            description = "Keep the last snapshot of each of the last N years that have one. Each N may be unlimited.")
    private Optional<Integer> yearly = Optional.empty();

    /** The timer's two rules, each of which gives way to the same rule in the config. */
    public void fillAsScheduled() {
        within = within.or(() -> KeepRule.Within.parse("1d"));
        daily = daily.or(() -> Optional.of(7));
    }

    /** These rules, with the counts among the shared options. */
    public RetentionSettings retention(SharedOptions shared, Settings settings, Reporter reporter) {
        Optional<Integer> count = shared.snapshot.retention;
        List<KeepRule> rules = rules(count, reporter);
        // A config file that is missing may have asked to keep more than any default does.
        if (rules.isEmpty() && count.isEmpty() && !settings.config().missing().isEmpty()) {
            count = Optional.of(0);
        }
        return new RetentionSettings(
                SnapshotName.requireSeries(
                        shared.snapshot.series, settings.node().name()),
                count,
                shared.s3.retention,
                // A server that takes no snapshots of its own has a retention of 0, and prune inherits that.
                settings.config().isOn("etcd-disable-snapshots") ? 0 : RetentionSettings.USUAL_COUNT,
                rules,
                shared.s3.retentionScope.orElse(Policy.Scope.CLUSTER));
    }

    /** @param count the one that is set beside them */
    List<KeepRule> rules(Optional<Integer> count, Reporter reporter) {
        var rules = new ArrayList<KeepRule>();
        last.filter(n -> n > 0).map(KeepRule.Last::new).ifPresent(rules::add);
        within.ifPresent(rules::add);
        within.filter(KeepOptions::looksLikeMinutes)
                .ifPresent(span -> reporter.warn("In --keep-within " + span.text() + ", m means "
                        + Text.count(span.days().getMonths(), "month") + ", not minutes. Give whole hours, or write "
                        + largestFirst(span) + " if you mean months."));
        calendar(KeepRule.Cadence.HOURLY, hourly).ifPresent(rules::add);
        calendar(KeepRule.Cadence.DAILY, daily).ifPresent(rules::add);
        calendar(KeepRule.Cadence.WEEKLY, weekly).ifPresent(rules::add);
        calendar(KeepRule.Cadence.MONTHLY, monthly).ifPresent(rules::add);
        calendar(KeepRule.Cadence.YEARLY, yearly).ifPresent(rules::add);

        // `--keep-daily 0` alone must not fall back on the usual count, and remove what nobody asked it to.
        if (rules.isEmpty()
                && count.isEmpty()
                && Stream.of(last, hourly, daily, weekly, monthly, yearly).anyMatch(Optional::isPresent)) {
            throw Failure.usage("every --keep rule is 0, which would keep nothing", "give a count of at least 1");
        }
        return List.copyOf(rules);
    }

    /** In every other flag, m is minutes. Months would stand before the smaller units, and seldom be more than 12. */
    private static boolean looksLikeMinutes(KeepRule.Within span) {
        return span.text().matches(".*[wdh]\\d+m.*")
                || (span.text().matches("\\d+m") && span.days().getMonths() > 12);
    }

    private static Optional<KeepRule> calendar(KeepRule.Cadence cadence, Optional<Integer> periods) {
        return periods.filter(count -> count > 0).map(count -> new KeepRule.Calendar(cadence, count));
    }

    static final class Span implements Conversions.Converter<KeepRule.Within> {
        @Override
        public KeepRule.Within convert(String text) {
            return Conversions.require(
                    KeepRule.Within.parse(text), "years, months, weeks, days and hours, such as 36h, 2w or 1y6m");
        }
    }

    static final class Periods implements Conversions.Converter<Integer> {
        @Override
        public Integer convert(String text) {
            if (text.equals("unlimited") || text.equals("-1")) {
                return KeepRule.UNLIMITED;
            } else if (!text.matches("\\d{1,9}")) {
                throw new TypeConversionException("a count, or unlimited");
            }
            return Integer.valueOf(text);
        }
    }

    private static String largestFirst(KeepRule.Within span) {
        Period days = span.days().normalized();
        return (days.getYears() + "y" + days.getMonths() + "m" + days.getDays() + "d"
                        + span.hours().toHours() + "h")
                .replaceAll("(?<!\\d)0[ymdh]", "");
    }
}
