package io.etcdsnapshot.read;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.format.NoIdentity;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Summary;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the keys that were stored with a copy. */
public final class StoredKeys {
    /** Empty if it has none. It fails unless they are the ones that its summary tells of. */
    public static Optional<KeysFile> fileOf(StoredCopy stored) {
        if (!stored.name().isEncrypted()) {
            return Optional.empty();
        } else if (stored.summary().filter(not(Summary::addedLater)).isEmpty()) {
            return stored.store().keys(stored.copy());
        }
        return digestOf(stored)
                .map(digest -> matching(stored, digest)
                        .orElseThrow(() ->
                                Failure.of("the keys that were stored with " + stored + " are missing or changed")));
    }

    /** Whether its summary tells of keys that are not there as they were. */
    public static boolean areLost(StoredCopy stored) {
        return digestOf(stored)
                .filter(digest -> matching(stored, digest).isEmpty())
                .isPresent();
    }

    /** Empty unless its summary tells of any. */
    public static Optional<Fingerprint.Digest> digestOf(StoredCopy stored) {
        return stored.summary().flatMap(summary -> summary.envelope().keys());
    }

    private static Optional<KeysFile> matching(StoredCopy stored, Fingerprint.Digest digest) {
        return stored.store().keys(stored.copy()).filter(keys -> keys.digest().equals(digest));
    }

    public static Optional<KeyBundle> open(StoredCopy stored, Identities identities) {
        return fileOf(stored).map(file -> {
            try {
                return KeyBundle.open(file, identities);
            } catch (NoIdentity _) {
                throw new Verification.Encrypted(stored.copy(), stored.summary(), !identities.isEmpty()).failure();
            } catch (IOException e) {
                throw Failure.of(
                        "the file of keys that was stored with " + stored + " is unusable, because "
                                + Causes.message(e),
                        e);
            }
        });
    }

    /** Those of the copy that was opened, or else of another copy of the same database. */
    static Optional<KeyBundle> among(List<StoredCopy> copies, StoredCopy opened, Identities identities) {
        Optional<Failure> trouble = Optional.empty();
        for (StoredCopy twin : Stream.concat(Stream.of(opened), copies.stream())
                .distinct()
                .filter(each ->
                        each.name().isTwinOf(opened.name()) && each.name().isEncrypted())
                .toList()) {
            Attempt<Optional<KeyBundle>> keys = Attempt.of(() ->
                    twin.equals(opened) || twin.holdsSameDatabaseAs(opened).orElse(false)
                            ? open(twin, identities)
                            : Optional.empty());
            if (keys.value().flatMap(bundle -> bundle).isPresent()) {
                return keys.orThrow();
            }
            trouble = trouble.or(keys::failure);
        }
        if (trouble.isPresent()) {
            throw trouble.get();
        }
        return Optional.empty();
    }

    private StoredKeys() {}
}
