package io.etcdsnapshot.store.local;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The hidden files, {@code .NAME.keys}, that {@code include-keys} stores beside a directory's copies. */
record KeysFiles(Path directory) {
    Optional<KeysFile> read(SnapshotName name) {
        if (!Files.isRegularFile(path(name))) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(path(name))) {
            return Optional.of(new KeysFile(in.readNBytes(KeysFile.LARGEST)));
        } catch (IOException e) {
            throw Failure.cannot("read", path(name), e);
        }
    }

    void write(SnapshotName name, KeysFile keys) {
        try {
            PrivateFiles.replace(path(name), keys.bytes(), "rw-------");
        } catch (IOException e) {
            throw Failure.cannot("write", path(name), e);
        }
    }

    void remove(SnapshotName name) {
        var _ = path(name).toFile().delete(); // An orphan that stays does no harm.
    }

    private Path path(SnapshotName name) {
        return directory.resolve("." + name + KeysFile.SUFFIX);
    }
}
