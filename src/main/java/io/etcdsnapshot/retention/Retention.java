package io.etcdsnapshot.retention;

import io.etcdsnapshot.snapshot.Copy;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which copies stay. Without any rule, pruning is off and all of them do. */
public record Retention(List<KeepRule> rules) {
    /** A count below 1 is no rule. */
    public static Retention of(int count, List<KeepRule> others) {
        Stream<KeepRule> byCount = count < 1 ? Stream.empty() : Stream.of(new KeepRule.Newest(count));
        return new Retention(Stream.concat(byCount, others.stream()).toList());
    }

    public boolean isOff() {
        return rules.isEmpty();
    }

    /**
     * Decides for each copy, oldest first. Every rule runs twice: over all copies, so that a file which is still being
     * written stays, and over the good ones, so that a damaged or suspect copy never pushes one of them out.
     */
    public List<Decision> decide(List<Copy> copies, Predicate<Copy> isGood, ZonedDateTime now) {
        List<Copy> oldestFirst = copies.stream().sorted(Copy.OLDEST_FIRST).toList();
        var reasons = new HashMap<Copy, List<Reason>>();
        BiConsumer<Copy, Reason> keep = (copy, why) ->
                reasons.computeIfAbsent(copy, _ -> new ArrayList<>()).add(why);

        var dated = new ArrayList<Copy>();
        for (Copy copy : oldestFirst.reversed()) {
            if (isOff()) {
                keep.accept(copy, Reason.Exempt.PRUNING_IS_OFF);
            } else if (copy.isFromTheFuture(now.toInstant())) {
                keep.accept(copy, Reason.Exempt.FROM_THE_FUTURE);
            } else {
                dated.add(copy);
            }
        }
        for (KeepRule rule : rules) {
            rule.choose(dated, _ -> true, now.getZone()).forEach(keep);
        }
        if (reasons.size() < oldestFirst.size()) {
            Set<Copy> keptAnyway = Set.copyOf(reasons.keySet());
            for (KeepRule rule : rules) {
                rule.choose(dated, isGood, now.getZone()).forEach((copy, why) -> {
                    if (!keptAnyway.contains(copy)) {
                        keep.accept(copy, new Reason.AmongGood(why));
                    }
                });
            }
        }
        List<Reason> surplus = List.of(new Reason.Beyond(this));
        return oldestFirst.stream()
                .map(copy -> new Decision(copy, reasons.getOrDefault(copy, surplus)))
                .toList();
    }
}
