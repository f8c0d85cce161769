package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.text.Moments;
import java.time.Clock;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Optional;
import picocli.CommandLine.Option;

/** For the commands that take {@code latest}. */
public final class AtOption {
    @Option(
            names = "--at",
            paramLabel = "TIME",
            description =
                    "Make latest the newest at this time, such as 2026-03-01T14:00:00Z, \"2026-03-01 14:00\", 14:00 or 90m (ago).")
    @Source(file = InFile.NEVER)
    private String text = "";

    /** An empty value is refused: a script whose variable is unset must not get the newest of all. */
    public Optional<Instant> time(Options options, Clock clock) {
        return Optional.of(text)
                .filter(_ -> !options.onCommandLine(this).isEmpty())
                .map(given -> Moments.parse(given, ZonedDateTime.now(clock))
                        .orElseThrow(() -> Failure.usage(
                                "--at takes a time, and \"" + given + "\" is none",
                                "write it as 2026-03-01T14:00:00Z, \"2026-03-01 14:00\", 14:00 or 90m")));
    }
}
