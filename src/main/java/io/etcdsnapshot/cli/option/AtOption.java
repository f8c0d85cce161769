package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.text.Moments;
import java.time.Clock;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import picocli.CommandLine.Option;

/** For the commands that take {@code latest}. */
public sealed class AtOption permits MomentOptions {
    @Option(
            names = "--at",
            paramLabel = "TIME",
            description =
                    "Make latest the state at this time, or the nearest before it: 2026-03-01T14:00:00Z, \"2026-03-01 14:00\", 14:00, 90m (ago) or now.")
    @Source(file = InFile.NEVER)
    private String text = "";

    /** An empty value is refused: a script whose variable is unset must not get the newest of all. */
    public Optional<Point> point(Options options, Clock clock) {
        return Optional.of(text)
                .filter(_ -> options.isOnCommandLine("--at"))
                .map(given -> Moments.parse(given, ZonedDateTime.now(clock))
                        .orElseThrow(() -> Failure.usage(
                                "--at takes a time, and \"" + given + "\" is none",
                                "write it as 2026-03-01T14:00:00Z, \"2026-03-01 14:00\", 14:00 or 90m")))
                .map(time -> new Point.Time(time.truncatedTo(ChronoUnit.MILLIS), text.equals("now")));
    }
}
