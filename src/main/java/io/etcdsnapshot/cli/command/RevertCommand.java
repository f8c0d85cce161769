package io.etcdsnapshot.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.DecryptionOption;
import io.etcdsnapshot.cli.option.DeletedOption;
import io.etcdsnapshot.cli.option.DryRunOption;
import io.etcdsnapshot.cli.option.EndOptions;
import io.etcdsnapshot.cli.option.ExcludeOption;
import io.etcdsnapshot.cli.option.NamespaceOption;
import io.etcdsnapshot.cli.option.SelectionOptions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.option.WriteOptions;
import io.etcdsnapshot.cli.option.YesOption;
import io.etcdsnapshot.cli.output.RevertReport;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.recover.Revert;
import io.etcdsnapshot.recover.RevertOptions;
import io.etcdsnapshot.recover.Wanted;
import io.etcdsnapshot.recover.window.ObjectList;
import io.etcdsnapshot.recover.window.Window;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "revert",
        header = "Take back the changes of a window of time, and no others.",
        description = """
                It merges the state before the window, the state after it and the live object, field by field, so later \
                changes stay. A field that was changed again is a conflict: that object is left alone, and it exits 3. \
                What the window deleted is recovered, and what it created is listed. It shows its plan and asks. A time \
                needs a journal; two snapshots, or one and the present, need none.
                """,
        footer = {
            "sudo etcd-snapshot revert --from 14:00 --to 14:10 -n shop --dry-run",
            "sudo etcd-snapshot revert --from 20m -A --manager argocd-controller --delete-created",
            "sudo etcd-snapshot revert --from latest deployment web -n shop"
        })
public final class RevertCommand implements Subcommand {
    /** The way back has its own window and objects, and is to ask again. */
    private static final Set<String> OF_THIS_RUN = Set.of(
            "--from",
            "--to",
            "--from-revision",
            "--to-revision",
            "--redo",
            "--manager",
            "--exclude",
            "--namespace",
            "--all-namespaces",
            "--selector",
            "--only",
            "--overwrite",
            "--delete-created",
            "--yes",
            "--dry-run",
            "--output",
            "--log",
            "--show-secrets");

    @Mixin
    private final EndOptions window = new EndOptions();

    @Mixin
    private final NamespaceOption namespace = new NamespaceOption();

    @Mixin
    private final SelectionOptions selection = new SelectionOptions();

    @Mixin
    private final ExcludeOption exclude = new ExcludeOption();

    @Mixin
    private final YesOption yes = new YesOption();

    @Mixin
    private final DryRunOption dryRun = new DryRunOption();

    @Mixin
    private final WriteOptions writing = new WriteOptions();

    @Mixin
    private final StoreOption store = new StoreOption();

    @Mixin
    private final DeletedOption deleted = new DeletedOption();

    @Mixin
    private final ClusterOption cluster = new ClusterOption();

    @Mixin
    private final DecryptionOption decryption = new DecryptionOption();

    @Option(
            names = "--manager",
            paramLabel = "NAME",
            description = "Only the changes of this field manager, as history names it.")
    @Source(file = InFile.NEVER)
    private String manager = "";

    @Option(names = "--overwrite", description = "Give a field that is in conflict its old value.")
    @Source(file = InFile.NEVER)
    private boolean overwrite;

    @Option(
            names = "--delete-created",
            description = "Delete what the window created, but never a namespace, a CRD, a claim or a volume.")
    @Source(file = InFile.NEVER)
    private boolean deleteCreated;

    @Option(
            names = "--only",
            paramLabel = "FILE",
            description = "Only the objects in this list, which a revert has written for its way back.")
    @Source(file = InFile.NEVER)
    private Optional<Path> only = Optional.empty();

    @Option(names = "--redo", description = "Make the window's changes again, after they have been reverted.")
    @Source(file = InFile.NEVER)
    private boolean redo;

    @Option(names = "--show-secrets", description = "Show the values of Secrets in the plan and in conflicts.")
    @Source(file = InFile.NEVER)
    private boolean showsSecrets;

    @Parameters(paramLabel = "[KIND [NAME...]]")
    private List<String> operands = List.of();

    @Override
    public StoreChoice stores() {
        return StoreChoice.toRead(deleted);
    }

    @Override
    public Set<Concern> concerns() {
        return ObjectCommand.CONCERNS;
    }

    @Override
    public List<String> snapshots() {
        return window.words();
    }

    @Override
    public boolean takesSeveralMoments() {
        return true;
    }

    @Override
    public Duration apiLimit() {
        return writing.patience();
    }

