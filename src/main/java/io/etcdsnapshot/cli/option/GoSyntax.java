package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.support.Failure;
import io.etcdsnapshot.support.GoValues;
import io.etcdsnapshot.support.Text;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Rewrites a command line from Go's flag syntax to one plain form. In Go, one dash is as good as two, a switch takes
 * a value only after {@code =}, and any other flag takes the next word whatever it looks like.
 */
public final class GoSyntax {
    public record Given(Flag flag, String value) {
        /** The value may be a secret. */
        @Override
        public String toString() {
            return flag.spelling();
        }
    }

    /** The flags, wherever they stood, and the other words in their order. */
    public record Line(List<Given> flags, List<String> words) {
        public boolean has(Flag flag) {
            return flags.contains(new Given(flag, "true"));
        }
    }

    public static Line read(List<String> arguments) {
        var flags = new ArrayList<Given>();
        var words = new ArrayList<String>();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (word.equals("--")) {
                rest.forEachRemaining(words::add);
            } else if (word.length() > 1 && word.startsWith("-")) {
                flags.add(flag(word, rest));
            } else {
                words.add(word);
            }
        }
        return new Line(flags, words);
    }

    private static Given flag(String word, Iterator<String> rest) {
        String[] parts = word.substring(word.startsWith("--") ? 2 : 1).split("=", 2);
        Flag flag = Flag.named(parts[0]).orElseThrow(() -> unknown(parts[0]));
        if (flag.isSwitch()) {
            boolean on = parts.length == 1
                    || GoValues.bool(parts[1])
                            .orElseThrow(() ->
                                    Failure.usage(flag.spelling() + " takes true or false, not \"" + parts[1] + "\""));
            return new Given(flag, String.valueOf(on));
        } else if (parts.length == 1 && !rest.hasNext()) {
            throw Failure.usage("flag needs an argument: " + flag.spelling() + " " + flag.label());
        }
        return new Given(flag, parts.length == 2 ? parts[1] : rest.next());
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
