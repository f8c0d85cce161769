package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.backup.IncludedKeys;
import io.etcdsnapshot.backup.Shipment;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainListing;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.local.LocalStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sends one store the bases that it lacks. */
final class BaseUploader {
    private final StoreRoute route;
    private final JournalFolder folder;
    private final SegmentUploader notes;
    private final Bases bases;
    private final JournalDisk journal;
    private final Reporter reporter;
    private final Map<ChainId, CostlyWork> uploads = new HashMap<>();

    BaseUploader(StoreRoute route, SegmentUploader notes, Bases bases) {
        this.route = route;
        this.folder = route.folder();
        this.notes = notes;
        this.bases = bases;
        this.journal = bases.journal();
        this.reporter = bases.reporter();
    }

    void sendMissing(Runnable onSent) {
        folder.tryAgain();
        ChainListing stored = journal.listingOf(folder, ChainListing.Depth.NEEDED);
        for (Chain chain : journal.begunChains().reversed()) {
            List<Chain.Base> there = stored.chain(chain.id()).map(Chain::bases).orElse(List.of());
            // A bad one holds the name, and can be replaced only where we may delete.
            if (there.stream()
                    .noneMatch(base -> base.isUsable() || route.terms().appendOnly())) {
                chain.usableBase().ifPresent(base -> {
                    uploads.computeIfAbsent(chain.id(), _ -> new CostlyWork(bases.clock()))
                            .run(() -> {
                                there.stream().map(Chain.Base::copy).forEach(folder.bases()::remove);
                                send(chain, base);
                            });
                    uploads.remove(chain.id());
                    onSent.run();
                });
            }
        }
    }

    private void send(Chain chain, Chain.Base base) {
        LocalStore disk = journal.folder().bases();
        SnapshotName name = base.copy().name();
        Summary summary =
                base.stored().summary().orElseThrow(() -> Failure.of(base.copy().location() + " has no summary"));
        notes.note(chain.id(), chain.note().orElseThrow());
        long plainSize = summary.fingerprint().database().size() + Checksum.LENGTH;
        try (var shipment = new Shipment(
                name,
                GrowingFile.whole(disk.path(name), summary),
                plainSize,
                route.stores(),
                bases.scratchBeside(plainSize),
                reporter)) {
            var _ = shipment.sendTo(folder.bases(), new Marks(summary.origin(), Map.of()), keysFor(summary));
        }
    }

    /** Trouble with them never costs the base, and today's are of no use with one that was taken under another token. */
    private Optional<KeyBundle> keysFor(Summary base) {
        var keys = IncludedKeys.of(route.terms().includesKeys(), route.keys());
        keys.gathered()
                .failure()
                .ifPresent(cause -> reporter.warn(
                        "A base goes to the store " + folder.id() + " without the node's keys: " + cause.sentence()));
        return keys.bundle()
                .filter(bundle -> bundle.token()
                        .map(TokenHash::of)
                        .map(base.origin().tokenHash()::equals)
                        .orElse(true));
    }
}
