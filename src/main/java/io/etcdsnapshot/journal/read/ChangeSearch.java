package io.etcdsnapshot.journal.read;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.reverseOrder;
import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.format.NoIdentity;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.journal.format.Position;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds what one cluster's journals say of some keys. It reads each stretch of time in one store only, the cheapest. */
public final class ChangeSearch {
    /** Of a journal that runs, on a machine that may be busy. */
    private static final Duration USUAL_LAG = Duration.ofSeconds(30);

    /**
     * One write or deletion of a key.
     *
     * @param time when it arrived
     * @param earliest when it may have been committed, which is before that if it arrived late
     */
    public record Change(long revision, Instant time, Instant earliest, StoreId store, Revision.Effect effect) {
        public boolean late() {
            return earliest.isBefore(time);
        }

        /** For keeping. It no longer tells a write from a deletion. */
        public Change withoutValue() {
            return new Change(
                    revision,
                    time,
                    earliest,
                    store,
                    new Revision.Effect(effect.key(), Optional.empty(), effect.version()));
        }
    }

    private record Listed(JournalFolder folder, SegmentFile file) {}

    private record Source(JournalFolder folder, List<SegmentFile> newestFirst) {}

    private final List<Span> spans;
    private final Map<ChainId, Chain> chains = new HashMap<>();
    private final Identities identities;
    private final Reporter reporter;
    private final Instant until;
    private final Map<StoreId, Failure> failures = new TreeMap<>();

    public ChangeSearch(
            JournalCatalog journals,
            ClusterChoice clusters,
            SnapshotFilter wanted,
            Identities identities,
            Reporter reporter) {
        this.reporter = reporter;
        // Before the listing, however long that takes.
        Instant now = journals.now();
        List<JournalCatalog.Holding> holdings = wanted.filter().series().isPresent()
                ? List.of()
                : journals.inUse(wanted.filter().stores());
        holdings.forEach(holding -> holding.failure()
                .ifPresent(failure -> failures.put(holding.folder().id(), failure)));
        holdings.forEach(holding -> holding.chains().forEach(chain -> chains.putIfAbsent(chain.id(), chain)));
        this.identities = identities;
        this.until = wanted.time().filter(now::isAfter).orElse(now);
        List<StoredCopy> bases = JournalCatalog.basesOf(holdings);
        Lineage cluster = bases.isEmpty() ? Lineage.ANY : clusters.among(bases, wanted.cluster(), wanted.purpose());
        this.spans = readable(JournalCatalog.spansOf(holdings).stream()
                .filter(span -> clusters.examiner().ownerOf(span.base().stored(), cluster) == Ownership.OURS)
                .toList());
    }

    /** A node does not have the key to its own encrypted stores, and need not: its disk has the same. */
    private List<Span> readable(List<Span> all) {
        List<Span> open = all.stream()
                .filter(span -> !span.isEncrypted() || !identities.isEmpty())
                .toList();
        return open.isEmpty() ? all : open;
    }

    /** The one whose definitions and keys help to read the changes. Empty if there is no journal. */
    public Optional<StoredCopy> newestBase() {
        return spans.stream()
                .max(comparing((Span span) -> span.base().isGood())
                        .thenComparing(span -> span.base().time())
                        .thenComparing(span -> span.chain().folder().id(), reverseOrder()))
                .map(span -> span.base().stored());
    }

    /** One for each time at which a chain began, from the cheapest store, and the newest first. */
    public SequencedMap<Instant, StoredCopy> bases() {
        var byTime = new TreeMap<Instant, StoredCopy>();
        spans.stream()
                .sorted(comparing((Span span) -> !span.chain().folder().isOnDisk())
                        .thenComparing(span -> span.chain().folder().id()))
                .forEach(span ->
                        byTime.putIfAbsent(span.base().time(), span.base().stored()));
        return byTime.reversed();
    }

    /** Whether it has every change from some time up to the one that is wanted, or up to now. */
    public boolean isUnbrokenSince(Instant time) {
        return spans.stream()
                .anyMatch(span -> !span.base().time().minusSeconds(1).isAfter(time)
                        && !span.end().plus(lagOf(span)).isBefore(until));
    }

    /** How far behind it may be, with nothing amiss. A store hears of a real change soon, and else only once in the idle interval. */
    private Duration lagOf(Span span) {
        if (isOnThisNode(span)) {
            return span.segments().stream().anyMatch(SegmentFile.Tail.class::isInstance)
                    ? USUAL_LAG
                    : Period.EXACT_WITHIN;
        }
        boolean diskTellsMore = spans.stream()
                .anyMatch(own -> isOnThisNode(own)
                        && own.chain().journal().equals(span.chain().journal()));
        return diskTellsMore ? Duration.ZERO : Period.IDLE_INTERVAL.plus(USUAL_LAG);
    }

    private static boolean isOnThisNode(Span span) {
        return span.chain().folder().id().equals(StoreId.LOCAL);
    }

    /** As above, since its oldest base. */
    public boolean isUnbroken() {
        return spans.stream()
                .map(span -> span.base().time())
                .min(naturalOrder())
                .map(this::isUnbrokenSince)
                .orElse(true);
    }

    /** The stretches of time of which it has every change, oldest first. */
    public List<Reach> reaches() {
        return Reach.of(
                Span.longestOf(
                        spans.stream().filter(span -> span.base().isGood()).toList()),
                this::seemsToRun);
    }

