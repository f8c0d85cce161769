package io.etcdsnapshot.kube.object;

import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The order in which an API server prefers the versions of a group. */
public final class Versions {
    private static final Pattern USUAL = Pattern.compile("v(\\d{1,9})(?:(alpha|beta)(\\d{1,9}))?");

    private record Rank(int stability, int major, int minor) {}

    /** Stable before beta before alpha, and the higher number first. Any other name comes last. */
    public static final Comparator<String> PREFERRED_FIRST = Comparator.comparing(
                    Versions::rankOf,
                    Comparator.comparingInt(Rank::stability)
                            .thenComparingInt(Rank::major)
                            .thenComparingInt(Rank::minor)
                            .reversed())
            .thenComparing(Comparator.naturalOrder());

    private static Rank rankOf(String version) {
        Matcher parts = USUAL.matcher(version);
        if (!parts.matches()) {
            return new Rank(0, 0, 0);
        }
        int major = Integer.parseInt(parts.group(1));
        return parts.group(2) == null
                ? new Rank(3, major, 0)
                : new Rank(parts.group(2).equals("beta") ? 2 : 1, major, Integer.parseInt(parts.group(3)));
    }

    private Versions() {}
}
