package io.etcdsnapshot.journal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.ClockStep;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The node's clock, as the journal reads it. Each reading is held against the time since the node started, which nobody can set, so
 * a step is noticed before any change is dated by it. The file {@value #FILE} carries that across restarts of the journal.
 */
public final class ClockWatch implements InstantSource {
    private static final String FILE = "clock";

    /** A thread that is held up between two clocks would see a step. */
    private static final long LONGEST_READING = Duration.ofMillis(10).toNanos();

    /** @param start when the node started, by this reading */
    private record Reading(Instant time, Instant start) {}

    private record Jump(Instant before, Instant after) {}

    private final JournalDirectory folder;
    private final InstantSource clock;
    private final LongSupplier uptime;
    private final String boot;
    private final Queue<Jump> unnoted = new ArrayDeque<>();
    private Instant since;
    private Instant start;
    private long noted;
    private boolean isSaved;

    /**
     * @param uptime in nanoseconds
     * @param boot tells this start of the node from all others. It is empty if it is unknown.
     */
    public ClockWatch(JournalDirectory folder, InstantSource clock, LongSupplier uptime, String boot) {
        this.folder = folder;
        this.clock = clock;
        this.uptime = uptime;
        this.boot = boot;
        Reading first = read();
        this.since = first.time();
        this.start = first.start();
    }

    /** Takes over from the journal's last run, unless the node has started since. */
    synchronized void resume() {
        JsonNode saved = Json.parse(folder.read(FILE, ChainNote.LARGEST).orElse(new byte[0]));
        if (!boot.isEmpty()
                && saved.path("boot").asText().equals(boot)
                && saved.path("start").isNumber()) {
            since = Instant.ofEpochMilli(saved.path("since").asLong());
            start = Instant.ofEpochMilli(saved.path("start").asLong());
            noted = saved.path("steps").asLong();
        }
        isSaved = false;
    }

    @Override
    public synchronized Instant instant() {
        Reading now = read();
        Duration step = Duration.between(start, now.start());
        if (step.abs().compareTo(ClockStep.SMALLEST) > 0) {
            unnoted.add(new Jump(now.time().minus(step), now.time()));
            start = now.start();
        }
        return now.time();
    }

    private Reading read() {
        while (true) {
            long before = uptime.getAsLong();
            Instant time = clock.instant();
            if (uptime.getAsLong() - before <= LONGEST_READING) {
                return new Reading(time, time.minusNanos(before));
            }
        }
    }

    /** Whether there is a step that {@link #note} has yet to write down. */
    synchronized boolean hasStepped() {
        var _ = instant();
        return !unnoted.isEmpty();
    }

    /** Writes down the steps that have been seen, beside the chain that was being written. */
    synchronized void note(ChainId chain, long revision, Consumer<ClockStep> onNoted) {
        for (; !unnoted.isEmpty(); unnoted.remove()) {
            var step = new ClockStep(
                    chain,
                    since,
                    noted + 1,
                    revision,
                    unnoted.element().before(),
                    unnoted.element().after());
            step.writeTo(folder);
            noted++;
            isSaved = false;
            onNoted.accept(step);
        }
        if (!isSaved) {
            JsonNode json = Json.object()
                    .put("version", ChainNote.VERSION)
                    .put("boot", boot)
                    .put("since", since.toEpochMilli())
                    .put("start", start.toEpochMilli())
                    .put("steps", noted);
            folder.put(FILE, (Json.compact(json) + "\n").getBytes(UTF_8));
            isSaved = true;
        }
    }

    /** For a journal that has dated nothing yet. */
    synchronized void forget() {
        since = instant();
        unnoted.clear();
        isSaved = false;
    }
}
