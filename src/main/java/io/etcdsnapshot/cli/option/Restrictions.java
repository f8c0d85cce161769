package io.etcdsnapshot.cli.option;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The key by which a k3s or RKE2 server pins the places where snapshots are saved and deleted, whatever a command's flags say. */
public enum Restrictions {
    /** For a command that only reads. */
    DO_NOT_APPLY,
    /** As a server does, since a save must not be lost. */
    IGNORE_THE_FLAG,
    /** For a command that could otherwise remove copies in a place that was not meant. */
    REFUSE_THE_FLAG;

    private static final String KEY = "etcd-snapshot-restrictions";

    /** The flag that each of its values pins. */
    private static final Map<String, String> FLAGS = Map.of(
            "snapshot-dir", "--dir",
            "s3-endpoint", "--s3-endpoint",
            "s3-bucket", "--s3-bucket",
            "s3-folder", "--s3-folder",
            "s3-proxy", "--s3-proxy");

    /** Takes the flags that go against the server's config out of {@code flags}. */
    void enforce(
            Map<String, String> flags,
            Options options,
            Distribution distribution,
            ServerConfig config,
            Host host,
            Reporter reporter) {
        if (this == DO_NOT_APPLY || !distribution.distro().isRancher()) {
            return;
        }
        Set<String> values = config.all(KEY).stream()
                .flatMap(item -> Text.commaSeparated(item.value()).stream())
                .collect(toSet());
        List<OptionInfo> against = FLAGS.entrySet().stream()
                .filter(pin -> values.contains("all") || values.contains(pin.getKey()))
                .map(pin -> options.named(pin.getValue()))
                .filter(option -> flags.containsKey(option.name()))
                .filter(option -> !isSame(option, flags.getOrDefault(option.name(), ""), config, distribution, host))
                .sorted(comparing(OptionInfo::name))
                .toList();
        if (against.isEmpty()) {
            return;
        }
        String problem = KEY + " (" + config.origins().get(KEY) + ") does not allow "
                + against.stream().map(OptionInfo::spelling).collect(joining(" or "));
        if (this == REFUSE_THE_FLAG) {
            throw Failure.usage(problem, "leave that out, to work where the server does");
        }
        reporter.warn(problem + ", so the snapshot goes where the server's do, and none is pruned.");
        against.forEach(option -> flags.remove(option.name()));
        flags.keySet()
                .removeIf(name -> name.equals("prune") || name.equals("s3-retention") || name.startsWith("keep-"));
        if (against.stream().anyMatch(option -> option.name().matches("s3-(endpoint|bucket)"))) {
            // The server may have no bucket, and the keys to the other one are not the keys to its own.
            flags.keySet().removeIf(name -> name.startsWith("s3"));
        }
    }

    private static boolean isSame(
            OptionInfo option, String given, ServerConfig config, Distribution distribution, Host host) {
        Optional<String> pinned =
                config.last(option.names()).map(Setting::value).filter(not(String::isEmpty));
        return option.name().equals("dir")
                ? distribution
                        .snapshotDir(pinned, host)
                        .path()
                        .equals(distribution
                                .snapshotDir(Optional.of(given).filter(not(String::isEmpty)), host)
                                .path())
                : given.replaceFirst("/+$", "")
                        .equals(pinned.orElse(option.byDefault()).replaceFirst("/+$", ""));
    }
}
