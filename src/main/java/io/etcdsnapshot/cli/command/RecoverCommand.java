package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.DryRunOption;
import io.etcdsnapshot.cli.option.ExcludeOption;
import io.etcdsnapshot.cli.option.NamespaceOption;
import io.etcdsnapshot.cli.option.SelectionOptions;
import io.etcdsnapshot.cli.option.WriteOptions;
import io.etcdsnapshot.cli.output.RecoveryReport;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.JournalReader;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.recover.Export;
import io.etcdsnapshot.recover.Recovery;
import io.etcdsnapshot.recover.Wanted;
import io.etcdsnapshot.recover.deletion.DeletionSearch;
import io.etcdsnapshot.recover.rule.Options;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "recover",
        header = "Put objects or a namespace back into the running cluster.",
        description = """
                It creates what is missing through the API server, with the namespaces, CRDs and volumes
                that those need, and leaves to a controller what that will make again. With -n and no
                KIND, it takes the whole namespace. It never deletes, and replaces an object only with
                --overwrite. It holds back what could make a controller destroy data or run a finished task
                again, and then exits 3. The data on volumes is not in a snapshot.
                """,
        footer = {
            "sudo etcd-snapshot recover latest -n shop --dry-run",
            "sudo etcd-snapshot recover latest secret db -n shop",
            "sudo etcd-snapshot recover latest secret db -n shop --before-deletion",
            "sudo etcd-snapshot recover latest --at 14:00 configmap settings -n shop --overwrite",
            "sudo etcd-snapshot recover latest -n shop --to-namespace shop-copy --exclude cronjobs",
            "etcd-snapshot recover ./monday.db -n shop --export ./shop"
        })
public final class RecoverCommand extends ObjectCommand {
    @Mixin
    private final NamespaceOption namespace = new NamespaceOption();

    @Mixin
    private final SelectionOptions selection = new SelectionOptions();

    @Mixin
    private final ExcludeOption exclude = new ExcludeOption();

    @Mixin
    private final DryRunOption dryRun = new DryRunOption();

    @Mixin
    private final WriteOptions writing = new WriteOptions();

    @Option(
            names = "--overwrite",
            description =
                    "Also replace the selected objects that differ from the snapshot's, but never a volume or a claim.")
    @Source(file = InFile.NEVER)
    private boolean overwrite;

    @Option(
            names = "--before-deletion",
            description =
                    "Make latest the moment before the last burst of deletions among the selected objects. It needs a journal.")
    @Source(file = InFile.NEVER)
    private boolean beforeDeletion;

    @Option(names = "--with-status", description = "Put the status of custom resources back too.")
    @Source(file = InFile.NEVER)
    private boolean withStatus;

    @Option(
            names = "--to-namespace",
            paramLabel = "NAME",
            converter = NamespaceOption.Valid.class,
            description = "Make copies in this namespace, with their own addresses and empty volumes.")
    @Source(file = InFile.NEVER)
    private Optional<String> toNamespace = Optional.empty();

    @Option(
            names = "--export",
            paramLabel = "DIR",
            description = "Write the objects as YAML files into this new directory, and leave the cluster alone.")
    @Source(file = InFile.NEVER)
    private Optional<Path> exportTo = Optional.empty();

    @Option(names = "--show-secrets", description = "With --export, write the Secrets too.")
    @Source(file = InFile.NEVER)
    private boolean showsSecrets;

    @Parameters(paramLabel = "SNAPSHOT [KIND [NAME...]]")
    private List<String> operands = List.of();

    @Override
    public List<String> snapshots() {
        return operands.stream().limit(1).toList();
    }

    @Override
    public Duration apiLimit() {
        return writing.patience();
    }

    @Override
    public Conclusion run(Invocation call) {
        ObjectSelection objects = objects();
        var wanted = new Wanted(objects, exclude.objects(), toNamespace);
        Optional<Export> export = export(call);
        Options options = writing.options(dryRun.isOn(), overwrite, withStatus, cluster.id());
        Snapshots all = snapshots(call);
        Optional<DeletionSearch.Accident> accident =
                beforeDeletion ? Optional.of(lastAccident(objects, all, call)) : Optional.empty();
        Snapshots snapshots = accident.map(found -> all.at(found.before())).orElse(all);
        try (ClusterState state = snapshots.open(operands.getFirst(), _ -> true)) {
            Recovery recovery = call.wiring().recovery(state, options);
            try {
                export.ifPresentOrElse(files -> recovery.export(wanted, files), () -> recovery.run(wanted));
            } catch (Interrupted e) {
                Interrupted.despite(() -> report(state, recovery, call));
                call.console()
                        .info(
                                export.isPresent()
                                        ? "The export is not whole. Remove it, and run this again."
                                        : "Run the same command again to do the rest.");
                throw e;
            }
            RecoveryReport report = report(state, recovery, call);
            accident.ifPresent(found -> adviseOn(found, report, call));
            return Conclusion.of(report.errors(), recovery.isPartlyDone());
        }
    }

