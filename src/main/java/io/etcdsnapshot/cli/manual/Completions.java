package io.etcdsnapshot.cli.manual;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Shell completions. picocli's generator writes only bash's, with no descriptions for zsh and nothing for fish. */
public final class Completions {
    private static final String NOTICE = "# Made by scripts/generate. Do not edit.\n";

    public static String bash(Manual manual) {
        List<Manual.Page> commands = manual.commands();
        List<OptionInfo> valued = List.copyOf(commands.stream()
                .flatMap(command -> command.options().stream())
                .filter(not(OptionInfo::isSwitch))
                .collect(toMap(OptionInfo::name, option -> option, (first, _) -> first, TreeMap::new))
                .values());
        return NOTICE
                + """
                # Adds the stores or the operands that the program suggests. bash splits COMP_WORDS at each = and :
                # shellcheck disable=SC2162
                _etcd_snapshot_suggest() {
                  local line=${COMP_LINE:0:COMP_POINT} typed word
                  read -a typed <<<"${line%% *}"
                  while read -r word; do
                    [[ $word != "$2"* ]] || COMPREPLY+=("$word")
                  done < <("${typed[0]}" __complete "$1" "${typed[@]:1}" 2>/dev/null)
                }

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
                  COMPREPLY=()
                  if [[ $pending == --store ]]; then
                    _etcd_snapshot_suggest store "$current"
                    return
                  elif [[ -z $pending && $current != -* && $command == @(%s) ]]; then
                    _etcd_snapshot_suggest operand "$current"
                    return
                  fi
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
                        String.join("|", takingOperands(manual)),
                        spellings(manual.program().options(), " "),
                        lines(
                                valued.stream()
                                        .filter(option -> !option.choices().isEmpty() && !isStore(option)),
                                option -> "    " + spellings(List.of(option), " | ") + ") words='"
                                        + String.join(" ", option.choices()) + "' ;;"),
                        commands.stream().map(Manual.Page::name).collect(joining(" ")),
                        lines(
                                commands.stream(),
                                command -> "    " + String.join(" | ", command.names()) + ") words+=' "
                                        + spellings(own(manual, command), " ") + "' ;;"));
    }

    public static String zsh(Manual manual) {
        List<Manual.Page> commands = manual.commands();
        return "#compdef etcd-snapshot\n" + NOTICE
                + """
                local context state state_descr line
                local -A opt_args
                local -a common commands typed=("${(@Q)words[1,CURRENT-1]}")
                _etcd_snapshot_suggest() {
                  local -a found=(${(f)"$("$typed[1]" __complete $1 "${(@)typed[2,-1]}" 2>/dev/null)"})
                  compadd -V $1 -a found || { [[ $1 == operand ]] && _files }
                }
                common=(
                %s)
                commands=(
                %s)
                _arguments -C $common '1:command:{_describe command commands}' '*::argument:->argument'
                [[ $state == argument ]] || return
                case $words[1] in
                %sesac
                """.formatted(
                        lines(manual.program().options().stream().flatMap(Completions::zshSpecs), spec -> "  " + spec),
                        lines(
                                commands.stream(),
                                command -> "  " + Text.shellWord(command.name() + ":" + command.summary())),
                        lines(
                                commands.stream(),
                                command -> "  " + String.join("|", command.names()) + ") _arguments $common "
                                        + own(manual, command).stream()
                                                .flatMap(Completions::zshSpecs)
                                                .collect(joining(" "))
                                        + (takesOperands(command)
                                                ? " '*:operand:{_etcd_snapshot_suggest operand}' ;;"
                                                : " ;;")));
    }

    /** The options that a command has beyond those of every command. */
    private static List<OptionInfo> own(Manual manual, Manual.Page command) {
        Set<String> common =
                manual.program().options().stream().map(OptionInfo::name).collect(toSet());
        return command.options().stream()
                .filter(option -> !common.contains(option.name()))
                .toList();
    }

    private static Stream<String> zshSpecs(OptionInfo option) {
        String action = isStore(option)
                ? "{_etcd_snapshot_suggest store}"
                : !option.choices().isEmpty()
                        ? "(" + String.join(" ", option.choices()).replace(":", "\\:") + ")"
                        : takesPath(option) ? "_files" : " ";
        String help = "[" + firstSentence(option).replaceAll("[\\[\\]:]", "\\\\$0") + "]";
        return option.spellings().stream()
                .map(spelling -> Text.shellWord(
                        option.isSwitch() ? spelling + help : spelling + "=" + help + ":value:" + action));
    }

    public static String fish(Manual manual) {
        List<Manual.Page> commands = manual.commands();
        return NOTICE
                + """
                function __etcd_snapshot_suggest
                    set -l typed (commandline -opc)
                    $typed[1] __complete $argv[1] $typed[2..] 2>/dev/null
                end
                complete -c etcd-snapshot -f
                complete -c etcd-snapshot -n '__fish_seen_subcommand_from %s' -k -F -a '(__etcd_snapshot_suggest operand)'
                """.formatted(String.join(" ", takingOperands(manual)))
                + lines(
                        commands.stream(),
                        command -> "complete -c etcd-snapshot -n __fish_use_subcommand -a " + command.name() + " -d "
                                + Text.shellWord(command.summary()))
                + lines(manual.program().options().stream(), option -> "complete -c etcd-snapshot" + fishSpec(option))
                + commands.stream()
                        .map(command -> lines(
                                own(manual, command).stream(),
                                option -> "complete -c etcd-snapshot -n '__fish_seen_subcommand_from "
                                        + String.join(" ", command.names()) + "'" + fishSpec(option)))
                        .collect(joining());
    }

    private static String fishSpec(OptionInfo option) {
        String value = option.isSwitch()
                ? ""
                : isStore(option)
                        ? " -x -a '(__etcd_snapshot_suggest store)'"
                        : !option.choices().isEmpty()
                                ? " -x -a '" + String.join(" ", option.choices()) + "'"
                                : takesPath(option) ? " -r -F" : " -x";
        return option.names().stream()
                        .map(name -> (name.length() == 1 ? " -s " : " -l ") + name)
                        .collect(joining()) + value + " -d " + Text.shellWord(firstSentence(option));
    }

    private static List<String> takingOperands(Manual manual) {
        return manual.commands().stream()
                .filter(Completions::takesOperands)
                .map(Manual.Page::name)
                .toList();
    }

    private static boolean takesOperands(Manual.Page command) {
        return !command.synopsis().endsWith("[OPTIONS]");
    }

    private static boolean isStore(OptionInfo option) {
        return option.name().equals("store");
    }

    private static boolean takesPath(OptionInfo option) {
        return Set.of("FILE", "DIR", "PATH").contains(option.label());
    }

    private static String firstSentence(OptionInfo option) {
        return option.description().replaceFirst("\\.( .*)?$", "");
    }

    private static String spellings(List<OptionInfo> options, String separator) {
        return options.stream().flatMap(option -> option.spellings().stream()).collect(joining(separator));
    }

    private static <T> String lines(Stream<T> items, Function<T, String> line) {
        return items.map(item -> line.apply(item) + "\n").collect(joining());
    }

    private Completions() {}
}
