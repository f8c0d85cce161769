package io.etcdsnapshot.cli.option;

import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Failure;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that help, man pages and completions know of a command.
 *
 * @param names its name, then its aliases
 * @param operands how its arguments are shown, or empty
 * @param own the flags that not every command has
 */
public record Manual(
        List<String> names,
        String operands,
        String summary,
        String description,
        List<Flag> own,
        List<String> examples) {
    public String name() {
        return names.getFirst();
    }

    public String synopsis() {
        return ("etcd-snapshot " + name() + " [OPTIONS] " + operands).strip();
    }

    public List<Flag> flags() {
        return Stream.of(Flag.values())
                .filter(flag -> flag.group() != Flag.Group.COMMAND || own.contains(flag))
                .toList();
    }

    public void requireKnown(Set<Flag> given) {
        for (Flag flag : given) {
            if (flag.group() == Flag.Group.COMMAND && !own.contains(flag)) {
                throw Failure.usage(name() + " has no " + flag.spelling(), "see `etcd-snapshot " + name() + " --help`");
            }
        }
    }

    /** By group, in the order of the help. */
    public SortedMap<Flag.Group, List<Flag>> flagsByGroup() {
        return flags().stream().collect(groupingBy(Flag::group, TreeMap::new, Collectors.toList()));
    }
}
