package io.etcdsnapshot.retention;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.snapshot.Copy;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which snapshots stay. Without any rule, pruning is off and all of them do. */
public record Retention(List<KeepRule> rules) {
    public record Verdict(Copy snapshot, boolean keep, String reason) {}

    /** A count below 1 is no rule. */
    public static Retention of(int count, List<KeepRule> others) {
        Stream<KeepRule> byCount = count < 1 ? Stream.empty() : Stream.of(new KeepRule.Newest(count));
        return new Retention(Stream.concat(byCount, others.stream()).toList());
    }

    public boolean isOff() {
        return rules.isEmpty();
    }

    public String settings() {
        return rules.stream().map(KeepRule::setting).collect(joining(" "));
    }

    /**
     * Decides for each snapshot, oldest first. Every rule runs twice: over all snapshots, so that a file which is
     * still being written stays, and over those that look whole, so that damaged files never push out good ones.
     */
    public List<Verdict> decide(List<Copy> snapshots, Predicate<Copy> looksWhole, ZonedDateTime now) {
        List<Copy> oldestFirst = snapshots.stream().sorted(Copy.OLDEST_FIRST).toList();
        var reasons = new HashMap<Copy, List<String>>();
        BiConsumer<Copy, String> keep = (snapshot, why) ->
                reasons.computeIfAbsent(snapshot, _ -> new ArrayList<>()).add(why);

        var dated = new ArrayList<Copy>();
        for (Copy snapshot : oldestFirst.reversed()) {
            if (isOff()) {
                keep.accept(snapshot, "pruning is off");
            } else if (snapshot.isFromTheFuture(now.toInstant())) {
                keep.accept(snapshot, "dated in the future");
            } else {
                dated.add(snapshot);
            }
        }
        for (KeepRule rule : rules) {
            rule.choose(dated, _ -> true, now.getZone()).forEach(keep);
        }
        if (reasons.size() < oldestFirst.size()) {
            Set<Copy> keptAnyway = Set.copyOf(reasons.keySet());
            for (KeepRule rule : rules) {
                rule.choose(dated, looksWhole, now.getZone()).forEach((snapshot, why) -> {
                    if (!keptAnyway.contains(snapshot)) {
                        keep.accept(snapshot, why + " if damaged ones are not counted");
                    }
                });
            }
        }
        String surplus = "beyond " + settings();
        return oldestFirst.stream()
                .map(snapshot -> {
                    List<String> why = reasons.get(snapshot);
                    return why == null
                            ? new Verdict(snapshot, false, surplus)
                            : new Verdict(snapshot, true, String.join(", ", why));
                })
                .toList();
    }
}
