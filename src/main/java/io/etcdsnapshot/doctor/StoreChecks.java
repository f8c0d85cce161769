package io.etcdsnapshot.doctor;

import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.backup.Resources;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.store.s3.S3Store;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Can each store take a snapshot? */
record StoreChecks(Resources resources) {
    Finding directory() {
        return Finding.attempt("directory", check -> {
            int count = resources.local().list().size();
            Path directory = resources.local().directory();
            return Files.isWritable(nearestExisting())
                    ? Finding.ok(check, directory + " is writable and holds " + Text.count(count, "snapshot"))
                    : Finding.fail(check, directory + " is not writable; run this command with sudo, or remount it");
        });
    }

    Finding space(Optional<Long> databaseSize) {
        return Finding.attempt("free-space", check -> {
            Path directory = nearestExisting();
            resources.settings().headroom().require(directory, databaseSize.orElse(1L));
            String free = Text.bytes(directory.toFile().getUsableSpace()) + " is free";
            return Finding.ok(
                    check,
                    free
                            + databaseSize
                                    .map(size -> ", and a snapshot needs " + Text.bytes(size))
                                    .orElse(", but the database's size is unknown"));
        });
    }

    /** The default directory is made by the first save. */
    private Path nearestExisting() {
        Path path = resources.local().directory();
        while (Files.notExists(path)) {
            path = requireNonNull(path.getParent());
        }
        return path;
    }

    List<Finding> bucket() {
        if (!resources.usesS3()) {
            return List.of(Finding.skip("s3", "S3 is off"));
        }
        try {
            S3Store s3 = resources.s3();
            return s3.probeRights(resources.node().name()).entrySet().stream()
                    .map(right -> right.getValue()
                            .map(failure -> Finding.fail("s3-" + right.getKey(), failure.sentence()))
                            .orElse(Finding.ok("s3-" + right.getKey(), "allowed in " + s3.prefix())))
                    .toList();
        } catch (Failure e) {
            return List.of(Finding.fail("s3", e.sentence()));
        }
    }
}
