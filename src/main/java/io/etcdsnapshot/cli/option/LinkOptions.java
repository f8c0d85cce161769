package io.etcdsnapshot.cli.option;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.cli.flag.Affects;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.store.blob.LinkLimits;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Quantity;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine.Option;

/** What the link to one store is allowed. As flags, they are those of the {@code s3} store. */
public final class LinkOptions {
    @Option(
            names = {"--s3-timeout", "--etcd-s3-timeout"},
            paramLabel = "DURATION",
            defaultValue = "0s",
            description = "A limit on each upload and each request, even while it moves. 0 is none.")
    private Optional<Duration> total = Optional.empty();

    @Option(
            names = "--link-timeout",
            paramLabel = "DURATION",
            defaultValue = "30s",
            converter = Idle.class,
            description =
                    "How long the store may be silent. An upload waits 20 times as long for a link that has dropped.")
    private Duration idle = Duration.ZERO;

    @Option(
            names = "--limit-upload",
            paramLabel = "SIZE",
            converter = Rate.class,
            description = "Send the s3 store at most so many bytes a second, such as 256Ki.")
    @Affects(Concern.NEW_OBJECTS)
    private Optional<Long> bytesPerSecond = Optional.empty();

    LinkLimits limits() {
        return new LinkLimits(idle, total.orElse(Duration.ZERO), bytesPerSecond.orElse(0L));
    }

    /** A server's own default is 5m. */
    boolean hasOtherTotalThanAServer() {
        return total.filter(not(Duration.ofMinutes(5)::equals)).isPresent();
    }

    static final class Idle implements Conversions.Converter<Duration> {
        @Override
        public Duration convert(String text) {
            return Conversions.require(
                    GoValues.duration(text).filter(time -> time.toSeconds() >= 1 && time.toDays() < 1),
                    "a duration of at least 1s and under a day, such as 2m");
        }
    }

    /** A bare number that is meant as KiB, as for other tools, would never let a copy arrive. */
    static final class Rate implements Conversions.Converter<Long> {
        @Override
        public Long convert(String text) {
            return Conversions.require(
                    Quantity.parse(text).filter(rate -> rate == 0 || rate >= 8 << 10),
                    "bytes a second, such as 256Ki or 2Mi, and at least 8Ki; 0 is no limit");
        }
    }
}
