package io.etcdsnapshot.journal.write;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.backup.IncludedKeys;
import io.etcdsnapshot.backup.Shipment;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.SegmentName;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.local.LocalStore;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Supplier;

/** Keeps one named store in step with the journal on disk. Segments and bases go separately, so that no base holds up a change. */
public final class JournalUploader {
    /** While a store is down, no more are remembered than this. Comparing it with the disk finds the rest. */
    private static final int MOST_WAITING = 20_000;

    /**
     * The way to a store.
     *
     * @param stores with that one alone chosen
     * @param keys the node's, for a store that includes them
     */
    public record Route(JournalFolder folder, Stores stores, Supplier<Optional<KeyBundle>> keys) {
        StoreFormat terms() {
            return stores.formatOf(stores.find(folder.id()).orElseThrow());
        }
    }

    private record Parcel(ChainNote note, SegmentFile.Sealed file) {}

    private final Route route;
    private final JournalFolder folder;
    private final Bases bases;
    private final JournalDisk journal;
    private final Reporter reporter;
    private final Map<ChainId, CostlyWork> baseUploads = new HashMap<>();

    /** The newest chain goes first, and each in its order, since a segment is of no use without the one before. */
    private final NavigableSet<Parcel> waiting = new ConcurrentSkipListSet<>(
            Comparator.<Parcel>comparingLong(parcel -> -parcel.note().number())
                    .thenComparingLong(parcel -> parcel.file().name().number())
                    .thenComparing(parcel -> parcel.file().name().checksum()));

    private final Set<ChainId> noted = ConcurrentHashMap.newKeySet();

    JournalUploader(Route route, Bases bases) {
        this.route = route;
        this.folder = route.folder();
        this.bases = bases;
        this.journal = bases.journal();
        this.reporter = bases.reporter();
    }

    StoreId store() {
        return folder.id();
    }

    /** Returns false if it has dropped what was waiting, so that the store must be compared with the disk. */
    boolean add(ChainNote note, SegmentFile.Sealed file) {
        boolean fits = waiting.size() < MOST_WAITING;
        if (!fits) {
            waiting.clear();
        }
        waiting.add(new Parcel(note, file));
        return fits;
    }

    boolean hasSentAll() {
        return waiting.isEmpty();
    }

    void sendSegments() {
        while (!waiting.isEmpty()) {
            waiting.stream().findFirst().ifPresent(parcel -> {
                folder.tryAgain();
                send(parcel.note(), parcel.file());
                waiting.remove(parcel);
            });
        }
    }

    private void send(ChainNote note, SegmentFile.Sealed file) {
        byte[] content;
        try {
            content = file.content(Identities.NONE);
        } catch (IOException e) {
            if (journal.markSpoiled(file.chain())) {
                reporter.warn(
                        "Part of the chain "
                                + journal.folder().location(file.chain().toString())
                                + " is missing or damaged. If it is the newest, a new one begins; `etcd-snapshot verify` tells more.");
            }
            return;
        } catch (Failure e) {
            // Most likely it has expired. If not, the next comparison finds it again.
            reporter.debug("Not sending " + file.path() + ": " + e.sentence());
            return;
        }
        note(file.chain(), note);
        var _ = SegmentFile.Sealed.write(folder, route.terms(), file.chain(), file.name(), content);
    }

    private void note(ChainId chain, ChainNote note) {
        if (!noted.contains(chain)) {
            folder.put(chain.note(), note.bytes());
            noted.add(chain);
        }
    }

    /**
     * Finds what the store lacks, sends the bases among that, and removes what has expired.
     *
     * @param onMissing told once the missing segments are waiting
     */
    void compare(Runnable onMissing, Expiry expiry) {
        folder.tryAgain();
        List<Chain> own = journal.chains().stream()
                .filter(chain -> chain.note().isPresent() && !chain.segments().isEmpty())
                .toList();
        // Those that are sent during the listing would look missing.
        Set<SegmentName.Id> underWay =
                waiting.stream().map(parcel -> parcel.file().name().id()).collect(toSet());
        List<Chain> stored = Chain.allIn(folder);

        noted.clear();
        stored.stream().filter(chain -> chain.note().isPresent()).map(Chain::id).forEach(noted::add);
        Set<SegmentName.Id> held = stored.stream()
                .flatMap(chain -> chain.segments().stream())
                .map(file -> file.name().id())
                .collect(toSet());
        for (Chain chain : own) {
            for (SegmentFile file : chain.segments()) {
                if (file instanceof SegmentFile.Sealed sealed
                        && !held.contains(file.name().id())
                        && !underWay.contains(file.name().id())) {
                    waiting.add(new Parcel(chain.note().orElseThrow(), sealed));
                }
            }
        }
        onMissing.run();
        if (!route.terms().appendOnly()) {
            expire(stored, own, expiry);
        }
        for (Chain chain : own.reversed()) {
            List<Chain.Base> there = stored.stream()
                    .filter(twin -> twin.id().equals(chain.id()))
                    .flatMap(twin -> twin.bases().stream())
                    .toList();
            // A bad one holds the name, and can be replaced only where we may delete.
            if (there.stream()
                    .noneMatch(base -> base.isUsable() || route.terms().appendOnly())) {
                chain.usableBase().ifPresent(base -> {
                    baseUploads
                            .computeIfAbsent(chain.id(), _ -> new CostlyWork(bases.clock()))
                            .run(() -> {
                                there.stream().map(Chain.Base::copy).forEach(folder.bases()::remove);
                                sendBase(chain, base);
                            });
                    baseUploads.remove(chain.id());
                });
            }
        }
    }

    private void expire(List<Chain> stored, List<Chain> own, Expiry expiry) {
        for (Chain chain : expiry.among(Expiry.ours(stored, own))) {
            // One that is still on disk would only be sent again.
            if (own.stream().noneMatch(mine -> mine.id().equals(chain.id()))) {
                chain.remove();
                reporter.info("Removed the chain " + chain.location() + ", which is older than --keep.");
            }
        }
    }

    private void sendBase(Chain chain, Chain.Base base) {
        LocalStore disk = journal.folder().bases();
        SnapshotName name = base.copy().name();
        Summary summary =
                base.stored().summary().orElseThrow(() -> Failure.of(base.copy().location() + " has no summary"));
        note(chain.id(), chain.note().orElseThrow());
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
                        "A base goes to the store " + store() + " without the node's keys: " + cause.sentence()));
        return keys.bundle()
                .filter(bundle -> bundle.token()
                        .map(TokenHash::of)
                        .map(base.origin().tokenHash()::equals)
                        .orElse(true));
    }
}
