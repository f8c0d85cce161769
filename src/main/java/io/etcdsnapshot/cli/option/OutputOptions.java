package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.output.OutputFormat;
import io.etcdsnapshot.config.InFile;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Option;

/** What is printed, and where. */
public final class OutputOptions {
    @Option(
            names = {"--output", "-o"},
            paramLabel = "table|json|yaml",
            defaultValue = "table",
            converter = FormatName.class,
            description = "The form of the result on stdout. get also takes name and wide.")
    @Source(file = InFile.NEVER)
    OutputFormat format = OutputFormat.TABLE;

    @Option(
            names = {"--quiet", "-q"},
            description = "Print no messages but warnings and errors.")
    boolean quiet;

    @Option(names = "--debug", description = "Print details and stack traces.")
    @Source(variables = {"K3S_DEBUG", "RKE2_DEBUG"})
    boolean debug;

    @Option(
            names = {"--log", "-l"},
            paramLabel = "FILE",
            description = "Append all output to this file instead, but no result that shows a snapshot's objects.")
    Optional<Path> log = Optional.empty();

    @Option(names = "--alsologtostderr", description = "With --log, copy the output to stderr.")
    boolean alsoLogToStderr;

    @Option(
            names = {"--help", "-h"},
            description = "Show the command's own options.")
    @Source(file = InFile.NEVER)
    boolean help;

    @Option(names = "--help-all", description = "Show all its options, and the exit codes.")
    @Source(file = InFile.NEVER)
    boolean helpAll;

    @Option(
            names = {"--version", "-v"},
            description = "Show the version.")
    @Source(file = InFile.NEVER)
    boolean version;

    void requireFormatFor(Set<Concern> concerns) {
        if ((format == OutputFormat.NAME || format == OutputFormat.WIDE)
                && !concerns.contains(Concern.KUBECTL_FORMATS)) {
            throw invalidFormat(format.name().toLowerCase(Locale.ROOT));
        }
    }

    private static Failure invalidFormat(String name) {
        return Failure.usage("invalid output format: " + name, "use table, json or yaml");
    }

    /** As in k3s, the case matters. */
    static final class FormatName implements Conversions.Converter<OutputFormat> {
        @Override
        public OutputFormat convert(String name) {
            return switch (name) {
                case "table", "" -> OutputFormat.TABLE;
                case "json" -> OutputFormat.JSON;
                case "yaml" -> OutputFormat.YAML;
                case "name" -> OutputFormat.NAME;
                case "wide" -> OutputFormat.WIDE;
                default -> throw invalidFormat(name);
            };
        }
    }
}
