package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Reads a command line as a Go program does: one dash is as good as two, a switch takes a value only after {@code =},
 * and any other flag takes the next word whatever it looks like. picocli's parser differs on all three.
 */
public final class GoSyntax {
    /** The flags, wherever they stood, with the last value of each, and the other words in their order. */
    public record Line(Map<Flag, String> flags, List<String> words) {
        public boolean has(Flag flag) {
            return "true".equals(flags.get(flag));
        }

        @Override
        public String toString() {
            return flags.keySet().toString(); // A value may be a secret.
        }
    }

    public static Line read(List<String> arguments) {
        var flags = new EnumMap<Flag, String>(Flag.class);
        var words = new ArrayList<String>();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (word.equals("--")) {
                rest.forEachRemaining(words::add);
            } else if (word.length() > 1 && word.startsWith("-")) {
                readFlag(word, rest, flags);
            } else {
                words.add(word);
            }
        }
        return new Line(flags, words);
    }

    private static void readFlag(String word, Iterator<String> rest, Map<Flag, String> flags) {
        String[] parts = word.substring(word.startsWith("--") ? 2 : 1).split("=", 2);
        Flag flag = Flag.named(parts[0]).orElseThrow(() -> unknown(parts[0]));
        if (flag.isSwitch()) {
            boolean on = parts.length == 1
                    || GoValues.bool(parts[1])
                            .orElseThrow(() ->
                                    Failure.usage(flag.spelling() + " takes true or false, not \"" + parts[1] + "\""));
            flags.put(flag, String.valueOf(on));
        } else if (parts.length == 1 && !rest.hasNext()) {
            throw Failure.usage("flag needs an argument: " + flag.spelling() + " " + flag.label());
        } else {
            flags.put(flag, parts.length == 2 ? parts[1] : rest.next());
        }
    }

    /** Only the name is repeated, since a mistyped flag may carry a secret. */
    private static Failure unknown(String text) {
        String name = text.replaceFirst("(?s)[^-\\w].*", "");
        List<String> similar = Stream.of(Flag.values())
                .map(Flag::spelling)
                .filter(spelling -> name.length() > 2 && spelling.contains(name))
                .toList();
        return Failure.usage("flag provided but not defined: --" + name
                + (similar.isEmpty() ? "; see --help" : "; did you mean " + Text.some(similar) + "?"));
    }

    private GoSyntax() {}
}
