package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import picocli.CommandLine.Option;

/** For the commands that work on the changes between two times. */
public final class WindowOptions {
    private static final Duration USUAL_LENGTH = Duration.ofHours(1);

    /** Both ends are part of it. It is open if it ends now. */
    public record Window(Instant from, Instant to, boolean isOpen) {}

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description = "The window's start, written as for --at. It is an hour before its end unless this is given.")
    @Source(file = InFile.NEVER)
    private String from = "";

    @Option(names = "--to", paramLabel = "TIME", description = "The window's end. It is now unless this is given.")
    @Source(file = InFile.NEVER)
    private String to = "";

    public boolean isGiven(Options options) {
        return options.isOnCommandLine("--from") || options.isOnCommandLine("--to");
    }

    /** It ends now at the latest. */
    public Window window(Options options, Clock running) {
        Clock clock = Clock.fixed(running.instant(), running.getZone());
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Instant end = options.isOnCommandLine("--to")
                ? Collections.min(
                        List.of(now, AtOption.timeOf("--to", to, clock).time()))
                : now;
        Instant start = options.isOnCommandLine("--from")
                ? AtOption.timeOf("--from", from, clock).time()
                : end.minus(USUAL_LENGTH);
        requireSome(start, end);
        return new Window(start, end, end.equals(now));
    }

    static void requireSome(Instant start, Instant end) {
        if (!start.isBefore(end)) {
            throw Failure.usage(
                    "the window from " + start + " to " + end + " is empty",
                    "check --from and --to; a time of day that is still to come today means yesterday");
        }
    }
}
