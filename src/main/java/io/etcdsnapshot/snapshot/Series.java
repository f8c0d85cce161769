package io.etcdsnapshot.snapshot;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The snapshots that share one {@code --name}. Dashes separate the parts of a file name and also occur inside them,
 * so {@code daily-eu-n1-…} may be {@code daily} on node {@code eu-n1}, or {@code daily-eu} on {@code n1}. If
 * {@code n1} is a node that we have heard of, it is taken for the second and left alone.
 */
public record Series(String name, Set<String> knownNodes) {
    /** A smaller number behind the last dash is a date or a counter, not a time. */
    private static final Instant EARLIEST = Instant.ofEpochSecond(100_000_000);

    /** The snapshots of this series, by the node that took them. */
    public SortedMap<String, List<Copy>> byNode(List<Copy> copies) {
        var byNode = new TreeMap<String, List<Copy>>();
        for (Copy copy : copies) {
            nodeIn(copy.name())
                    .ifPresent(node ->
                            byNode.computeIfAbsent(node, _ -> new ArrayList<>()).add(copy));
        }
        var heardOf = new HashSet<>(knownNodes);
        heardOf.addAll(byNode.keySet());
        byNode.keySet().removeIf(node -> !knownNodes.contains(node) && endsInOneOf(heardOf, node));
        return byNode;
    }

    public List<Copy> among(List<Copy> copies) {
        return byNode(copies).values().stream()
                .flatMap(List::stream)
                .sorted(Copy.OLDEST_FIRST)
                .toList();
    }

    private Optional<String> nodeIn(SnapshotName file) {
        return file.time().filter(EARLIEST::isBefore).isPresent() ? file.nodeIn(name) : Optional.empty();
    }

    private static boolean endsInOneOf(Set<String> nodes, String text) {
        for (int dash = text.indexOf('-'); dash >= 0; dash = text.indexOf('-', dash + 1)) {
            if (nodes.contains(text.substring(dash + 1))) {
                return true;
            }
        }
        return false;
    }
}
