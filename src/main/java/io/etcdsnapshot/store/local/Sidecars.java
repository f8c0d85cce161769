package io.etcdsnapshot.store.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.ExtraMetadata;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The files that hold each snapshot's extra metadata, as a server writes them. A snapshot is as good without one. */
record Sidecars(Path directory, Reporter reporter) {
    Map<String, String> read(SnapshotName name) {
        return reporter.attempt("the sidecar of " + name, () -> SmallFiles.readIfPresent(path(name)))
                .flatMap(found -> found)
                .map(json -> ExtraMetadata.parse(json, name, reporter))
                .orElse(Map.of());
    }

    void write(SnapshotName name, Map<String, String> metadata) {
        try {
            PrivateFiles.createDirectories(directory);
            PrivateFiles.replace(path(name), ExtraMetadata.format(metadata).getBytes(UTF_8), "rwx------");
        } catch (IOException e) {
            throw Failure.cannot("write", path(name), e);
        }
    }

    void remove(SnapshotName name) {
        var _ = path(name).toFile().delete(); // An orphan that stays does no harm.
    }

    private Path path(SnapshotName name) {
        return directory.resolve(name.toString());
    }
}