    /** When the journal was last heard from, if it seems to run on. */
    public Optional<Instant> lastHeardIfRunning() {
        return reaches().reversed().stream()
                .findFirst()
                .filter(Reach::isUpToDate)
                .map(Reach::to);
    }

    /** A journal that has gone on to a chain which does not continue this span has more to tell, even if that is of a wiped etcd. */
    private boolean seemsToRun(Span span) {
        return !span.end().plus(lagOf(span)).isBefore(until)
                && chains.values().stream()
                        .noneMatch(chain ->
                                chain.journal().equals(span.chain().journal()) && chain.number() > span.lastChain());
    }

    /** What could not be listed or read, and so may hold more. There is one for each store at most. */
    public List<Failure> failures() {
        return List.copyOf(failures.values());
    }

    /**
     * Hands over the changes that arrived between two times, newest first, for as long as the taker returns true.
     *
     * @param gist what is to be kept of each until its turn comes. A file is read from its start, and may hold many.
     */
    public <T> void visit(Predicate<Key> keys, Instant from, Instant to, Function<Change, T> gist, Predicate<T> taker) {
        var seen = new HashSet<Map.Entry<Long, Long>>();
        List<Source> sources = sources(from, to);
        LongConsumer progress = ReadAhead.progress(
                sources.stream()
                        .flatMap(source -> source.newestFirst().stream())
                        .toList(),
                Transfer.SEARCHING,
                reporter);
        for (Source source : sources) {
            StoreId store = source.folder().id();
            try (var files = new ReadAhead(source.folder(), source.newestFirst(), identities, progress)) {
                while (files.hasNext()) {
                    var found = new ArrayList<T>();
                    // A roll that stands in for this file may have newer revisions, whose turn has passed.
                    long last = files.nextName().to();
                    boolean isSound = readNext(files, source.folder(), (item, before) -> {
                        if (item instanceof Item.Arrival arrival
                                && arrival.revision().number() <= last
                                && !arrival.time().isBefore(from)
                                && !arrival.time().isAfter(to)) {
                            changesIn(arrival, before, keys, store, seen)
                                    .map(gist)
                                    .forEach(found::add);
                        }
                    });
                    if (isSound && !found.reversed().stream().allMatch(taker)) {
                        return;
                    }
                }
            }
        }
    }

    private static Stream<Change> changesIn(
            Item.Arrival arrival,
            Position before,
            Predicate<Key> keys,
            StoreId store,
            Set<Map.Entry<Long, Long>> seen) {
        Revision revision = arrival.revision();
        List<Revision.Effect> effects = revision.effects().stream()
                .filter(effect -> keys.test(effect.key()))
                .toList();
        // Two nodes cut their segments in different places.
        return effects.isEmpty() || !seen.add(Map.entry(revision.number(), revision.digest()))
                ? Stream.empty()
                : effects.stream()
                        .map(effect -> new Change(
                                revision.number(),
                                arrival.time(),
                                before.isLate(arrival) ? before.until() : arrival.time(),
                                store,
                                effect));
    }

    /** Returns whether the file could be read, and was sound. */
    private boolean readNext(ReadAhead files, JournalFolder folder, Segment.Visitor visitor) {
        try {
            var _ = files.next(visitor);
            return true;
        } catch (NoIdentity e) {
            failures.putIfAbsent(
                    folder.id(),
                    Failure.of(
                            "the journal in " + folder.location("") + " is encrypted",
                            "give the right private key's file with --identity"));
        } catch (IOException e) {
            failures.putIfAbsent(folder.id(), Failure.of(Causes.message(e), "try another store with --store"));
        } catch (Failure e) {
            failures.putIfAbsent(folder.id(), e);
        }
        return false;
    }

    private List<Listed> oldestFirst(List<Listed> files) {
        return WrittenOrder.of(
                        files.stream()
                                .sorted(comparingLong(each -> each.file().name().last()))
                                .toList(),
                        each -> requireNonNull(chains.get(each.file().chain())),
                        each -> each.file().name().until())
                .stream()
                .map(WrittenOrder.Dated::part)
                .toList();
    }

    /** The segments to read, newest first, in batches of one store. */
    private List<Source> sources(Instant from, Instant to) {
        var taken = new ArrayList<Span>();
        var files = new ArrayList<Listed>();
        for (Span span : Span.longestOf(spans).stream()
                .sorted(comparing((Span each) -> !each.chain().folder().isOnDisk())
                        .thenComparing(each -> each.chain().folder().id()))
                .toList()) {
            List<Span> alike = taken.stream().filter(span::overlapsInTime).toList();
            span.between(from, to).stream()
                    .filter(file -> file.name().to() > file.name().from())
                    .filter(file -> alike.stream()
                            .noneMatch(other -> other.has(file.name().from())
                                    && other.has(file.name().to())))
                    .forEach(file -> files.add(new Listed(span.chain().folder(), file)));
            taken.add(span);
        }

        var sources = new ArrayList<Source>();
        for (Listed each : oldestFirst(files).reversed()) {
            if (sources.isEmpty() || !sources.getLast().folder().equals(each.folder())) {
                sources.add(new Source(each.folder(), new ArrayList<>()));
            }
            sources.getLast().newestFirst().add(each.file());
        }
        return sources;
    }
}
