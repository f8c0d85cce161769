package io.etcdsnapshot.doctor;

import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Inodes;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.Stores;
import io.etcdsnapshot.store.local.Headroom;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Can each store take a snapshot? */
public record StoreChecks(Stores stores, Headroom headroom) {
    /** Enough for a snapshot, the small files that go with it, and the directories of a first save. */
    private static final int INODES_NEEDED = 8;

    Finding directory() {
        return Finding.attempt("directory", check -> {
            int count = stores.local().list().size();
            Path directory = stores.local().directory();
            return Files.isWritable(nearestExisting())
                    ? Finding.ok(check, directory + " is writable and holds " + Text.count(count, "snapshot"))
                    : Finding.fail(check, directory + " is not writable; run this command with sudo, or remount it");
        });
    }

    Finding space(Optional<Long> databaseSize) {
        return Finding.attempt("free-space", check -> {
            Path directory = nearestExisting();
            headroom.require(directory, databaseSize.orElse(1L));
            long inodes = Inodes.freeIn(directory).orElse(Long.MAX_VALUE);
            if (inodes < INODES_NEEDED) {
                return Finding.fail(
                        check,
                        "the disk of " + directory + " has " + Text.count(inodes, "free inode")
                                + ", too few for a save; delete files that you do not need (`df -i` shows the count), or use another disk");
            }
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
        Path path = stores.local().directory();
        while (Files.notExists(path)) {
            path = requireNonNull(path.getParent());
        }
        return path;
    }

    List<Finding> remote() {
        if (stores.remote().isEmpty()) {
            return List.of(Finding.skip("s3", "S3 is off"));
        }
        return stores.remote().stream().flatMap(store -> rights(store).stream()).toList();
    }

    private static List<Finding> rights(RemoteStore store) {
        try {
            Map<RemoteStore.Right, Failure> lacking = store.lackingRights();
            var findings = new ArrayList<Finding>();
            for (RemoteStore.Right right : RemoteStore.Right.values()) {
                String check = store.id() + "-" + right.name().toLowerCase(Locale.ROOT);
                Failure failure = lacking.get(right);
                findings.add(
                        failure == null
                                ? Finding.ok(check, "allowed in " + store.prefix())
                                : Finding.fail(check, failure.sentence()));
            }
            return findings;
        } catch (Failure e) {
            return List.of(Finding.fail(store.id().text(), e.sentence()));
        }
    }
}
