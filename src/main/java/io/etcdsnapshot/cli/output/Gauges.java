package io.etcdsnapshot.cli.output;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.check.FleetRow;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.check.LastChecks;
import io.etcdsnapshot.check.Verify;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.drill.DrillResult;
import io.etcdsnapshot.drill.Drills;
import io.etcdsnapshot.etcd.Fullness;
import io.etcdsnapshot.journal.read.ChainCheck;
import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The metrics of each command that a timer runs. No two commands share a name, since one collector reads all their files. */
public final class Gauges {
    public static Metrics<?> ofStatus(List<Freshness> stores, Duration maxAge) {
        return freshness(new Metrics<>(stores, Freshness::store), store -> store, maxAge);
    }

    /** A cluster that has been replaced has no sample by which an alert could take it for stale. */
    public static Metrics<?> ofFleet(List<FleetRow> worstFirst, Duration maxAge) {
        // Two etcds that nothing can tell apart have one id. The worse row stands for both, since a sample must not
        // come twice.
        var seen = new HashSet<List<?>>();
        List<FleetRow> rows = worstFirst.stream()
                .filter(row -> seen.add(List.of(row.freshness().store(), row.folder(), row.cluster())))
                .toList();
        List<FleetRow> live = rows.stream().filter(not(FleetRow::replaced)).toList();
        return freshness(byCluster(live), FleetRow::freshness, maxAge)
                .ifKnown(
                        "last_copy_good",
                        "Whether the cluster's very last copy is good.",
                        row -> row.verdict().map(last -> last.isGood() ? 1L : 0L))
                .and(journal(
                        byCluster(live.stream()
                                .filter(row -> row.journal().isPresent())
                                .toList()),
                        row -> row.journal().orElseThrow()))
                .and(byCluster(rows.stream().filter(FleetRow::replaced).toList())
                        .whether("replaced", "Whether a reinstall has replaced the cluster.", FleetRow::replaced));
    }

    /** Many a Prometheus has a label {@code cluster} of its own. */
    private static Metrics<FleetRow> byCluster(List<FleetRow> rows) {
        return new Metrics<>(rows, row -> row.freshness().store())
                .label("folder", FleetReport::folder)
                .label("cluster_id", row -> row.cluster().orElse(""));
    }

    private static <T> Metrics<T> freshness(Metrics<T> metrics, Function<T, Freshness> of, Duration maxAge) {
        return metrics.whether(
                        "store_up",
                        "Whether the store could be read.",
                        row -> of.apply(row).failure().isEmpty())
                .number("files", "Snapshots in the store.", row -> of.apply(row).count())
                .number("size_bytes", "Their total size.", row -> of.apply(row).size())
                .ifKnown(
                        "suspect_files",
                        "How many of this cluster's are suspect.",
                        row -> of.apply(row).count(Verdict.Suspect.class))
                .ifKnown(
                        "damaged_files",
                        "How many of this cluster's can be told to be damaged without reading them.",
                        row -> of.apply(row).count(Verdict.Damaged.class))
                .number(
                        "newest_timestamp_seconds",
                        "When the newest good snapshot was taken; 0 if there is none.",
                        row -> timestamp(of.apply(row).newest()))
                .number(
                        "newest_age_seconds",
                        "Its age at the time of the check; -1 if there is none.",
                        row -> of.apply(row).age().map(Duration::toSeconds).orElse(-1L))
                .number("max_age_seconds", "The limit on that age.", _ -> maxAge.toSeconds())
                .whether(
                        "stale",
                        "Whether that snapshot is missing or older than the limit.",
                        row -> of.apply(row).stale())
                .ifKnown(
                        "verified_timestamp_seconds",
                        "When a verify, on any machine, last found no fault; 0 if none has.",
                        of.andThen(last(LastChecks::verified)))
                .ifKnown("drilled_timestamp_seconds", "The same of a drill.", of.andThen(last(LastChecks::drilled)))
                .ifKnown(
                        "booted_timestamp_seconds",
                        "The same of a drill that started an etcd.",
                        of.andThen(last(LastChecks::booted)))
                .start("checked_timestamp_seconds", "When the store was checked.");
    }

    private static Function<Freshness, Optional<Long>> last(Function<LastChecks, Optional<Instant>> time) {
        return store -> store.checks()
                .map(checks -> time.apply(checks).map(Instant::getEpochSecond).orElse(0L));
    }

    /** By these labels an alert knows a machine again when its exporter has moved to another Pod or address. */
    public static Metrics<?> ofMachine(String node, String machine) {
        return new Metrics<>(List.of(StoreId.LOCAL), store -> store)
                .label("node_name", _ -> node)
                .label("machine", _ -> machine)
                .number("node_info", "The machine on which status ran.", _ -> 1);
    }

    public static Metrics<?> ofJournal(List<Coverage> stores) {
        return journal(new Metrics<>(stores, Coverage::store), store -> store);
    }

    private static <T> Metrics<T> journal(Metrics<T> metrics, Function<T, Coverage> of) {
        return metrics.number(
                        "journal_lag_seconds",
                        "How long ago the newest recoverable moment was, at the time of the check; -1 if there is none.",
                        row -> of.apply(row).lag().map(Duration::toSeconds).orElse(-1L))
                .number(
                        "journal_oldest_timestamp_seconds",
                        "The oldest recoverable moment; 0 if there is none.",
                        row -> of.apply(row)
                                .oldest()
                                .map(Instant::getEpochSecond)
                                .orElse(0L))
                .number(
                        "journal_gaps",
                        "The gaps between the two.",
                        row -> of.apply(row).gaps())
                .number(
                        "journal_size_bytes",
                        "The size of all bases and segments.",
                        row -> of.apply(row).size());
    }

