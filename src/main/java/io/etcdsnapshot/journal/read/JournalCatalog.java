package io.etcdsnapshot.journal.read;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.JournalBases;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainListing;
import io.etcdsnapshot.journal.format.ClockEra;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.SegmentName;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.read.Moment;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.blob.Transient;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The journals in all the stores, for the commands that read. Each store is listed once, when it is first needed. */
public final class JournalCatalog implements Moment.Search, JournalBases {
    /** One store's part. */
    record Holding(JournalFolder folder, List<Chain> chains, List<Span> spans, Optional<Failure> failure) {}

    private final List<JournalFolder> folders;
    private final Catalog catalog;
    private final Clock clock;
    private final Map<StoreId, Holding> listed = new ConcurrentHashMap<>();
    private final Map<StoreId, Attempt<List<StoredCopy>>> bases = new ConcurrentHashMap<>();

    public JournalCatalog(List<JournalFolder> folders, Catalog catalog, Clock clock) {
        this.folders = folders;
        this.catalog = catalog;
        this.clock = clock;
    }

    /** For a command that waits for a journal to catch up. */
    public void forget() {
        listed.clear();
        bases.clear();
    }

    /** @param only empty for all */
    private List<Holding> holdings(Set<StoreId> only) {
        List<JournalFolder> chosen = folders.stream()
                .filter(folder -> only.isEmpty() || only.contains(folder.id()))
                .toList();
        return Task.map(chosen, chosen.size(), folder -> {
            Holding holding = requireNonNullElseGet(listed.get(folder.id()), () -> list(folder));
            listed.put(folder.id(), holding);
            return holding;
        });
    }

    private Holding list(JournalFolder folder) {
        Attempt<List<Chain>> listing =
                Attempt.of(() -> ChainListing.of(folder, basesIn(folder), _ -> true, ChainListing.Depth.NEEDED)
                        .chains());
        List<Chain> chains = listing.value().orElse(List.of());
        return new Holding(
                folder,
                chains,
                Span.allOf(chains),
                listing.failure().map(failure -> folder.id().blame(failure.within("the journal cannot be listed"))));
    }

    private List<StoredCopy> basesIn(JournalFolder folder) {
        Attempt<List<StoredCopy>> found = requireNonNullElseGet(
                bases.get(folder.id()),
                () -> Attempt.of(() -> folder.listBases().stream()
                        .map(copy -> catalog.get(folder.bases(), copy))
                        .toList()));
        bases.put(folder.id(), found);
        return found.orThrow();
    }

    @Override
    public List<Supplier<List<StoredCopy>>> bases() {
        return folders.stream()
                .<Supplier<List<StoredCopy>>>map(folder -> () -> basesIn(folder))
                .toList();
    }

    @Override
    public long lastRevisionBehind(StoredCopy base, Instant by) {
        return spansOf(holdings(Set.of(base.copy().store()))).stream()
                .filter(span -> span.base().stored().equals(base))
                .flatMap(span -> span.segments().stream().map(SegmentFile::name))
                .filter(segment -> !segment.until().isAfter(by))
                .mapToLong(SegmentName::to)
                .max()
                .orElse(0);
    }

    /** None unless one of them has a journal: whoever has never run one needs no right to list it. */
    List<Holding> inUse(Set<StoreId> only) {
        List<Holding> holdings = holdings(only);
        return holdings.stream().anyMatch(this::hasAJournal)
                        || startOnThisNode().isPresent()
                ? holdings
                : List.of();
    }

    private boolean hasAJournal(Holding holding) {
        return !holding.chains().isEmpty()
                || Attempt.of(() -> basesIn(holding.folder()))
                        .value()
                        .filter(not(List::isEmpty))
                        .isPresent();
    }

    /** Why it is unknown whether a store has a journal, where that is no lack of rights. */
    public Optional<Failure> troubleWith(StoreId store) {
        return failuresOf(holdings(Set.of(store))).stream()
                .filter(Transient::caused)
                .findFirst();
    }

    /** When a journal began here, as far back as its disk tells. It may never have got as far as a base. */
    Optional<Instant> startOnThisNode() {
        return holdings(Set.of(StoreId.LOCAL)).stream()
                .flatMap(disk -> disk.chains().stream()
                        .flatMap(chain -> chain.bases().stream().map(Chain.Base::time))
                        .min(naturalOrder())
                        .or(() -> startWithNoBase(disk))
                        .stream())
                .findFirst();
    }

    /** One that has had to drop all its chains must not pass for one that has just begun. */
    private static Optional<Instant> startWithNoBase(Holding disk) {
        return disk.chains().stream().anyMatch(Chain::wasDropped)
                ? Optional.of(Instant.EPOCH)
                : disk.folder().lastChanged();
    }

    static List<Span> spansOf(List<Holding> holdings) {
        return holdings.stream().flatMap(holding -> holding.spans().stream()).toList();
    }

    static List<StoredCopy> basesOf(List<Holding> holdings) {
        return spansOf(holdings).stream()
                .map(span -> span.base().stored())
                .distinct()
                .toList();
    }

    static List<Failure> failuresOf(List<Holding> holdings) {
        return holdings.stream().flatMap(holding -> holding.failure().stream()).toList();
    }

    Instant now() {
        return clock.instant();
    }

    /** Of whichever cluster. */
    public long highestRevision() {
        return spansOf(holdings(Set.of())).stream()
                .mapToLong(Span::lastRevision)
                .max()
                .orElse(0);
    }

    /** The stores whose journal has not been listed by now, or cannot be. */
    public List<StoreId> unlisted() {
        return folders.stream()
                .map(JournalFolder::id)
                .filter(store -> Optional.ofNullable(listed.get(store))
                        .filter(holding -> holding.failure().isEmpty())
                        .isEmpty())
                .toList();
    }

    /** The latest good time that can be recovered of a cluster, in the stores that have been listed by now. */
    public Optional<Instant> newestListed(Origin cluster) {
        Instant now = now();
        return spansOf(List.copyOf(listed.values())).stream()
                .filter(span -> span.base().isGood()
                        && Ownership.of(cluster, span.base().stored().origin()) == Ownership.OURS)
                .flatMap(span -> span.reachTo(now, now).stream())
                .max(naturalOrder());
    }

    @Override
    public Moment.Journals in(Set<StoreId> stores) {
        List<Holding> holdings = stores.isEmpty() ? List.of() : holdings(stores);
        // The node's disk may know of a step that no store has got yet.
        List<ClockEra> eras = ClockEra.allOf(
                holdings(Stream.concat(stores.stream(), Stream.of(StoreId.LOCAL))
                                .collect(toSet()))
                        .stream()
                        .flatMap(holding -> holding.chains().stream())
                        .toList());
        return new Moment.Journals(
                basesOf(holdings),
                (point, wanted) -> new MomentSearch(
                                spansOf(holdings).stream()
                                        .filter(span -> wanted.test(span.base().stored()))
                                        .map(span -> span.within(eras))
                                        .toList(),
                                point)
                        .moments(now()),
                (snapshot, time) -> eras.stream()
                        .anyMatch(era -> era.mayPutAfter(snapshot.created(), time)
                                && snapshot.name().seriesOn(era.node()).isPresent()),
                failuresOf(holdings));
    }
}
