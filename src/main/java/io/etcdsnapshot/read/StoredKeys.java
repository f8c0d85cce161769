package io.etcdsnapshot.read;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.format.NoIdentity;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the keys that were stored with a copy. */
public final class StoredKeys {
    /** Empty if it has none. It fails unless they are the ones that its summary tells of. */
    public static Optional<KeysFile> fileOf(Store store, Copy copy) {
        if (!copy.name().isEncrypted()) {
            return Optional.empty();
        }
        Optional<Summary> summary = store.summary(copy).filter(Summary::isLegible);
        if (summary.isEmpty()) {
            return store.keys(copy);
        }
        return summary.get()
                .envelope()
                .keys()
                .map(digest -> matching(store, copy, digest)
                        .orElseThrow(() -> Failure.of(
                                "the keys that were stored with " + copy.location() + " are missing or changed")));
    }

    /** Whether its summary tells of keys that are not there as they were. */
    public static boolean areLost(Store store, Copy copy) {
        return store.summary(copy)
                .flatMap(summary -> summary.envelope().keys())
                .filter(digest -> matching(store, copy, digest).isEmpty())
                .isPresent();
    }

    private static Optional<KeysFile> matching(Store store, Copy copy, Fingerprint.Digest digest) {
        return store.keys(copy).filter(keys -> keys.digest().equals(digest));
    }

    public static Optional<KeyBundle> open(Store store, Copy copy, Identities identities) {
        return fileOf(store, copy).map(file -> {
            try {
                return KeyBundle.open(file, identities);
            } catch (NoIdentity _) {
                throw new Verification.Encrypted(copy, store.summary(copy), !identities.isEmpty()).failure();
            } catch (IOException e) {
                throw Failure.of(
                        "the file of keys that was stored with " + copy.location() + " is unusable, because "
                                + Causes.message(e),
                        e);
            }
        });
    }

    /** Those of the copy that was opened, or else of another copy of the same database. */
    static Optional<KeyBundle> among(List<Finder.Found> copies, Verification.Intact opened, Identities identities) {
        Optional<Failure> trouble = Optional.empty();
        for (Finder.Found found : copies.stream()
                .filter(twin -> twin.copy().name().isTwinOf(opened.copy().name())
                        && twin.copy().name().isEncrypted())
                .sorted(comparing(twin -> !twin.copy().equals(opened.copy())))
                .toList()) {
            Attempt<Optional<KeyBundle>> keys = Attempt.of(() ->
                    isSameDatabase(found, opened) ? open(found.store(), found.copy(), identities) : Optional.empty());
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

    /** Those of a moment's base, in whichever store has them. */
    static Optional<KeyBundle> ofBase(List<Moment> all, Moment built, Identities identities) {
        return Stream.concat(Stream.of(built), all.stream())
                .filter(moment -> moment.base().name().isTwinOf(built.base().name()))
                .flatMap(moment -> open(moment.store(), moment.base(), identities).stream())
                .findFirst();
    }

    private static boolean isSameDatabase(Finder.Found found, Verification.Intact opened) {
        return found.copy().equals(opened.copy())
                || found.store()
                        .summary(found.copy())
                        .filter(summary ->
                                summary.fingerprint().database().sha256().equals(opened.checksum()))
                        .isPresent();
    }

    private StoredKeys() {}
}
