package io.etcdsnapshot.text;

import static java.util.stream.Collectors.toSet;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds what a mistyped word may have meant. */
public final class Spelling {
    /** The known words that are a slip of the finger away, or else those that hold the word. */
    public static List<String> similar(String word, List<String> known) {
        List<String> near = near(word, known);
        String typed = word.toLowerCase(Locale.ROOT);
        return near.isEmpty() && tolerance(typed) > 0
                ? known.stream().filter(candidate -> candidate.contains(typed)).toList()
                : near;
    }

    /** The known words that are the fewest slips away, if those are few for a word of this length. */
    public static List<String> near(String word, List<String> known) {
        String typed = word.toLowerCase(Locale.ROOT);
        for (int slips = 0; slips <= tolerance(typed); slips++) {
            int allowed = slips;
            List<String> near = known.stream()
                    .filter(candidate -> isWithin(allowed, typed, candidate))
                    .toList();
            if (!near.isEmpty()) {
                return near;
            }
        }
        return List.of();
    }

    /** The known word that is most like this one, if it is like it at all. */
    public static Optional<String> nearest(String word, List<String> known) {
        String typed = word.replaceAll("(?<=[a-z\\d])(?=[A-Z])|_", "-").toLowerCase(Locale.ROOT);
        return similar(typed, known).stream()
                .min(Comparator.comparingInt(String::length))
                .or(() -> known.stream()
                        .filter(other -> likeness(typed, other) >= 0.6)
                        .max(Comparator.comparingDouble(other -> likeness(typed, other))));
    }

    /** The share of their pairs of letters that two words have in common. */
    private static double likeness(String one, String other) {
        Set<String> ours = pairsIn(one);
        Set<String> theirs = pairsIn(other);
        return 2.0 * ours.stream().filter(theirs::contains).count() / (ours.size() + theirs.size());
    }

    private static Set<String> pairsIn(String word) {
        return IntStream.range(1, word.length())
                .mapToObj(i -> word.substring(i - 1, i + 1))
                .collect(toSet());
    }

    private static int tolerance(String typed) {
        return typed.length() < 3 ? 0 : typed.length() < 6 ? 1 : 2;
    }

    /** A slip is a letter that is added, missing or wrong, or two that are swapped. */
    private static boolean isWithin(int slips, String typed, String known) {
        if (slips < 0 || Math.abs(typed.length() - known.length()) > slips) {
            return false;
        }
        int same = Arrays.mismatch(typed.toCharArray(), known.toCharArray());
        if (same < 0 || same == typed.length() || same == known.length()) {
            return true;
        }
        String a = typed.substring(same);
        String b = known.substring(same);
        boolean swapped = a.length() > 1 && b.length() > 1 && a.charAt(0) == b.charAt(1) && a.charAt(1) == b.charAt(0);
        return isWithin(slips - 1, a.substring(1), b)
                || isWithin(slips - 1, a, b.substring(1))
                || isWithin(slips - 1, a.substring(1), b.substring(1))
                || (swapped && isWithin(slips - 1, a.substring(2), b.substring(2)));
    }

    private Spelling() {}
}
