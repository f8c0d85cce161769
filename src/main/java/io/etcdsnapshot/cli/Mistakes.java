package io.etcdsnapshot.cli;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.config.EtcdSettings;
import io.etcdsnapshot.text.Spelling;
import io.etcdsnapshot.text.Text;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What we say to a command line that leads nowhere. */
final class Mistakes {
    static Failure unknownCommand(String word, List<String> commands) {
        List<String> similar = Spelling.similar(
                word,
                Stream.concat(commands.stream(), Stream.of("help", "version")).toList());
        return Failure.usage(
                "No help topic for '" + word + "'",
                similar.isEmpty() ? "the commands are " + String.join(", ", commands) : didYouMean(similar));
    }

    /** Only the name is repeated, since a mistyped flag may carry a secret. */
    static Failure unknownFlag(String flag, List<OptionInfo> options) {
        String dashes = flag.startsWith("--") ? "--" : "-";
        String name = flag.substring(dashes.length()).replaceFirst("(?s)[^-\\w].*", "");
        // The value may have been joined to the name with no sign between them, as in -tTOKEN.
        Optional<String> joined = options.stream()
                .filter(OptionInfo::isSecret)
                .flatMap(option -> option.names().stream())
                .filter(known -> name.startsWith(known) && (known.length() > 1 || dashes.length() == 1))
                .findFirst();
        List<String> similar = Spelling.similar(
                name,
                options.stream().flatMap(option -> option.names().stream()).toList());
        List<String> flags = options.stream()
                .filter(option -> !Collections.disjoint(option.names(), similar))
                .map(OptionInfo::spelling)
                .toList();
        String advice = !flags.isEmpty()
                ? didYouMean(flags)
                : joined.map(known -> "put a space or = after " + dashes + known)
                        .orElse("see --help");
        return Failure.usage(
                "flag provided but not defined: " + dashes
                        + joined.map(known -> known + "...").orElse(name),
                advice);
    }

    static Failure noStore(boolean s3IsMerelyOff) {
        return Failure.usage(
                EtcdSettings.NOTHING_FOUND,
                s3IsMerelyOff
                        ? "add --s3, and the bucket alone is enough"
                        : "name the server's --data-dir, or give etcd's --endpoints, or say where the snapshots are with --dir or --s3");
    }

    private static String didYouMean(List<String> words) {
        return "did you mean " + Text.some(words) + "?";
    }

    private Mistakes() {}
}
