package io.etcdsnapshot.cli.command;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.WindowOptions;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.cli.output.TimelineReport;
import io.etcdsnapshot.cli.output.UnifiedDiff;
import io.etcdsnapshot.inspect.ChangeScope;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.JournalReader;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.inspect.Timeline;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The part of {@code history} that lists the changes in a window, and says how well each part of that is known. */
record WindowHistory(Invocation call, Snapshots snapshots, ChangeScope scope, WindowOptions.Window window) {
    Conclusion run(boolean showsLines, boolean showsSecrets) {
        var gaps = new Gaps();
        Timeline.Result result;
        List<Failure> failures;
        long count;
        boolean undated;
        try (JournalReader journal = call.wiring().journalReader(snapshots);
                Screen screen = call.screen()) {
            var report = new TimelineReport(
                    screen,
                    call.shared().format(),
                    showsLines
                            ? Optional.of(new UnifiedDiff(scope.comparison(), showsSecrets, gaps))
                            : Optional.empty());
            result = new Timeline(snapshots, journal, scope, gaps, report::add).run(window.from(), window.to());
            failures = ObjectCommand.failuresIn(gaps, troubleIn(result));
            report.end(window.from(), window.to(), result.parts(), failures);
            count = report.count();
            undated = report.hasUndatedChanges();
        }
        ObjectCommand.warnOfOmissions(gaps, call);
        warnOfCoarseParts(result.parts(), undated);
        List<Timeline.Part> known = knownParts(result);
        if (!result.matched() && failures.size() == 1 && failures.getFirst().kind() == Failure.Kind.USAGE) {
            return new Conclusion.Stopped(failures.getFirst());
        } else if (!known.isEmpty()) {
            if (!result.matched() && !scope.isByName()) {
                call.console()
                        .warn("There was nothing of what was asked for. Check the namespace, the kind or the prefix.");
            }
            lagIn(result)
                    .filter(lag -> !isBrief(lag))
                    .ifPresent(lag -> call.console()
                            .warn("The journal was last heard from at " + lag.from()
                                    + ". If it has stopped, later changes are missing."));
            call.console()
                    .info("From " + known.getFirst().from() + " to "
                            + known.getLast().to() + ": " + Text.count(count, "change")
                            + (failures.isEmpty() ? "." : " that can be seen."));
        }
        return Conclusion.of(failures, !known.isEmpty() && (result.matched() || !scope.isByName()));
    }

    /** A running journal is always a little behind. That is no fault, unless the very time that was asked for lies well beyond it. */
    private Optional<Timeline.Part> lagIn(Timeline.Result result) {
        Timeline.Part last = result.parts().getLast();
        boolean isLag = last.source() == Timeline.Source.NONE
                && result.lastHeard().equals(Optional.of(last.from()))
                && !knownParts(result).isEmpty()
                && (window.isOpen() || isBrief(last));
        return isLag ? Optional.of(last) : Optional.empty();
    }

    private static boolean isBrief(Timeline.Part part) {
        return part.from().plus(Period.EXACT_WITHIN).isAfter(part.to());
    }

    private static List<Timeline.Part> knownParts(Timeline.Result result) {
        return result.parts().stream()
                .filter(part -> part.source() != Timeline.Source.NONE)
                .toList();
    }

    private List<Failure> troubleIn(Timeline.Result result) {
        var trouble = new ArrayList<>(result.failures());
        result.parts().stream()
                .filter(part ->
                        part.source() == Timeline.Source.NONE && !lagIn(result).equals(Optional.of(part)))
                .map(part -> unknown(part, result.lastHeard()))
                .forEach(trouble::add);
        return trouble;
    }

    private Failure unknown(Timeline.Part part, Optional<Instant> lastHeard) {
        String advice = "`etcd-snapshot status` shows what the snapshots and the journal hold";
        if (lastHeard.filter(not(part.from()::isBefore)).isPresent()) {
            advice = "the journal was last heard from at " + lastHeard.get()
                    + ", and a store hears of a quiet cluster only every five minutes, so ask again later";
        } else if (part.to().equals(window.to())) {
            advice = (part.from().isAfter(window.from())
                            ? "`--to " + part.from() + "` ends the window before that, and "
                            : "")
                    + "`etcd-snapshot diff latest live` shows what has changed since the last snapshot";
        }
        return Failure.of("nothing tells what changed between " + part.from() + " and " + part.to(), advice);
    }

    private void warnOfCoarseParts(List<Timeline.Part> parts, boolean undated) {
        List<Timeline.Part> coarse = parts.stream()
                .filter(part -> part.source() == Timeline.Source.SNAPSHOTS)
                .toList();
        if (!coarse.isEmpty()) {
            Duration longest = Collections.max(coarse.stream()
                    .map(part -> Duration.between(part.from(), part.to()))
                    .toList());
            call.console()
                    .warn(
                            "Where no journal covers the time between "
                                    + coarse.getFirst().from() + " and "
                                    + coarse.getLast().to()
                                    + ", this compares states that are up to " + Text.duration(longest)
                                    + " apart. A time marked <= is that of the later state,"
                                    + " so the change may be that much older, even than the window. What came and went between two states is missed.");
        } else if (undated) {
            call.console()
                    .warn(
                            "A time marked <= is when a change reached the journal, which was late. It may have happened before the window, or after it.");
        }
    }
}