    @Override
    public Conclusion run(Invocation call) {
        EndOptions.Ends ends = window.ends(call.options(), call.host().clock());
        var wanted = new Wanted(objects(), exclude.objects(), Optional.empty());
        var options = new RevertOptions(overwrite, deleteCreated, manager(call), only(call), writing.ofARevert());
        if (redo && (ends.to().isNow() || options.manager().isPresent())) {
            throw Failure.usage(
                    "--redo takes a window that has ended, and no --manager",
                    "run the command that the revert has printed");
        }
        Snapshots snapshots = call.wiring()
                .snapshots(new SnapshotFilter(call.filter(store), cluster.id(), Optional.empty()), decryption.file());
        try (Window opened = call.wiring().windows(snapshots).open(ends.from(), ends.to())) {
            Window span = redo ? opened.reversed() : opened;
            Revert rehearsal =
                    call.wiring().revertPlan(span, wanted, options, snapshots).rehearse(call.console());
            boolean hasWork = rehearsal.hasWork();
            var plan = new RevertReport(rehearsal, dryRun.isOn() || hasWork, showsSecrets);
            show(plan, hasWork && !dryRun.isOn() && !yes.isOn(), call);
            if (dryRun.isOn() || !hasWork) {
                return conclude(plan, Optional.empty(), call);
            }
            yes.require(
                    () -> Screen.textOf(screen -> printPlan(plan, screen), call.width(), call.host()),
                    call.shared().format(),
                    call.console());
            Revert revert = rehearsal.forReal();
            return carryOut(revert, call.wiring().wayBack(snapshots).prepare(span, revert.planned()), call);
        }
    }

    private ObjectSelection objects() {
        if (operands.isEmpty() && namespace.name().isEmpty() && !selection.isGiven()) {
            throw Failure.usage(
                    "revert needs to know whose changes to take back",
                    "name a namespace with -n, or a KIND and a NAME; -A is everything");
        }
        return selection.objectsToWrite(name(), operands, namespace);
    }

    /** A script whose variable is unset must not revert everybody's changes. */
    private Optional<String> manager(Invocation call) {
        if (manager.isEmpty() && call.options().isOnCommandLine("--manager")) {
            throw Failure.usage("--manager is empty", "`etcd-snapshot history` names the manager of each change");
        }
        return Optional.of(manager).filter(not(String::isEmpty));
    }

    private Optional<ObjectList> only(Invocation call) {
        if (only.isEmpty() && call.options().isOnCommandLine("--only")) {
            throw Failure.usage("--only is empty", "run the command that the revert has printed");
        }
        return only.map(ObjectList::read);
    }

    /** Unless there is a question, the table of the results follows at once. */
    private void show(RevertReport plan, boolean asks, Invocation call) {
        if (!call.shared().format().isTree()) {
            try (Screen screen = call.screen()) {
                if (asks) {
                    printPlan(plan, screen);
                } else {
                    plan.printChanges(screen);
                }
            }
        }
    }

    private void printPlan(RevertReport plan, Screen screen) {
        plan.printChanges(screen);
        plan.printFates(screen, writing.listed(plan.named()));
    }

    private Conclusion carryOut(Revert revert, Function<ObjectList, List<String>> wayBack, Invocation call) {
        try {
            revert.run();
        } catch (Interrupted e) {
            var ending = new AtomicReference<Conclusion>();
            Interrupted.despite(() -> ending.set(finish(revert, wayBack, _ -> new Conclusion.Signalled(e), call)));
            return requireNonNull(ending.get());
        }
        return finish(revert, wayBack, conclusion -> conclusion, call);
    }

    private Conclusion finish(
            Revert revert,
            Function<ObjectList, List<String>> wayBack,
            UnaryOperator<Conclusion> ending,
            Invocation call) {
        String undo = undoCommand(wayBack.apply(revert.written()), revert, call);
        Conclusion conclusion =
                ending.apply(conclude(new RevertReport(revert, false, showsSecrets), Optional.of(undo), call));
        return call.shared().format().isTree() ? conclusion : new Conclusion.Undoable(conclusion, undo);
    }

    private static String undoCommand(List<String> window, Revert revert, Invocation call) {
        return Text.shellCommand(Stream.of(
                        List.of("sudo", "etcd-snapshot", "revert"),
                        window,
                        call.options().repeat(not(OF_THIS_RUN::contains)),
                        revert.mayCreate() ? List.of("--delete-created") : List.<String>of())
                .flatMap(List::stream)
                .toList());
    }

    private Conclusion conclude(RevertReport report, Optional<String> undo, Invocation call) {
        try (Screen screen = call.screen()) {
            if (call.shared().format().isTree()) {
                report.printTree(screen, call.shared().format(), undo);
            } else {
                report.printFates(screen, writing.listed(report.named()));
            }
        }
        call.console().info(report.summary());
        report.advice().forEach(call.console()::info);
        return Conclusion.of(report.errors(), report.isPartlyDone());
    }
}
