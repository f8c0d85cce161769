package io.etcdsnapshot.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.check.Verify;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.AtOption;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.DeletedOption;
import io.etcdsnapshot.cli.option.MetricsFileOption;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Gauges;
import io.etcdsnapshot.cli.output.JournalReport;
import io.etcdsnapshot.cli.output.Metrics;
import io.etcdsnapshot.cli.output.MetricsFile;
import io.etcdsnapshot.cli.output.OutputFormat;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.Verifications;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.format.Wrapper;
import io.etcdsnapshot.journal.read.ChainCheck;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        header = "Read stored snapshots in full, and check that they would restore.",
        description = """
                It checks the encoding, the SHA-256 checksum, every page and the summary of each copy, all of them by
                default, and exits 1 if any is damaged or suspect. SNAPSHOT is a name, a location, a file's path or
                latest. Without --identity, only the stored bytes of an encrypted copy are checked. It works with etcd
                and the API server down. With no SNAPSHOT, it checks the journal's chains too. With --scheduled, an empty store is an error.
                """,
        footer = {
            "sudo etcd-snapshot verify",
            "sudo etcd-snapshot verify --store s3 latest",
            "etcd-snapshot verify ./copied.db -o json"
        })
public final class VerifyCommand extends MonitoredCommand {
    @Option(names = "--verify-ping-url", hidden = true)
    @SuppressWarnings("unused") // MonitoringOptions reads it by its name.
    private Optional<Secret> pingUrl = Optional.empty();

    @Mixin
    private final MetricsFileOption metricsFile = new MetricsFileOption();

    @Mixin
    private final StoreOption store = new StoreOption();

    @Mixin
    private final DeletedOption deleted = new DeletedOption();

    @Mixin
    private final ClusterOption cluster = new ClusterOption();

    @Mixin
    private final AtOption at = new AtOption();

    @Parameters(paramLabel = "[SNAPSHOT...]")
    private List<String> names = List.of();

    @Override
    public StoreChoice stores() {
        return StoreChoice.toRead(deleted);
    }

    @Override
    public Set<Concern> concerns() {
        return Set.of(Concern.SERIES, Concern.IDENTITY, Concern.TOKEN, Concern.JOURNAL);
    }

    @Override
    public List<String> snapshots() {
        return names;
    }

    @Override
    public Conclusion run(Invocation call) {
        MetricsFile metrics = metrics(metricsFile.file(), call);
        List<StoreId> stores = call.wiring().storeIds(store.toRead());
        // Only the JSON and YAML forms have the hashes, which take a second walk over the pages.
        Database.Depth depth =
                call.shared().format() == OutputFormat.TABLE ? Database.Depth.PAGES : Database.Depth.HASHES;
        Supplier<Metrics<?>> ofNoResult = () -> Gauges.ofVerify(stores, Verify.Result.NOTHING);
        SnapshotFilter wanted = metrics.around(() -> call.wanted(store, cluster, at), ofNoResult);
        Verify.Result result = metrics.around(
                () -> call.wiring().verify().run(names, wanted, depth, copy -> call.printRow(Verifications.line(copy))),
                ofNoResult);
        ChainCheck.Result journal = names.isEmpty() && wanted.filter().series().isEmpty()
                ? metrics.around(
                        () -> call.wiring()
                                .chainCheck()
                                .run(
                                        wanted.filter().stores(),
                                        wanted.cluster(),
                                        chain -> call.printRow(JournalReport.line(chain))),
                        ofNoResult)
                : ChainCheck.Result.NOTHING;
        call.wiring()
                .evidence()
                .keep(
                        result,
                        journal,
                        names.isEmpty()
                                && wanted.filter().series().isEmpty()
                                && wanted.at().isEmpty());

        var failures = new ArrayList<>(result.unlisted());
        monitoring.unreadFlags(call.host()).ifPresent(failures::add);
        failures.addAll(result.missing());
        if (monitoring.isScheduled() && names.isEmpty() && failures.isEmpty()) {
            stores.stream()
                    .filter(id -> result.copies().stream()
                            .noneMatch(each -> each.copy().store().equals(id)))
                    .forEach(id -> failures.add(Failure.of(
                            "the store " + id + " has no snapshots to verify", "run `etcd-snapshot doctor`")));
        }
        // A store that is down has been named already.
        failures.addAll(result.unlisted().isEmpty() ? journal.unlisted() : List.of());
        metrics.write(Gauges.ofVerify(stores, result).and(Gauges.ofChains(journal)))
                .ifPresent(failures::add);
        call.print(() -> "", () -> Results.withErrors(json(result, journal), failures));

        if (!result.unopened().isEmpty()) {
            call.console()
                    .info(
                            result.unopened().size() + " of " + result.copies().size()
                                    + " copies are encrypted, and only their stored bytes were checked. With --identity, their content is checked too.");
        }
        List<Verification> bad = result.failed();
        if (!bad.isEmpty()) {
            failures.add(
                    Failure.of(bad.size() + " of " + result.copies().size() + " copies failed the check", cure(bad)));
        }
        if (!journal.failed().isEmpty()) {
            failures.add(Failure.of(
                    journal.failed().size() + " of "
                            + Text.count(journal.chains().size(), "chain") + " of the journal failed the check",
                    "the moments behind the fault need another store's copy, or a later base"));
        }
        if (!bad.isEmpty() || !journal.failed().isEmpty()) {
            return Conclusion.ofCheck(failures);
        } else if (!result.excused().isEmpty()) {
            call.console()
                    .warn(result.excused().size() + " of " + result.copies().size()
                            + " copies are archived, and were not checked.");
        } else if (result.copies().isEmpty() && failures.isEmpty()) {
            call.console().warn("There are no snapshots to verify.");
        }
        return Conclusion.of(
                failures, result.missing().isEmpty() && !result.copies().isEmpty());
    }

    private static ObjectNode json(Verify.Result result, ChainCheck.Result journal) {
        ObjectNode json = Json.object().set("copies", Json.array(result.copies(), Verifications::json));
        return journal.chains().isEmpty()
                ? json
                : json.set("chains", Json.array(journal.chains(), JournalReport::json));
    }

    private static String cure(List<Verification> bad) {
        if (bad.stream().anyMatch(Verification.Damaged.class::isInstance)) {
            return "take a new snapshot, and delete those marked BAD by their location";
        }
        return switch (bad.getFirst()) {
            case Verification.Unsealed _ -> "`etcd-snapshot download` makes a snapshot of a member's database";
            case Verification.Unreadable unreadable ->
                unreadable.isArchived()
                        ? "have the store bring them back first"
                        : Wrapper.caused(unreadable.cause())
                                ? "they are not known to be damaged, so do as their lines say"
                                : "they could not be read, so try again";
            case Verification.Encrypted closed
            when !closed.isChecked() -> "they are encrypted, so give --identity for each of their recipients";
            case Verification.Intact _, Verification.Damaged _, Verification.Encrypted _ ->
                "a suspect copy restores, but may not hold the cluster's state; delete it once you have a good one";
        };
    }
}
