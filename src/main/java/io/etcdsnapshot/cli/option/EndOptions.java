package io.etcdsnapshot.cli.option;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.recover.window.End;
import io.etcdsnapshot.text.Moments;
import java.time.Clock;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The two ends of what a revert takes back. */
public final class EndOptions {
    public record Ends(End from, End to) {}

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description =
                    "Where the window starts: a time such as 14:00, \"yesterday 14:00\" or 20m (ago), or a snapshot.")
    @Source(file = InFile.NEVER)
    private String from = "";

    @Option(
            names = "--to",
            paramLabel = "TIME",
            description = "Where it ends: a time or a snapshot. Without it, it ends now.")
    @Source(file = InFile.NEVER)
    private String to = "";

    @Option(
            names = "--from-revision",
            paramLabel = "N",
            converter = MomentOptions.Positive.class,
            description = "In place of --from: the last revision of etcd before the window.")
    @Source(file = InFile.NEVER)
    private Optional<Long> fromRevision = Optional.empty();

    @Option(
            names = "--to-revision",
            paramLabel = "N",
            converter = MomentOptions.Positive.class,
            description = "In place of --to: the last revision in the window.")
    @Source(file = InFile.NEVER)
    private Optional<Long> toRevision = Optional.empty();

    /** Either may be a snapshot's file. */
    public List<String> words() {
        return Stream.of(from, to).filter(not(String::isEmpty)).toList();
    }

    public Ends ends(Options options, Clock running) {
        Clock clock = Clock.fixed(running.instant(), running.getZone());
        End start = endOf("--from", from, fromRevision, options, clock)
                .orElseThrow(() -> Failure.usage(
                        "revert needs to know where the window starts", "give --from a time or a snapshot"));
        End end = endOf("--to", to, toRevision, options, clock).orElse(new End.Present());
        if (start.isNow()) {
            throw Failure.usage("a window that starts now holds nothing", "give --from a time or a snapshot");
        } else if (start instanceof End.At(Point.Time first) && end instanceof End.At(Point.Time last)) {
            WindowOptions.requireSome(first.time(), last.time());
        }
        return new Ends(start, end);
    }

    /** An empty value is refused: a script whose variable is unset must not get a wider window. */
    private static Optional<End> endOf(
            String flag, String text, Optional<Long> revision, Options options, Clock clock) {
        if (!options.isOnCommandLine(flag)) {
            return revision.map(number -> new End.At(new Point.Revision(number, Optional.empty())));
        } else if (revision.isPresent()) {
            throw Failure.usage(flag + " and " + flag + "-revision cannot be used together", "leave one of them out");
        }
        Optional<String> time =
                AtOption.timeIn(text).or(() -> Optional.of(text).filter(word -> isMeantAsATime(word, clock)));
        return Optional.of(time.map(word -> AtOption.timeOf(flag, word, clock))
                .<End>map(point -> point.isNow() ? new End.Present() : new End.At(point))
                .orElse(new End.Stored(text)));
    }

    private static boolean isMeantAsATime(String text, Clock clock) {
        return Moments.parse(text, ZonedDateTime.now(clock)).isPresent()
                || text.matches("(yesterday|today)?[\\d :TZ+-]*");
    }
}
