package io.etcdsnapshot.journal.format;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.store.JournalFolder;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A jump of the clock of a journal's node. Its file lies beside the note of the chain that was being written, and its name tells all.
 *
 * @param since when the journal first read that clock after the node had started, which is the same for all steps until the next start
 * @param number counts those steps
 * @param revision the journal's last before it, or 0 if its chain had been dropped
 * @param before what the clock would have shown without it
 * @param after what it showed
 */
public record ClockStep(ChainId chain, Instant since, long number, long revision, Instant before, Instant after) {
    /** Marks never go back, so after a larger step they would stand still for too long. */
    public static final Duration LARGEST_BACK_IN_A_CHAIN = Duration.ofSeconds(5);

    /** Less is not told from the time that it takes to read two clocks. */
    public static final Duration SMALLEST = Duration.ofMillis(100);

    private static final Pattern ENDING =
            Pattern.compile("(\\d{1,18})-(\\d{1,18})-(\\d{1,19})-(\\d{1,18})-(\\d{1,18})\\.step");

    static Stream<ClockStep> among(ChainId chain, Set<String> sidecars) {
        return chain.endingsOf(sidecars, ENDING)
                .map(parts -> new ClockStep(
                        chain,
                        time(parts.group(1)),
                        Long.parseLong(parts.group(2)),
                        Long.parseUnsignedLong(parts.group(3)),
                        time(parts.group(4)),
                        time(parts.group(5))));
    }

    private static Instant time(String millis) {
        return Instant.ofEpochMilli(Long.parseLong(millis));
    }

    /** Below zero if it went back. */
    Duration size() {
        return Duration.between(before, after);
    }

    public boolean endsItsChain() {
        return size().plus(LARGEST_BACK_IN_A_CHAIN).isNegative();
    }

    public void writeTo(JournalFolder folder) {
        String name = LongStream.of(since.toEpochMilli(), number, revision, before.toEpochMilli(), after.toEpochMilli())
                .mapToObj(part -> Long.toString(Math.max(0, part)))
                .collect(joining("-"));
        Chain.mark(folder, chain.sidecar(name + ".step"));
    }
}
