package io.etcdsnapshot.cli.command;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.DeletedOption;
import io.etcdsnapshot.cli.option.DryRunOption;
import io.etcdsnapshot.cli.option.MomentOptions;
import io.etcdsnapshot.cli.option.RestoreOptions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.option.YesOption;
import io.etcdsnapshot.cli.output.PlanText;
import io.etcdsnapshot.cli.output.RestoreReport;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.config.RecordKeeping;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.restore.Ending;
import io.etcdsnapshot.restore.Plan;
import io.etcdsnapshot.restore.Restore;
import io.etcdsnapshot.restore.RestoreProgress;
import io.etcdsnapshot.restore.RestoreRequest;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        header = "Bring the cluster back to a snapshot.",
        description = """
                It checks the snapshot against this node, shows its plan and asks. Then it stops etcd, puts the restored
                data in place and starts etcd again. The old data is kept, and a step that fails is rolled back. If it is
                cut short, run it again. SNAPSHOT is a name, a location, a file's path, or latest for the newest good one.
                On k3s, it goes into SQLite or etcd, whichever the server's config will start, and a state.db is a SNAPSHOT too.
                The k3s and RKE2 path has not run on a real server.
                """,
        footer = {
            "sudo etcd-snapshot restore latest --dry-run",
            "sudo etcd-snapshot restore latest --at 14:00",
            "sudo etcd-snapshot restore --rejoin",
            "sudo etcd-snapshot restore ./snapshot.db --data-dir /var/lib/etcd --member etcd-1 --yes"
        })
public final class RestoreCommand implements Subcommand {

    @Option(
            names = "--rejoin",
            description =
                    "On each other k3s or RKE2 server: move its etcd data aside, so that it joins the restored one.")
    @Source(file = InFile.NEVER)
    private boolean rejoin;

    @Option(
            names = "--undo",
            description = "Go back to the old data. In SNAPSHOT's place, give the directory that the restore named.")
    @Source(file = InFile.NEVER)
    private boolean undo;

    @Option(
            names = "--resume",
            description = "Finish a restore that was cut short. In SNAPSHOT's place, give its directory.")
    @Source(file = InFile.NEVER)
    private boolean resume;

    @Mixin
    private final YesOption yes = new YesOption();

    @Mixin
    private final DryRunOption dryRun = new DryRunOption();

    @Mixin
    private final RestoreOptions how = new RestoreOptions();

    @Mixin
    private final StoreOption store = new StoreOption();

    @Mixin
    private final DeletedOption deleted = new DeletedOption();

    @Mixin
    private final ClusterOption cluster = new ClusterOption();

    @Mixin
    private final MomentOptions at = new MomentOptions();

    @Parameters(paramLabel = "SNAPSHOT")
    private List<String> names = List.of();

    @Override
    public StoreChoice stores() {
        return StoreChoice.toRead(deleted);
    }

    @Override
    public Set<Concern> concerns() {
        return Set.of(
                Concern.RESTORE,
                Concern.SERIES,
                Concern.FREE_SPACE,
                Concern.IDENTITY,
                Concern.TOKEN,
                Concern.LOCK,
                Concern.RECORDS,
                Concern.JOURNAL,
                Concern.ETCD);
    }

    @Override
    public boolean usesStores() {
        return !undo && !resume;
    }

    @Override
    public Map<String, String> impliedFlags(Map<String, String> given, List<String> operands, Host host) {
        boolean namesADirectory = Stream.of("undo", "resume").anyMatch(given::containsKey)
                && operands.size() == 1
                && Files.isDirectory(host.absolute(operands.getFirst()));
        return namesADirectory ? RestoreProgress.flagsFor(host.absolute(operands.getFirst()), host) : Map.of();
    }

    @Override
    public List<String> snapshots() {
        return names;
    }

    @Override
    public Conclusion run(Invocation call) {
        if (names.size() != (rejoin ? 0 : 1)
                || Stream.of(rejoin, undo, resume).filter(on -> on).count() > 1) {
            throw Failure.usage(
                    "restore takes one snapshot's name, location or path, or latest, or --rejoin alone, or a directory with --undo or --resume");
        } else if (rejoin) {
            requireOnly("--rejoin", call.options(), "--no-service", "--service");
        } else if (resume) {
            requireOnly("--resume", call.options());
        } else if (undo) {
            requireOnly(
                    "--undo",
                    call.options(),
                    "--no-service",
                    "--bump-revision",
                    "--member",
                    "--single-member",
                    "--initial-cluster",
                    "--wal-dir",
                    "--etcd-version",
                    "--accept-unreadable-secrets");
        }
        var plans = new ArrayList<Plan>();
        var planText = new ArrayList<String>();
        Predicate<Plan> approves = plan -> {
            plans.add(plan);
            planText.addAll(PlanText.of(plan, call.host().clock()));
            return approves(planText, call);
        };
        Restore restore = call.wiring().restore();
        RestoreRequest request = how.request(
                names.stream().findFirst(),
                call.wanted(store, cluster, at),
                dryRun.isOn(),
                call.options(),
                call.host());
        Ending ending = resume
                ? restore.resume(call.host().absolute(names.getFirst()), approves)
                : undo ? restore.undo(request, approves) : restore.run(request, approves);
        if (ending instanceof Ending.Restored restored && restored.seen().works()) {
            reconcile(call);
        }
        List<Failure> failures = failuresOf(ending).stream().toList();
        call.print(
                () -> "\n" + String.join("\n", RestoreReport.lines(plans.getFirst(), ending)) + "\n",
                () -> Results.withErrors(RestoreReport.json(plans.getFirst(), ending, planText), failures));
        return Conclusion.of(failures, true);
    }

    private void requireOnly(String mode, Options options, String... fit) {
        List<String> idle = Stream.of(how, store, deleted, cluster, at)
                .flatMap(mixin -> options.onCommandLine(mixin).stream())
                .map(OptionInfo::spelling)
                .filter(not(Set.of(fit)::contains))
                .toList();
        if (!idle.isEmpty()) {
            throw Failure.usage(idle.getFirst() + " does not apply to " + mode, "leave it out");
        }
    }

    private boolean approves(List<String> plan, Invocation call) {
        plan.forEach(call::printRow);
        if (!dryRun.isOn()) {
            yes.require(() -> String.join("\n", plan) + "\n", call.shared().format(), call.console());
        }
        return !dryRun.isOn();
    }

    /** The records went back with everything else. What this run's clients have learned is of the old cluster. */
    private static void reconcile(Invocation call) {
        if (call.settings().recordKeeping() == RecordKeeping.ON) {
            try (var afresh =
                    new Wiring(call.settings(), StoreChoice.ALL, false, KubeApi.BRIEFLY, call.host(), call.console())) {
                Attempt<Reconciler.Result> result =
                        Attempt.of(() -> afresh.reconcile().run(false));
                result.failure()
                        .or(() -> result.orThrow().failures().stream().findFirst())
                        .map(BackupEvent.RecordsOutOfDate::new)
                        .ifPresent(call.console()::report);
            }
        }
    }

    private static Optional<Failure> failuresOf(Ending ending) {
        return switch (ending) {
            case Ending.NotCarriedOut _ -> Optional.empty();
            case Ending.Restored restored -> restored.seen().trouble();
            case Ending.Undone undone -> undone.trouble();
            case Ending.Prepared _ ->
                Optional.of(Failure.of("the snapshot is prepared, but not restored", "run the etcdutl command"));
        };
    }
}
