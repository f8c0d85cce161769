package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.text.Moments;
import java.time.Clock;
import java.time.Instant;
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
                    "Make latest the state at this time, or the nearest before it: 2026-03-01T14:00:00Z, \"2026-03-01 14:00\", 14:00, \"yesterday 14:00\", 90m (ago) or now. latest@TIME says the same.")
    @Source(file = InFile.NEVER)
    private String text = "";

    /** An empty value is refused: a script whose variable is unset must not get the newest of all. */
    public Optional<Point> point(Options options, Clock clock) {
        return options.isOnCommandLine("--at") ? Optional.of(timeOf("--at", text, clock)) : Optional.empty();
    }

    /** The taker is what the text was given to. */
    public static Point.Time timeOf(String taker, String text, Clock clock) {
        Instant time = Moments.parse(text, ZonedDateTime.now(clock))
                .orElseThrow(() -> Failure.usage(
                        taker + " takes a time, and \"" + text + "\" is none",
                        "write it as 2026-03-01T14:00:00Z, \"2026-03-01 14:00\", 14:00, \"yesterday 14:00\" or 90m"));
        return new Point.Time(time.truncatedTo(ChronoUnit.MILLIS), text.equals("now"));
    }

    /** The TIME of {@code latest@TIME}. A snapshot's name may start so too, but has the seconds of its date behind a dash. */
    public static Optional<String> timeIn(String operand) {
        return operand.matches("(?s)latest@(?!.*-\\d{10}).*")
                ? Optional.of(operand.substring("latest@".length()))
                : Optional.empty();
    }
}
