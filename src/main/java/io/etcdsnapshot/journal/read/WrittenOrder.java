package io.etcdsnapshot.journal.read;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import io.etcdsnapshot.journal.format.Chain;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Puts the parts of several journals in the order of their times, but each journal's as it wrote them, whatever its clock has done. */
final class WrittenOrder {
    /** @param time the part's own, or that of an earlier part of its journal if that is later */
    record Dated<T>(T part, Instant time) {}

    /** Oldest first. The parts of one chain stay in the order in which they are given. */
    static <T> List<Dated<T>> of(List<T> parts, Function<T, Chain> chainOf, Function<T, Instant> timeOf) {
        var latest = new HashMap<String, Instant>();
        return parts.stream()
                .sorted(comparing(chainOf, Chain.OLDEST_FIRST))
                .map(part -> new Dated<>(
                        part,
                        latest.merge(
                                chainOf.apply(part).journal(),
                                timeOf.apply(part),
                                BinaryOperator.maxBy(naturalOrder()))))
                .sorted(comparing(Dated::time))
                .toList();
    }

    private WrittenOrder() {}
}
