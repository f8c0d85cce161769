package io.etcdsnapshot.journal.read;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNullElseGet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.read.Moment;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.text.Text;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The journals in all the stores, for the commands that read. Each store is listed once, when it is first needed. */
public final class JournalCatalog implements Moment.Search {

    /** One store's part. */
    record Holding(JournalFolder folder, List<Chain> chains, List<Span> spans, Optional<Failure> failure) {}

    private final List<JournalFolder> folders;
    private final String node;
    private final OwnCluster own;
    private final Clock clock;
    private final Reporter reporter;
    private final Map<StoreId, Holding> listed = new ConcurrentHashMap<>();

    public JournalCatalog(List<JournalFolder> folders, String node, OwnCluster own, Clock clock, Reporter reporter) {
        this.node = node;
        this.folders = folders;
        this.own = own;
        this.clock = clock;
        this.reporter = reporter;
    }

    /** @param only empty for all */
    List<Holding> in(Set<StoreId> only) {
        List<JournalFolder> chosen = folders.stream()
                .filter(folder -> only.isEmpty() || only.contains(folder.id()))
                .toList();
        return Task.map(chosen, chosen.size(), folder -> {
            Holding holding = requireNonNullElseGet(listed.get(folder.id()), () -> list(folder));
            listed.put(folder.id(), holding);
            return holding;
        });
    }

    private static Holding list(JournalFolder folder) {
        Attempt<List<Chain>> listing = Attempt.of(() -> Chain.allIn(folder));
        List<Chain> chains = listing.value().orElse(List.of());
        return new Holding(
                folder,
                chains,
                Span.allOf(chains),
                listing.failure().map(failure -> folder.id().blame(failure.within("the journal cannot be listed"))));
    }

    /** None unless one of them has a journal: whoever has never run one needs no right to list it. */
    List<Holding> inUse(Set<StoreId> only) {
        List<Holding> holdings = in(only);
        return hasAny(holdings) || hasAny(in(Set.of(StoreId.LOCAL))) ? holdings : List.of();
    }

    private static boolean hasAny(List<Holding> holdings) {
        return holdings.stream().anyMatch(holding -> !holding.chains().isEmpty());
    }

    static List<Span> spansOf(List<Holding> holdings) {
        return holdings.stream().flatMap(holding -> holding.spans().stream()).toList();
    }

    static List<Failure> failuresOf(List<Holding> holdings) {
        return holdings.stream().flatMap(holding -> holding.failure().stream()).toList();
    }

    /** True of the spans of the cluster that was named, or else of this node's. If that is unknown, it is true of all. */
    Predicate<Span> ofCluster(Optional<String> named, List<Span> all) {
        List<Origin> origins = all.stream().map(span -> span.base().origin()).toList();
        String start = named.orElseGet(
                () -> origins.stream().allMatch(origin -> origin.clusterId().isEmpty()) ? "" : own.id(origins));
        PlainClusters plain = plainClustersOf(all);
        return span -> !plain.isStrangerTo(node, span)
                && (span.base().origin().clusterId().isEmpty()
                        || span.base().origin().clusterId().startsWith(start));
    }

    private PlainClusters plainClustersOf(List<Span> spans) {
        return PlainClusters.of(Stream.concat(spans.stream(), spansOf(in(Set.of(StoreId.LOCAL))).stream())
                .toList());
    }

    /** Without those of other plain etcd clusters, which no cluster id would keep out. */
    List<Span> ofOneEtcd(List<Span> spans) {
        PlainClusters plain = plainClustersOf(spans);
        plain.requireDecidedFor(node);
        if (!plain.strangersTo(node).isEmpty()) {
            reporter.warn("Passing over the journal of " + Text.some(plain.strangersTo(node))
                    + ", which is of another etcd; --node-name "
                    + plain.strangersTo(node).getFirst() + " chooses that.");
        }
        return spans.stream().filter(span -> !plain.isStrangerTo(node, span)).toList();
    }

    Instant now() {
        return clock.instant();
    }

    /** Of whichever cluster. */
    public long highestRevision() {
        return spansOf(in(Set.of())).stream()
                .mapToLong(Span::lastRevision)
                .max()
                .orElse(0);
    }

    /** The latest time that can be recovered of a cluster, in the stores that have been listed by now. */
    public Optional<Instant> newestListed(String clusterId) {
        Instant now = now();
        return spansOf(List.copyOf(listed.values())).stream()
                .filter(span -> Ownership.isOurs(clusterId, span.base().origin()))
                .flatMap(span -> span.reachTo(now, now).stream())
                .max(naturalOrder());
    }

    @Override
    public Moment.Ways to(Point point, Set<StoreId> stores) {
        List<Holding> holdings = stores.isEmpty() ? List.of() : in(stores);
        return new Moment.Ways(
                new MomentSearch(ofOneEtcd(spansOf(holdings)), point).moments(now()),
                hasAny(holdings),
                failuresOf(holdings));
    }
}
