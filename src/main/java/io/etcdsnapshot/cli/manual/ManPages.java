package io.etcdsnapshot.cli.manual;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.cli.command.ExitCode;
import java.util.Locale;
import java.util.stream.Stream;

/** Man pages, as roff. picocli's generator writes AsciiDoc, which would take another program to convert. */
public final class ManPages {
    public static String overview(Manual manual) {
        return page(manual.program().name(), manual.program())
                + ".SH COMMANDS\n"
                + manual.commands().stream()
                        .map(command -> item("etcd-snapshot-" + command.name() + "(1)", command.summary()))
                        .collect(joining())
                + exitCodes();
    }

    public static String of(Manual.Page command) {
        var page = new StringBuilder(page("etcd-snapshot-" + command.name(), command));
        command.sections().forEach((section, options) -> {
            page.append(".SH \"")
                    .append(section.heading().toUpperCase(Locale.ROOT))
                    .append("\"\n");
            options.forEach(option -> page.append(item(
                    (String.join(", ", option.spellings()) + " " + option.label()).strip(), option.description())));
        });
        return page + exitCodes() + ".SH \"SEE ALSO\"\n.BR etcd\\-snapshot (1)\n";
    }

    private static String page(String name, Manual.Page page) {
        return ".\\\" Made by scripts/generate. Do not edit.\n.TH " + name.toUpperCase(Locale.ROOT)
                + " 1 \"\" etcd-snapshot \"User Commands\"\n.nh\n.ad l\n"
                + ".SH NAME\n" + roff(name + " - " + page.summary()) + "\n.SH SYNOPSIS\n" + roff(page.synopsis())
                + "\n.SH DESCRIPTION\n" + roff(page.description())
                + ".SH EXAMPLES\n"
                + page.examples().stream()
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
