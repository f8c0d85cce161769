package io.etcdsnapshot.distribution;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The command that restores a snapshot. Each kind needs other steps around it. */
public sealed interface RestoreRecipe {
    List<String> command();

    /** The server resets its own cluster. */
    record ClusterReset(Distro distro, List<String> command) implements RestoreRecipe {}

    /** etcdutl makes a new data directory beside the old one. */
    record NewDataDir(List<String> command) implements RestoreRecipe {
        static NewDataDir of(Path snapshot, Optional<Path> dataDir, List<String> membership) {
            String beside = dataDir.orElse(Path.of("/var/lib/etcd")) + "-restored";
            return new NewDataDir(Stream.concat(
                            Stream.of("etcdutl", "snapshot", "restore", snapshot.toString(), "--data-dir=" + beside),
                            membership.stream())
                    .toList());
        }
    }
}