    private Optional<Export> export(Invocation call) {
        if (call.options().isOnCommandLine("--export") && exportTo.isEmpty()) {
            throw Failure.usage("--export is empty", "name a new directory");
        } else if (exportTo.isPresent() && (overwrite || withStatus)) {
            throw Failure.usage(
                    "--overwrite and --with-status need a cluster, which --export leaves alone", "leave them out");
        } else if (exportTo.isEmpty() && showsSecrets) {
            throw Failure.usage(
                    "--show-secrets applies only to --export", "leave it out; Secrets are recovered all the same");
        }
        return exportTo.map(directory -> new Export(directory, showsSecrets));
    }

    private static void adviseOn(DeletionSearch.Accident accident, RecoveryReport report, Invocation call) {
        if (!report.errors().isEmpty()) {
            call.console()
                    .info("If you delete anything before you run this again, give --at-revision "
                            + (accident.start().revision() - 1)
                            + " in place of --before-deletion, which would find that deletion.");
        } else if (!report.hasWritten()) {
            call.console()
                    .warn("Nothing of that deletion is missing. For the one before it, add --at "
                            + accident.start().time().minusMillis(1) + ".");
        }
    }

    private DeletionSearch.Accident lastAccident(ObjectSelection objects, Snapshots snapshots, Invocation call) {
        if (!operands.getFirst().equals("latest") || snapshots.wanted().at().orElse(null) instanceof Point.Revision) {
            throw Failure.usage(
                    "--before-deletion applies only to latest, and finds the revision itself",
                    "name the snapshot as latest, and leave --at-revision out");
        }
        try (JournalReader journal = call.wiring().journalReader(snapshots)) {
            DeletionSearch.Accident accident = new DeletionSearch(journal, objects).find();
            ChangeSearch.Change start = accident.start();
            call.console()
                    .info("The deletion of "
                            + start.effect().key()
                            + (accident.objects() == 1
                                    ? ""
                                    : " and " + Text.count(accident.objects() - 1, "other object"))
                            + " began "
                            + (start.late() ? "some time before " : "at ") + start.time() + ", with revision "
                            + start.revision() + ".");
            accident.cutOff()
                    .ifPresent(earlier -> call.console()
                            .warn(earlier.effect().key()
                                    + " was deleted just before, and is not brought back, since some of the others"
                                    + " were written after that. Run this again with --at " + earlier.time()
                                    + " for it."));
            if (!accident.outdated().isEmpty()) {
                call.console()
                        .warn("That moment is before the last edit of "
                                + Text.some(accident.outdated().stream()
                                        .map(String::valueOf)
                                        .toList())
                                + ". For the last state of such an object, recover it by itself, with --overwrite.");
            }
            if (!accident.certain()) {
                call.console()
                        .warn(
                                "The journal lacks some of the time since then, so there may have been a later deletion.");
            }
            return accident;
        }
    }

    private ObjectSelection objects() {
        if (operands.isEmpty()
                || (operands.size() == 1 && namespace.name().isEmpty() && !(beforeDeletion && selection.isGiven()))) {
            throw Failure.usage(
                    "recover takes a snapshot, and what to recover from it",
                    "name a namespace with -n, or a KIND and a NAME; `all -A` is everything that is missing");
        }
        return selection.objectsToWrite(name(), operands.subList(1, operands.size()), namespace);
    }

    private RecoveryReport report(ClusterState state, Recovery recovery, Invocation call) {
        var report = new RecoveryReport(
                state, recovery.fates(), dryRun.isOn(), exportTo.isPresent(), toNamespace.isPresent());
        try (Screen screen = call.screen()) {
            report.print(screen, call.shared().format(), writing.listed(recovery.named()));
        }
        call.console().info(report.summary());
        report.advice().forEach(call.console()::info);
        return report;
    }
}
