package io.etcdsnapshot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.cli.option.Manual;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** The help pages. */
public final class Help {
    public static final String SUMMARY = "Back up the etcd of a k3s, RKE2, kubeadm or plain cluster, to disk and S3.";
    public static final String ABOUT = """
            On a k3s or RKE2 server, run it with sudo and no flags: it finds etcd, and reads the server's
            config.yaml. Every --s3 flag also has an --etcd-s3 spelling, and flags' names are config keys.
            """;
    public static final List<String> EXAMPLES =
            List.of("sudo etcd-snapshot save", "sudo etcd-snapshot list", "sudo etcd-snapshot doctor");

    static String overview() {
        String commands = Cli.COMMANDS.stream()
                .map(Command::manual)
                .map(manual -> "  %-11s%s\n".formatted(manual.name(), manual.summary()))
                .collect(joining());
        return "Usage: etcd-snapshot COMMAND [OPTIONS]\n\n" + SUMMARY + "\n\n" + ABOUT + "\nCommands:\n" + commands
                + examples(EXAMPLES) + "\nRun `etcd-snapshot COMMAND --help` for a command's options.\n";
    }

    static String of(Manual manual) {
        var page = new StringBuilder("Usage: " + manual.synopsis() + "\n");
        if (manual.names().size() > 1) {
            page.append("Aliases: ")
                    .append(String.join(
                            ", ", manual.names().subList(1, manual.names().size())))
                    .append('\n');
        }
        page.append('\n')
                .append(manual.summary())
                .append("\n\n")
                .append(manual.description())
                .append(examples(manual.examples()));
        manual.flagsByGroup()
                .forEach((group, flags) ->
                        page.append('\n').append(group.heading()).append(":\n").append(OptionList.of(flags)));
        page.append("\nExit codes:\n");
        Stream.of(ExitCode.values()).forEach(exit -> page.append("  %-5d%s\n".formatted(exit.code(), exit.meaning())));
        return page.toString();
    }

    private static String examples(List<String> examples) {
        return examples.stream().map(example -> "  " + example + "\n").collect(joining("", "\nExamples:\n", ""));
    }

    static String version() {
        try (InputStream text = requireNonNull(Help.class.getResourceAsStream("/etcd-snapshot.version"))) {
            return new String(text.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Help() {}
}
