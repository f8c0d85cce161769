package io.etcdsnapshot.generated;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Shell completions, from the table of flags. */
final class Completions {
    private static final String NOTICE = "# Made by scripts/generate. Do not edit.\n";
    private static final List<Flag> COMMON = Stream.of(Flag.values())
            .filter(flag -> flag.group() != Flag.Group.COMMAND)
            .toList();

    static String bash(List<Manual> commands) {
        List<Flag> valued =
                Stream.of(Flag.values()).filter(flag -> !flag.isSwitch()).toList();
        return NOTICE
                + """
                _etcd_snapshot() {
                  local current=${COMP_WORDS[COMP_CWORD]} command='' pending='' words word
                  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
                    if [[ -n $pending ]]; then
                      [[ $word == = ]] || pending=''
                      continue
                    fi
                    case $word in
                      %s) pending=$word ;;
                      -*) ;;
                      *) command=${command:-$word} ;;
                    esac
                  done
                  [[ $current != = ]] || current=''
                  case $pending in
                    '') words='%s' ;;
                %s    *) return ;;
                  esac
                  [[ -n $pending ]] || case $command in
                    '') [[ $current == -* ]] || words='%s' ;;
                %s  esac
                  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
                }
                complete -o default -F _etcd_snapshot etcd-snapshot
                """.formatted(
                        spellings(valued, " | "),
                        spellings(COMMON, " "),
                        lines(
                                valued.stream().filter(flag -> !flag.choices().isEmpty()),
                                flag -> "    " + spellings(List.of(flag), " | ") + ") words='"
                                        + String.join(" ", flag.choices()) + "' ;;"),
                        commands.stream().map(Manual::name).collect(joining(" ")),
                        lines(
                                commands.stream(),
                                command -> "    " + String.join(" | ", command.names()) + ") words+=' "
                                        + spellings(command.own(), " ") + "' ;;"));
    }

    static String zsh(List<Manual> commands) {
        return "#compdef etcd-snapshot\n" + NOTICE
                + """
                local context state state_descr line
                local -A opt_args
                local -a common commands
                common=(
                %s)
                commands=(
                %s)
                _arguments -C $common '1:command:{_describe command commands}' '*::argument:->argument'
                [[ $state == argument ]] || return
                case $words[1] in
                %sesac
                """.formatted(
                        lines(COMMON.stream().flatMap(Completions::zshSpecs), spec -> "  " + spec),
                        lines(
                                commands.stream(),
                                command -> "  " + Text.shellWord(command.name() + ":" + command.summary())),
                        lines(
                                commands.stream(),
                                command -> "  " + String.join("|", command.names()) + ") _arguments $common "
                                        + command.own().stream()
                                                .flatMap(Completions::zshSpecs)
                                                .collect(joining(" ")) + " '*:name: ' ;;"));
    }

    private static Stream<String> zshSpecs(Flag flag) {
        String action = !flag.choices().isEmpty()
                ? "(" + String.join(" ", flag.choices()).replace(":", "\\:") + ")"
                : takesPath(flag) ? "_files" : " ";
        String help = "[" + firstSentence(flag).replaceAll("[\\[\\]:]", "\\\\$0") + "]";
        return flag.spellings().stream()
                .map(spelling ->
                        Text.shellWord(flag.isSwitch() ? spelling + help : spelling + "=" + help + ":value:" + action));
    }

    static String fish(List<Manual> commands) {
        return NOTICE + "complete -c etcd-snapshot -f\n"
                + lines(
                        commands.stream(),
                        command -> "complete -c etcd-snapshot -n __fish_use_subcommand -a " + command.name() + " -d "
                                + Text.shellWord(command.summary()))
                + lines(COMMON.stream(), flag -> "complete -c etcd-snapshot" + fishSpec(flag))
                + commands.stream()
                        .map(command -> lines(
                                command.own().stream(),
                                flag -> "complete -c etcd-snapshot -n '__fish_seen_subcommand_from "
                                        + String.join(" ", command.names()) + "'" + fishSpec(flag)))
                        .collect(joining());
    }

    private static String fishSpec(Flag flag) {
        String value = flag.isSwitch()
                ? ""
                : !flag.choices().isEmpty()
                        ? " -x -a '" + String.join(" ", flag.choices()) + "'"
                        : takesPath(flag) ? " -r -F" : " -x";
        return flag.names().stream()
                        .map(name -> (name.length() == 1 ? " -s " : " -l ") + name)
                        .collect(joining()) + value + " -d " + Text.shellWord(firstSentence(flag));
    }

    private static boolean takesPath(Flag flag) {
        return Set.of("FILE", "DIR", "PATH").contains(flag.label());
    }

    private static String firstSentence(Flag flag) {
        return flag.description().replaceFirst("\\.( .*)?$", "");
    }

    private static String spellings(List<Flag> flags, String separator) {
        return flags.stream().flatMap(flag -> flag.spellings().stream()).collect(joining(separator));
    }

    private static <T> String lines(Stream<T> items, Function<T, String> line) {
        return items.map(item -> line.apply(item) + "\n").collect(joining());
    }

    private Completions() {}
}
