package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainListing;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.store.JournalFolder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Shows that the stores can stand in for chains on the disk, by reading their copies back. A store that gives no answer cannot. */
final class StoredTwins {
    private final List<JournalFolder> stores;
    private final Reporter reporter;

    /** Their locations, so that none is downloaded again each minute. */
    private final Set<String> damaged = new HashSet<>();

    StoredTwins(List<JournalFolder> stores, Reporter reporter) {
        this.stores = stores;
        this.reporter = reporter;
    }

    /** Nothing is read until each is listed somewhere. */
    boolean standInFor(List<Chain> own) {
        List<List<Chain>> twins = own.stream().map(this::twinsOf).toList();
        return twins.stream().noneMatch(List::isEmpty)
                && twins.stream().allMatch(ofOne -> ofOne.stream().anyMatch(this::readsBack));
    }

    private List<Chain> twinsOf(Chain own) {
        stores.forEach(JournalFolder::tryAgain);
        return stores.stream()
                .flatMap(store -> Attempt.of(() -> ChainListing.of(store, own.id()::equals, ChainListing.Depth.NEEDED))
                        .value()
                        .flatMap(stored -> stored.chain(own.id()))
                        .stream())
                .filter(twin -> StoreMirror.isWhollyIn(twin, own) && !damaged.contains(twin.location()))
                .toList();
    }

    private boolean readsBack(Chain twin) {
        Attempt<Boolean> intact = Attempt.of(() -> twin.sealed().stream().allMatch(SealedFile::matchesItsName)
                && twin.usableBase().stream().allMatch(base -> base.stored().matchesItsSummary()));
        if (!intact.value().orElse(true)) {
            damaged.add(twin.location());
            reporter.warn(
                    "The chain " + twin.location()
                            + " is damaged, so it cannot stand in for the one on this node's disk. Run `etcd-snapshot verify`.");
        }
        return intact.value().orElse(false);
    }
}
