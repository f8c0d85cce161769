package io.etcdsnapshot.store.local;

import io.etcdsnapshot.store.Layout;
import java.nio.file.Path;

/**
 * Where local snapshots go.
 *
 * @param asConfigured the spelling in locations; a server keeps a relative path relative there
 * @param isDefault only the default directory is ever created: another one that is missing may be an unmounted share
 */
public record SnapshotDir(Path path, String asConfigured, boolean isDefault) {
    /** A sibling, because a server takes every file inside for a snapshot. */
    public Path sidecars() {
        return path.resolve(Layout.SIDECARS_OF_A_SERVER).normalize();
    }
}
