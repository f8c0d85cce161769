package io.etcdsnapshot.store.local;

import java.nio.file.Path;

/**
 * Where local snapshots go.
 *
 * @param asConfigured the spelling in locations; a server keeps a relative path relative there
 * @param isDefault only the default directory is ever created: another one that is missing may be an unmounted share
 * @param sidecars the directory for those
 */
public record SnapshotDir(Path path, String asConfigured, boolean isDefault, Path sidecars) {
    /** The sidecars' directory is a sibling, because a server takes every file inside for a snapshot. */
    public SnapshotDir(Path path, String asConfigured, boolean isDefault) {
        this(path, asConfigured, isDefault, path.resolve("../.metadata").normalize());
    }

    /** One that no server reads, so that nothing outside it is any business of ours. */
    static SnapshotDir apart(Path path) {
        return new SnapshotDir(path, path.toString(), false, path.resolve(".metadata"));
    }
}
