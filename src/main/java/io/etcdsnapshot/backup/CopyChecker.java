package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.format.BootstrapKeys;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
import java.io.OutputStream;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** Reads one copy in full, from any store. */
public final class CopyChecker {
    private final Stores stores;
    private final Supplier<String> tokenHash;
    private final Reporter reporter;

    public CopyChecker(Stores stores, Supplier<String> tokenHash, Reporter reporter) {
        this.stores = stores;
        this.tokenHash = tokenHash;
        this.reporter = reporter;
    }

    Verification verify(Copy copy) {
        return read(copy, OutputStream.nullOutputStream(), BackupEvent.Transfer.VERIFYING);
    }

    /** Decodes the copy into {@code plain}, which gets bad bytes unless the copy is good. */
    Verification read(Copy copy, OutputStream plain, BackupEvent.Transfer transfer) {
        Store store = stores.holding(copy);
        String today = tokenHash.get();
        LongConsumer progress = done -> reporter.report(new BackupEvent.Progress(transfer, done, copy.size()));
        try {
            Origin origin = store.origin(copy).orElse(Origin.UNKNOWN);
            boolean marked = !origin.tokenHash().isEmpty();
            return store.read(copy, content -> {
                var keys = new BootstrapKeys(plain);
                try {
                    String checksum =
                            Format.of(copy.name()).read(content, marked || today.isEmpty() ? plain : keys, progress);
                    return new Verification.Good(
                            copy, checksum, origin, marked ? Set.of(origin.tokenHash()) : keys.tokenHashes(), today);
                } catch (Damaged e) {
                    return new Verification.Damaged(copy, Causes.message(e));
                }
            });
        } catch (Failure e) {
            return new Verification.Unreadable(copy, e);
        }
    }

    void warnOfToken(Verification.Good good) {
        if (good.needsAnotherToken()) {
            reporter.report(new BackupEvent.NeedsAnotherToken(good.copy(), good.tokenHashes(), good.todaysTokenHash()));
        }
    }
}
