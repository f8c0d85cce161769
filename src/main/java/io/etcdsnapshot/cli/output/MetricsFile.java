package io.etcdsnapshot.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.os.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/** Where one run leaves its result, if anywhere, in the text format of node_exporter's textfile collector. */
public final class MetricsFile {
    private final Optional<Path> file;
    private final Optional<String> series;
    private final Clock clock;
    private final Console console;
    private final Instant start;

    /** @param series the {@code --name} that was asked for */
    public MetricsFile(Optional<Path> file, Optional<String> series, Clock clock, Console console) {
        this.file = file;
        this.series = series;
        this.clock = clock;
        this.console = console;
        this.start = clock.instant();
    }

    public boolean isWanted() {
        return file.isPresent();
    }

    /** Does the work. If that is cut short, the file says so, and does not go on telling of an earlier success. */
    public <T> T around(Supplier<T> work, Supplier<Metrics<?>> ofNoResult) {
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            Interrupted.despite(() -> write(ofNoResult.get()).ifPresent(console::error));
            throw e;
        }
    }

    /** Replaces the file, so that a scrape sees the old samples or the new. */
    public Optional<Failure> write(Metrics<?> metrics) {
        if (file.isEmpty()) {
            return Optional.empty();
        }
        String text = metrics.text(series, new Metrics.Run(start, Duration.between(start, clock.instant())));
        try {
            PrivateFiles.replace(file.get(), text.getBytes(UTF_8), "rw-r--r--"); // node_exporter is not root.
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(Failure.cannot("write", file.get(), e));
        }
    }
}
