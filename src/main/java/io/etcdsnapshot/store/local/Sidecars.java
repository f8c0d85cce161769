package io.etcdsnapshot.store.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.ExtraMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Optional;

/** The files that hold each snapshot's extra metadata, as a server writes them. A snapshot is as good without one. */
record Sidecars(Path directory, Reporter reporter) {
    private static final int LONGEST_NAME = 255;

    Map<String, String> read(SnapshotName name) {
        return reporter.attempt("the sidecar of " + name, () -> contentOf(path(name)))
                .flatMap(found -> found)
                .map(json -> ExtraMetadata.parse(json, name, reporter))
                .orElse(Map.of());
    }

    /** Only a regular file is opened, since opening a FIFO would wait for ever. */
    static Optional<byte[]> contentOf(Path file) {
        try {
            if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
                throw Failure.of(file + " is not a regular file");
            }
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            // No file can lie in what is no directory, or bear too long a name.
            if (Files.isRegularFile(requireNonNull(file.getParent()))
                    || String.valueOf(file.getFileName()).getBytes(UTF_8).length > LONGEST_NAME) {
                return Optional.empty();
            }
            throw Failure.cannot("read", file, e);
        }
        return SmallFiles.readIfPresent(file);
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
