package io.etcdsnapshot.generated;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.cli.ExitCode;
import io.etcdsnapshot.cli.Help;
import io.etcdsnapshot.cli.option.Manual;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Man pages, from the same descriptions as the help. */
final class ManPages {
    static String overview(List<Manual> commands) {
        return page("etcd-snapshot", Help.SUMMARY, "etcd-snapshot COMMAND [OPTIONS]", Help.ABOUT, Help.EXAMPLES)
                + ".SH COMMANDS\n"
                + commands.stream()
                        .map(command -> item("etcd-snapshot-" + command.name() + "(1)", command.summary()))
                        .collect(joining())
                + exitCodes();
    }

    static String of(Manual command) {
        var page = new StringBuilder(page(
                "etcd-snapshot-" + command.name(),
                command.summary(),
                command.synopsis(),
                command.description(),
                command.examples()));
        command.flagsByGroup().forEach((group, flags) -> {
            page.append(".SH \"")
                    .append(group.heading().toUpperCase(Locale.ROOT))
                    .append("\"\n");
            flags.forEach(flag -> page.append(
                    item((String.join(", ", flag.spellings()) + " " + flag.label()).strip(), flag.description())));
        });
        return page + exitCodes() + ".SH \"SEE ALSO\"\n.BR etcd\\-snapshot (1)\n";
    }

    private static String page(
            String name, String summary, String synopsis, String description, List<String> examples) {
        return ".\\\" Made by scripts/generate. Do not edit.\n.TH " + name.toUpperCase(Locale.ROOT)
                + " 1 \"\" etcd-snapshot \"User Commands\"\n.nh\n.ad l\n"
                + ".SH NAME\n" + roff(name + " - " + summary) + "\n.SH SYNOPSIS\n" + roff(synopsis)
                + "\n.SH DESCRIPTION\n" + roff(description)
                + ".SH EXAMPLES\n"
                + examples.stream()
                        .map(example -> ".PP\n" + roff(example) + "\n")
                        .collect(joining());
    }

    private static String exitCodes() {
        return ".SH \"EXIT STATUS\"\n"
                + Stream.of(ExitCode.values())
                        .map(exit -> item(Integer.toString(exit.code()), exit.meaning()))
                        .collect(joining());
    }

    private static String item(String term, String text) {
        return ".TP\n\\fB" + roff(term) + "\\fR\n" + roff(text) + "\n";
    }

    private static String roff(String text) {
        return text.replace("\\", "\\e").replace("-", "\\-").replaceAll("(?m)^([.'])", "\\\\&$1");
    }

    private ManPages() {}
}
