package io.etcdsnapshot.journal.read;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What can be recovered of one cluster from one store's journals.
 *
 * @param location empty if the store's settings are unusable
 * @param periods by the node that kept them, each one's oldest first
 * @param lag how long ago the newest of them ends; absent if there is none
 * @param awaited how long this node's journal has been running, if it has one
 * @param size of all its chains, in bytes
 * @param hasFirstChain whether it still has the first chain that some journal of this cluster made
 * @param otherClusters the ids of those whose spans are left out
 * @param suspicion against the newest base, if that is why the periods end
 */
public record Coverage(
        StoreId store,
        String location,
        SortedMap<String, List<Period>> periods,
        Optional<Duration> lag,
        Optional<Duration> awaited,
        long size,
        boolean hasFirstChain,
        List<String> otherClusters,
        Optional<String> suspicion,
        Optional<Failure> failure) {

    /** One for each store that takes the journal, or none if there is no journal. */
    public static List<Coverage> of(
            JournalCatalog journals, ClusterChoice clusters, Set<StoreId> stores, Optional<String> cluster) {
        List<JournalCatalog.Holding> holdings = journals.inUse(stores);
        List<StoredCopy> bases = JournalCatalog.basesOf(holdings);
        Optional<Lineage> chosen = Optional.of(bases)
                .filter(not(List::isEmpty))
                .flatMap(_ -> Attempt.of(() -> clusters.among(bases, cluster, ClusterChoice.Purpose.WATCH))
                        .value());
        Predicate<Span> ours = span -> chosen.filter(
                        known -> clusters.examiner().ownerOf(span.base().stored(), known) == Ownership.OURS)
                .isPresent();
        Instant now = journals.now();
        // Only of this node's journal is it known which stores it should reach.
        Optional<Instant> start = cluster.isPresent() ? Optional.empty() : journals.startOnThisNode();
        return holdings.stream().map(holding -> of(holding, ours, start, now)).toList();
    }

    /** Of any one cluster, in a catalog that has one store. Empty if that has no journal. */
    public static Optional<Coverage> of(JournalCatalog journals, Examiner examiner, Lineage cluster) {
        Predicate<Span> ours = span -> examiner.ownerOf(span.base().stored(), cluster) == Ownership.OURS;
        return journals.inUse(Set.of()).stream()
                .findFirst()
                .map(holding -> of(holding, ours, Optional.empty(), journals.now()));
    }

    private static Coverage of(
            JournalCatalog.Holding holding, Predicate<Span> ours, Optional<Instant> start, Instant now) {
        List<Span> spans = Span.longestOf(holding.spans().stream()
                .filter(span -> span.base().isGood() && ours.test(span))
                .toList());
        var periods = new TreeMap<String, List<Period>>();
        spans.stream()
                .collect(groupingBy(span -> span.chain().id().node()))
                .forEach((node, kept) -> periods.put(node, periodsOf(kept)));
        return new Coverage(
                holding.folder().id(),
                Attempt.of(() -> holding.folder().location("")).value().orElse(""),
                periods,
                spans.stream()
                        .map(Span::end)
                        // What a wrong clock has dated must not hide that the journal has stopped.
                        .filter(end -> end.isBefore(now.plus(Copy.CLOCK_TOLERANCE)))
                        .max(naturalOrder())
                        .map(end -> end.isAfter(now) ? Duration.ZERO : Duration.between(end, now)),
                start.map(time -> Duration.between(time, now).abs()),
                holding.chains().stream().mapToLong(Chain::size).sum(),
                spans.stream().anyMatch(span -> span.chain().number() == 1),
                holding.spans().stream()
                        .filter(span -> span.base().isGood() && !ours.test(span))
                        .flatMap(span -> span.base().stored().origin().cluster().label().stream())
                        .distinct()
                        .toList(),
                holding.spans().stream()
                        .filter(span -> holding.folder().id().equals(StoreId.LOCAL) || ours.test(span))
                        .map(Span::base)
                        .max(comparing(Chain.Base::time))
                        .filter(not(Chain.Base::isGood))
                        .map(base -> base.verdict().objection()),
                holding.failure());
    }

    private static List<Period> periodsOf(List<Span> spans) {
        var periods = new ArrayList<Period>();
        // Within one journal they follow in the order of their chains, whatever its clock has done.
        Map<String, Instant> starts = spans.stream()
                .collect(toMap(
                        span -> span.chain().journal(), span -> span.base().time(), (first, _) -> first));
        for (Span span : spans.stream()
                .sorted(comparing(each -> starts.getOrDefault(each.chain().journal(), Instant.MIN)))
                .toList()) {
            if (!periods.isEmpty()) {
                periods.add(gap(periods.getLast(), span));
            }
            periods.addAll(span.periods());
        }
        return periods;
    }

    private static Period gap(Period before, Span after) {
        String noted = after.chain().note().map(ChainNote::gap).orElse("");
        Instant end = after.base().time();
        return new Period(
                Period.Kind.GAP,
                before.to().isAfter(end) ? end : before.to(),
                end,
                before.lastRevision(),
                after.base().revision(),
                noted.isEmpty() ? "the store has nothing that joins the two" : noted);
    }

    public long gaps() {
        return all().filter(period -> period.kind() == Period.Kind.GAP).count();
    }

    public Optional<Instant> oldest() {
        return all().map(Period::from).min(naturalOrder());
    }

    private Stream<Period> all() {
        return periods.values().stream().flatMap(List::stream);
    }

    /** As {@link #isBehind}, but only where a journal is in use. One that has just begun is given that long to get there. */
    boolean isOverdue(Duration limit) {
        return failure.isPresent()
                || lag.or(() -> awaited)
                        .filter(behind -> behind.compareTo(limit) > 0)
                        .isPresent();
    }

    public boolean isBehind(Duration limit) {
        return lag.map(behind -> behind.compareTo(limit) > 0).orElse(true);
    }
}
