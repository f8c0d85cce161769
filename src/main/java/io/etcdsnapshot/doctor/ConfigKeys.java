package io.etcdsnapshot.doctor;

import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.text.Spelling;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the keys of a config file that do nothing. In a server's file, most keys that we do not know are the server's, so
 * only those that seem to be meant for backups are faults.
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
            "etcd-snapshot-restrictions",
            "etcd-snapshot-schedule-cron",
            "token",
            "with-node-id",
            "write-kubeconfig");

    /** Empty if no key looks wrong. */
    public Optional<Finding> check(ServerConfig config) {
        List<String> faults = faultsIn(config, false);
        return faults.isEmpty() ? Optional.empty() : Optional.of(Finding.warn(CHECK, String.join("; ", faults)));
    }

    /**
     * Names each key that does nothing, with its line.
     *
     * @param onlyOurs whether no server reads the file, so that every unknown key is a fault
     */
    public List<String> faultsIn(ServerConfig config, boolean onlyOurs) {
        List<String> known = Stream.of(keys, SERVER_KEYS, List.of(ServerConfig.STORES))
                .flatMap(List::stream)
                .distinct()
                .toList();
        var faults = new ArrayList<String>();
        config.origins().forEach((key, origin) -> {
            if (!known.contains(key)) {
                // Other signs may mean that a secret has run into its key.
                String word = key.replaceFirst("(?s)[^-\\w].*", "");
                advice(key, known)
                        .or(() -> onlyOurs
                                ? Optional.of(Spelling.nearest(word, known)
                                        .map("the nearest that this tool knows is "::concat)
                                        .orElse("this tool knows no such key"))
                                : Optional.empty())
                        .ifPresent(advice -> faults.add(word + " (" + origin + ") is ignored: " + advice));
            }
        });
        return faults;
    }

    private Optional<String> advice(String key, List<String> known) {
        // One letter, such as v, is the server's.
        if (!key.matches("[-\\w]{2,}")) {
            return Optional.empty();
        }
        String plain = key.replaceFirst("^-+", "")
                .replaceAll("(?<=[a-z\\d])(?=[A-Z])|_", "-")
                .toLowerCase(Locale.ROOT);
        if (plain.equals("ping-url")) {
            return Optional.of("each command has a key of its own, such as save-ping-url");
        } else if (flagsOnly.contains(plain)) {
            return Optional.of(
                    "it works only as the flag --" + plain + (plain.equals("store") ? ", and the key is stores" : ""));
        }
        List<String> near = Spelling.near(plain, known);
        if (!near.isEmpty()) {
            return Optional.of("write " + Text.some(near) + " if you mean that");
        }
        return plain.matches("(etcd-)?(snapshots?|s3|keep|encrypt)-.*")
                ? Optional.of("this tool knows no such key")
                : Optional.empty();
    }
}
