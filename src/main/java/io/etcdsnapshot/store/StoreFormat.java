package io.etcdsnapshot.store;

import io.etcdsnapshot.format.Recipients;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suffix;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * How one store keeps its copies.
 *
 * @param recipients present if it encrypts; they are read only for writing, since a bare machine may lack their file
 * @param keys whether the node's keys go with each copy
 * @param plainUnasked whether it gets every Secret unencrypted, though nobody has said that this is meant
 * @param appendOnly whether nothing is ever deleted there
 */
public record StoreFormat(
        Compression compression,
        Optional<Supplier<Recipients>> recipients,
        Keys keys,
        boolean appendOnly,
        boolean plainUnasked) {
    public enum Keys {
        LEFT_OUT,
        /** By default, so that it is no failure if they cannot be had. */
        IF_AT_HAND,
        REQUIRED
    }

    /** As a server keeps them. */
    public static final StoreFormat USUAL = plain(Compression.AS_ON_DISK);

    public enum Compression {
        AS_ON_DISK,
        NONE,
        ZIP,
        ZSTD
    }

    public static StoreFormat plain(Compression compression) {
        return new StoreFormat(compression, Optional.empty(), Keys.LEFT_OUT, false, false);
    }

    public boolean includesKeys() {
        return keys != Keys.LEFT_OUT;
    }

    public Optional<String> doubtAbout(StoreId store) {
        return plainUnasked
                ? Optional.of(
                        "The store " + store
                                + " gets all of etcd's data, with every Secret, unencrypted; give it an encrypt-to, or `plain: true` if that is meant")
                : Optional.empty();
    }

    public boolean encrypts() {
        return recipients.isPresent();
    }

    /** Whether its copies are the local files, byte for byte and name for name. */
    public boolean isVerbatim() {
        return compression == Compression.AS_ON_DISK && !encrypts();
    }

    /** The name that the store gives its copy of a snapshot. */
    public SnapshotName nameFor(SnapshotName source) {
        return encrypts() ? compressed(source).with(Suffix.AGE) : compressed(source);
    }

    /** The name of that copy before it is encrypted. */
    public SnapshotName compressed(SnapshotName source) {
        SnapshotName plain = source.plain();
        return switch (compression) {
            case AS_ON_DISK -> source.suffixes().contains(Suffix.ZIP) ? plain.with(Suffix.ZIP) : plain;
            case NONE -> plain;
            case ZIP -> plain.with(Suffix.ZIP);
            case ZSTD -> plain.with(Suffix.ZSTD);
        };
    }
}
