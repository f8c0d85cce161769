package io.etcdsnapshot.catalog;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One snapshot's copies, in whatever stores and formats. The best comes first: the local one, and the encrypted ones last. */
public record Snapshot(String name, List<StoredCopy> copies) {
    public static final Comparator<StoredCopy> BEST_FIRST = comparing(
                    (StoredCopy copy) -> copy.name().isEncrypted())
            .thenComparing(copy -> copy.copy().store())
            .thenComparing(StoredCopy::name);

    /** In the order in which each first appears. */
    public static List<Snapshot> of(List<StoredCopy> copies) {
        return copies.stream()
                .collect(groupingBy(copy -> copy.name().stem(), LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(twins -> new Snapshot(
                        twins.getKey(),
                        twins.getValue().stream().sorted(BEST_FIRST).toList()))
                .toList();
    }

    public StoredCopy best() {
        return copies.getFirst();
    }

    /** Tries the copies in turn, and fails as the first did if none will do. */
    public <T> T fromAny(Function<StoredCopy, T> use, Reporter reporter) {
        var failures = new ArrayList<Failure>();
        for (StoredCopy copy : copies) {
            if (!failures.isEmpty()) {
                reporter.warn("Trying " + copy + ": " + failures.getLast().sentence());
            }
            try {
                return use.apply(copy);
            } catch (Failure e) {
                failures.add(e);
            }
        }
        throw failures.getFirst();
    }
}
