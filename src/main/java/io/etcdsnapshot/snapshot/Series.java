package io.etcdsnapshot.snapshot;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The snapshots that share one {@code --name}. Dashes separate the parts of a file name and also occur inside them,
 * so {@code daily-eu-n1-…} may be {@code daily} on node {@code eu-n1}, or {@code daily-eu} on {@code n1}. If
 * {@code n1} is a node that we have heard of, it is taken for the second and left alone. A date behind the
 * name, as in {@code pre-upgrade-20261225-1200}, makes no series of its own.
 */
public record Series(String name, Set<String> knownNodes) {
    /** A smaller number behind the last dash is a date or a counter, not a time. */
    private static final Instant EARLIEST = Instant.ofEpochSecond(100_000_000);

    /** What scripts get from {@code date}: a day with or without a time of day, or Unix time. */
    private static final String DATE =
            "[-_.]?(20\\d\\d[-_.]?(0[1-9]|1[0-2])[-_.]?[0-3]\\d([-_.T]?[0-2]\\d([-_.:]?[0-5]\\d){0,2}Z?)?|[12]\\d{9})";

    private static final Pattern DATE_BEFORE_NODE = Pattern.compile("^" + DATE + "(?=-.)");
    private static final Pattern DATE_AT_END = Pattern.compile("(?<=[^-_.\\d])" + DATE + "$");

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
        String head = file.seriesAndNode();
        if (file.time().filter(EARLIEST::isBefore).isEmpty() || !head.startsWith(name)) {
            return Optional.empty();
        }
        String rest = head.substring(name.length());
        boolean knownNode = rest.startsWith("-") && knownNodes.contains(rest.substring(1));
        if (!knownNode) {
            rest = DATE_BEFORE_NODE.matcher(rest).replaceFirst("");
        }
        return rest.startsWith("-")
                ? Optional.of(rest.substring(1)).filter(SnapshotName::isNodeName)
                : Optional.empty();
    }

    /** The series that a {@code --name} belongs to, which is that name without any date at its end. */
    public static String undated(String name) {
        return DATE_AT_END.matcher(name).replaceFirst("");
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
