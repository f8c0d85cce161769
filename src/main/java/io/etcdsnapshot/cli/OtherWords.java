package io.etcdsnapshot.cli;

import io.etcdsnapshot.cli.flag.GoRules;
import io.etcdsnapshot.cli.flag.OptionInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Takes from picocli each argument that is no option of the command at hand. Left to itself, picocli would take an
 * unknown flag such as {@code -5} for an operand, and would repeat the value of any other, which may be a secret.
 */
@SuppressWarnings("JdkObsolete") // The stack is picocli's.
final class OtherWords implements IParameterPreprocessor {
    /** A flag that some command has, with its value. */
    record Flag(String spelling, List<String> arguments) {}

    private final List<String> words = new ArrayList<>();
    private final List<Flag> flags = new ArrayList<>();
    private final List<String> unread = new ArrayList<>();
    private List<OptionInfo> everyOption = List.of();
    private boolean stopping;
    private boolean keepingDashes;

    /** Ends the coming parse at its first word, and leaves what follows unread. */
    void stopAtNextWord() {
        stopping = true;
    }

    /** Whether a {@code --} in the coming parse is one of the words. */
    void keepDashes(boolean kept) {
        keepingDashes = kept;
    }

    List<String> takeUnread() {
        stopping = false;
        return take(unread);
    }

    List<String> takeWords() {
        return take(words);
    }

    List<Flag> takeFlags() {
        return take(flags);
    }

    private static <T> List<T> take(List<T> items) {
        List<T> taken = List.copyOf(items);
        items.clear();
        return taken;
    }

    @Override
    public boolean preprocess(Stack<String> rest, CommandSpec command, ArgSpec spec, Map<String, Object> info) {
        boolean flagsEnd = rest.peek().equals("--");
        if (flagsEnd && !keepingDashes) {
            rest.pop();
        } else if (!flagsEnd && isFlag(rest.peek())) {
            flags.add(flag(rest));
            return true;
        }
        // All in a row at once, because picocli copies the rest of the line for each call.
        while (!rest.isEmpty() && (flagsEnd || !isFlag(rest.peek()))) {
            words.add(rest.pop());
            if (stopping) {
                unread.addAll(flagsEnd ? List.of("--") : List.of());
                unread.addAll(rest.reversed());
                rest.clear();
            }
        }
        return true;
    }

    private static boolean isFlag(String word) {
        return word.length() > 1 && word.startsWith("-");
    }

    private Flag flag(Stack<String> rest) {
        String flag = rest.pop();
        String[] parts = flag.split("=", 2);
        OptionInfo option = everyOption().stream()
                .filter(known -> known.isSpelled(parts[0]))
                .findFirst()
                .orElseThrow(() -> Mistakes.unknownFlag(flag, everyOption()));
        return new Flag(
                option.spelling(),
                option.isSwitch() || parts.length == 2
                        ? List.of(flag)
                        : List.of(flag, GoRules.valueOf(option, rest, this::everyOption)));
    }

    /** The whole tree is slow to build, and most lines never need it. */
    List<OptionInfo> everyOption() {
        if (everyOption.isEmpty()) {
            everyOption = CommandTree.whole().options();
        }
        return everyOption;
    }
}
