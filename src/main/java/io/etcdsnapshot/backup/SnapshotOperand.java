package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotNames;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.Store;
import java.util.Optional;

/**
 * A snapshot as the operator named it: by its name, which means each copy, or by the location of one.
 *
 * @param only the store that a location points into
 */
record SnapshotOperand(String name, Optional<Storage> only) {
    /** Refuses anything that leads out of the stores. */
    static SnapshotOperand of(String argument, Resources resources) {
        if (SnapshotNames.isBare(argument)) {
            return new SnapshotOperand(argument, Optional.empty());
        }
        boolean remote = argument.startsWith("s3://");
        if (remote && !resources.usesS3()) {
            throw Failure.usage(argument + " is in S3, which is off", "add --s3 and its options");
        }
        Store store = resources.store(remote ? Storage.S3 : Storage.LOCAL);
        return store.nameAt(argument)
                .map(name -> new SnapshotOperand(name, Optional.of(store.storage())))
                .orElseThrow(() -> Failure.usage(
                        "\"" + argument + "\" is not in " + store.prefix(),
                        "give a snapshot's name or location as `list` prints it"));
    }

    boolean covers(Storage storage) {
        return only.isEmpty() || only.get() == storage;
    }

    boolean matches(Copy snapshot) {
        return covers(snapshot.storage()) && snapshot.name().equals(name);
    }
}
