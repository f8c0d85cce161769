package io.etcdsnapshot.doctor;

import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.text.Spelling;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the keys of a config file that seem to be meant for backups, and do nothing. Most keys that we do not know are
 * the server's, so being unknown is no fault.
 *
 * @param keys those that set one of our options
 * @param flagsOnly the names of the options that no file can set
 */
public record ConfigKeys(List<String> keys, List<String> flagsOnly) {
    private static final String CHECK = "config-keys";

    /** The server's own, which are as costly to misspell as ours. */
    private static final List<String> SERVER_KEYS = List.of(
            "etcd-arg",
            "etcd-disable-snapshots",
            "etcd-snapshot-name",
            "etcd-snapshot-reconcile-interval",
            "etcd-snapshot-schedule-cron",
            "token",
            "with-node-id");

    /** Empty if no key looks wrong. */
    public Optional<Finding> check(ServerConfig config) {
        List<String> known =
                Stream.concat(keys.stream(), SERVER_KEYS.stream()).distinct().toList();
        List<String> faults = config.origins().entrySet().stream()
                .filter(entry -> !known.contains(entry.getKey()))
                .flatMap(entry -> advice(entry.getKey(), known)
                        .map(advice -> entry.getKey() + " (" + entry.getValue() + ") is ignored: " + advice)
                        .stream())
                .toList();
        return faults.isEmpty() ? Optional.empty() : Optional.of(Finding.warn(CHECK, String.join("; ", faults)));
    }

    private Optional<String> advice(String key, List<String> known) {
        // One letter, such as v, is the server's. Other signs may mean that a secret has run into its key.
        if (!key.matches("[-\\w]{2,}")) {
            return Optional.empty();
        }
        String plain = key.replaceFirst("^-+", "")
                .replaceAll("(?<=[a-z\\d])(?=[A-Z])|_", "-")
                .toLowerCase(Locale.ROOT);
        if (flagsOnly.contains(plain)) {
            return Optional.of("it works only as the flag --" + plain);
        }
        List<String> near = Spelling.near(plain, known);
        if (!near.isEmpty()) {
            return Optional.of("write " + Text.some(near) + " if you mean that");
        }
        return plain.matches("(etcd-)?(snapshots?|s3|keep)-.*")
                ? Optional.of("this tool knows no such key")
                : Optional.empty();
    }
}
