package io.etcdsnapshot.distribution;

import io.etcdsnapshot.os.Host;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Where local snapshots go.
 *
 * @param asConfigured the spelling in locations; a server keeps a relative path relative there
 * @param isDefault only the default directory is ever created: another one that is missing may be an unmounted share
 */
public record SnapshotDir(Path path, String asConfigured, boolean isDefault) {
    public static SnapshotDir of(Optional<String> configured, Optional<DataDir> data, Host host) {
        Path standard = data.map(DataDir::snapshots).orElseGet(() -> host.system("/var/lib/etcd-snapshot/snapshots"));
        Path given = configured.map(Path::of).orElse(standard).normalize();
        Path path = data.map(DataDir::server)
                .orElse(host.workingDirectory())
                .resolve(given)
                .normalize();
        return new SnapshotDir(path, (data.isPresent() ? given : path).toString(), path.equals(standard));
    }

    /** The sidecars' directory is a sibling, because a server takes every file inside for a snapshot. */
    public Path sidecars() {
        return path.resolve("../.metadata").normalize();
    }
}