    public static Metrics<?> ofChains(ChainCheck.Result result) {
        Map<StoreId, List<ChainCheck.Checked>> chains = result.chains().stream()
                .collect(groupingBy(ChainCheck.Checked::store, TreeMap::new, Collectors.toList()));
        return new Metrics<>(List.copyOf(chains.entrySet()), Map.Entry::getKey)
                .number(
                        "verify_chains",
                        "The journal's chains that the last verify checked.",
                        store -> store.getValue().size())
                .number(
                        "verify_failed_chains",
                        "Those that did not pass.",
                        store -> store.getValue().stream()
                                .filter(chain -> chain.problem().isPresent())
                                .count());
    }

    /** The outcome is absent if the save was cut short. */
    public static Metrics<?> ofSave(List<StoreId> stores, Optional<Outcome> outcome) {
        Function<StoreId, Optional<Copy>> copy = store -> outcome.stream()
                .flatMap(done -> done.saved().stream())
                .filter(saved -> saved.store().equals(store))
                .findFirst();
        boolean suspect = outcome.filter(done -> !done.suspicions().isEmpty()).isPresent();
        return new Metrics<>(stores, store -> store)
                .whether(
                        "save_success",
                        "Whether the last save gave the store a good copy.",
                        store -> !suspect && copy.apply(store).isPresent())
                .whether("save_suspect", "Whether its snapshot was suspect.", _ -> suspect)
                .number(
                        "save_errors",
                        "The errors of the whole run, those of pruning included.",
                        _ -> outcome.map(done -> done.failures().size()).orElse(1))
                .number(
                        "save_size_bytes",
                        "The size of the copy; 0 if there is none.",
                        store -> copy.apply(store).map(Copy::size).orElse(0L))
                .start("save_timestamp_seconds", "When the last save began.")
                .duration("save_duration_seconds");
    }

    /** Each store has the same samples, and none if etcd has not told. */
    public static Metrics<?> ofFullness(List<StoreId> stores, Optional<Fullness> etcd) {
        return new Metrics<>(etcd.isPresent() ? stores : List.of(), store -> store)
                .ifKnown(
                        "etcd_size_bytes",
                        "The size of etcd's database at the last save.",
                        _ -> etcd.map(Fullness::size))
                .ifKnown(
                        "etcd_quota_bytes",
                        "The size at which etcd takes no more writes.",
                        _ -> etcd.flatMap(Fullness::quota))
                .whether(
                        "etcd_nospace",
                        "Whether etcd had raised its NOSPACE alarm.",
                        _ -> etcd.filter(Fullness::hasNoSpaceAlarm).isPresent());
    }

    public static Metrics<?> ofVerify(List<StoreId> stores, Verify.Result result) {
        List<StoreId> all = Stream.concat(
                        stores.stream(),
                        result.copies().stream().map(each -> each.copy().store()))
                .distinct()
                .toList();
        List<Verification> failed = result.failed();
        List<Verification> checked =
                result.copies().stream().filter(not(result.excused()::contains)).toList();
        return new Metrics<>(all, store -> store)
                .whether(
                        "verify_success",
                        "Whether the last verify checked copies in the store, and all of them passed.",
                        store -> result.missing().isEmpty() && in(store, checked) > 0 && in(store, failed) == 0)
                .number("verify_copies", "The copies that it checked.", store -> in(store, checked))
                .number("verify_failed_copies", "Those that did not pass, for any reason.", store -> in(store, failed))
                .number(
                        "verify_suspect_copies",
                        "Those that are intact, but suspect.",
                        store -> in(
                                store,
                                failed.stream().filter(Verification::isSuspect).toList()))
                .number(
                        "verify_unopened_copies",
                        "Those that are encrypted, and passed on their stored bytes alone.",
                        store -> in(store, result.unopened()))
                .start("verify_timestamp_seconds", "When the last verify began.")
                .duration("verify_duration_seconds");
    }

    public static Metrics<?> ofDrill(Drills drills) {
        return new Metrics<>(drills.results(), DrillResult::store)
                .and(new Metrics<>(drills.passedOver(), store -> store)
                        .whether("drill_passed_over", "Whether the drill had no key for the store.", _ -> true))
                .whether("drill_success", "Whether no step of the drill failed.", DrillResult::passed)
                .whether("drill_booted", "Whether an etcd started on the restored data.", DrillResult::booted)
                .start("drill_timestamp_seconds", "When the drill ran.")
                .number(
                        "drill_duration_seconds",
                        "How long it took, rounded up.",
                        drill -> Metrics.seconds(drill.took()))
                .number(
                        "drill_snapshot_timestamp_seconds",
                        "When its snapshot was taken; 0 if there was none.",
                        drill -> timestamp(drill.source().map(Verification.Intact::copy)))
                .number(
                        "drill_revision",
                        "That snapshot's revision.",
                        drill -> drill.contents().map(Contents::revision).orElse(0L))
                .number(
                        "drill_keys",
                        "Its live keys.",
                        drill -> drill.contents().map(Contents::keys).orElse(0L));
    }

    private static long in(StoreId store, List<Verification> copies) {
        return copies.stream().filter(each -> each.copy().store().equals(store)).count();
    }

    private static long timestamp(Optional<Copy> copy) {
        return copy.map(found -> found.created().getEpochSecond()).orElse(0L);
    }

    private Gauges() {}
}
