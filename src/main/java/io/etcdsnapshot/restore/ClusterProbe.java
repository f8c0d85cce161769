package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.config.EtcdSettings;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.etcd.MemberStatus;
import io.etcdsnapshot.etcd.Peers;
import io.etcdsnapshot.journal.read.JournalCatalog;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Asks whatever can tell how things stand now. On the day of a restore, any of them may be broken. */
public record ClusterProbe(
        EtcdSettings settings, EtcdClient etcd, Stores stores, JournalCatalog journals, Reporter reporter) {
    private static final Duration LIMIT = Duration.ofSeconds(10);
    /** Of each store. A remote one takes a request for each. */
    private static final int NEWEST = 20;

    public long highestKnown() {
        return highestKnown(ask(
                settings.distribution().dataDir().map(data -> EtcdDataDir.of(data, Optional.empty())), false));
    }

    /** The highest revision of this member, of the recent snapshots and of the journal. */
    public long highestKnown(MemberState present) {
        try (Task<Optional<Long>> journaled =
                Task.start(() -> within("the journal's revisions", journals::highestRevision))) {
            long stored = stores.all().stream()
                    .flatMap(store -> within("the revisions in " + store.id(), () -> highestIn(store)).stream())
                    .reduce(present.revision().orElse(0), Math::max);
            return Math.max(stored, journaled.join().orElse(0L));
        }
    }

    /** The latest time that the journal can give of a cluster, if {@link #highestKnown} has found it in time. */
    Optional<Instant> journaledUntil(Origin cluster) {
        return journals.newestListed(cluster);
    }

    /** The stores whose journal it has not found out about. */
    List<StoreId> journalsNotSeen() {
        return journals.unlisted();
    }

    public MemberState ask(Optional<EtcdDataDir> site) {
        return ask(
                site,
                site.flatMap(here -> reporter.attempt("etcd's state", here::isEtcdRunning))
                        .orElse(false));
    }

    private MemberState ask(Optional<EtcdDataDir> site, boolean running) {
        // With no address to go by, whatever answers on the usual port may be another etcd.
        Optional<Map.Entry<MemberStatus, List<Member>>> answer =
                (running && settings.isDiscovered()) || !settings.endpoints().isEmpty()
                        ? within(
                                "etcd's status",
                                () -> etcd.use(member -> Map.entry(
                                        member.status(), member.sender().etcd().members())))
                        : Optional.empty();
        Optional<MemberStatus> live = answer.map(Map.Entry::getKey);
        Optional<DatabaseHead> own = site.flatMap(here -> here.head(reporter));
        OptionalLong revision = LongStream.concat(
                        live.stream().mapToLong(MemberStatus::revision),
                        site.stream().flatMapToLong(here -> here.liveRevision(reporter).stream()))
                .max();
        return new MemberState(
                revision,
                live.map(MemberStatus::version)
                        .or(() -> own.map(DatabaseHead::version))
                        .flatMap(EtcdVersion::parse),
                live.isPresent(),
                answer.map(Map.Entry::getValue)
                        .filter(listed -> running
                                && listed.stream()
                                        .noneMatch(member -> member.peerUrls().isEmpty()))
                        .or(() -> own.map(DatabaseHead::members))
                        .orElse(List.of()));
    }

    /** The refusal to go on, if any of these members is up. */
    static Optional<Failure> stillAnswering(List<Member> members, String advice) {
        List<String> names =
                Task.map(
                                members,
                                members.size() + 1,
                                member -> Optional.of(member).filter(Peers::isListening))
                        .stream()
                        .flatMap(Optional::stream)
                        .map(InitialCluster::nameOf)
                        .toList();
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of(Failure.of(
                        "a member of the old cluster still answers (" + String.join(", ", names) + ")", advice));
    }

    /** The same database in a store that other nodes can reach, if there is such a copy and they can open it too. */
    Copy mostShared(Verification.Intact source) {
        Copy copy = source.copy();
        if (stores.remote().stream().anyMatch(store -> store.id().equals(copy.store()))) {
            return copy;
        }
        return stores.remote().stream()
                .filter(store -> !stores.formatOf(store).encrypts())
                .flatMap(store -> within(
                        "the copy in " + store.id(),
                        () -> store.find(stores.formatOf(store).nameFor(copy.name()))
                                .filter(twin -> StoredCopy.alone(store, twin)
                                        .summary()
                                        .map(summary ->
                                                summary.fingerprint().database().sha256())
                                        .equals(Optional.of(source.checksum()))))
                        .flatMap(twin -> twin)
                        .stream())
                .findFirst()
                .orElse(copy);
    }

    private static long highestIn(Store store) {
        List<Copy> newest = store.list().reversed().stream().limit(NEWEST).toList();
        return Task.map(newest, store.parallelism(), store::summary).stream()
                .flatMap(summary -> summary.flatMap(Summary::state).stream())
                .map(Summary.State::revision)
                .reduce(0L, Math::max);
    }

    private <T> Optional<T> within(String wanted, Supplier<T> question) {
        try (Task<T> answer = Task.start(question)) {
            return reporter.attempt(
                    wanted, () -> answer.join(LIMIT).orElseThrow(() -> Failure.of("there was no answer in time")));
        }
    }
}
