package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.text.GoValues;
import java.time.Clock;
import java.util.Optional;
import picocli.CommandLine.Option;

/** For the commands that can build a moment from the journal. */
public final class MomentOptions extends AtOption {
    @Option(
            names = "--at-revision",
            paramLabel = "N",
            converter = Positive.class,
            description = "Make latest the state at this very revision of etcd.")
    @Source(file = InFile.NEVER)
    private Optional<Long> revision = Optional.empty();

    @Override
    public Optional<Point> point(Options options, Clock clock) {
        Optional<Point> time = super.point(options, clock);
        if (time.isPresent() && revision.isPresent()) {
            throw Failure.usage("--at and --at-revision cannot be used together", "leave one of them out");
        }
        return time.or(() -> revision.map(number -> new Point.Revision(number, Optional.empty())));
    }

    /** It is always decimal, as etcd prints it: a leading zero must not name another revision. */
    static final class Positive implements Conversions.Converter<Long> {
        @Override
        public Long convert(String text) {
            return Conversions.require(
                    GoValues.integer(text.replaceFirst("^0+", "")).filter(number -> number > 0 && text.matches("\\d+")),
                    "a whole number from 1 up");
        }
    }
}
