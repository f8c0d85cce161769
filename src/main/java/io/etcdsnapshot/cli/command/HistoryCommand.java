package io.etcdsnapshot.cli.command;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.AtOption;
import io.etcdsnapshot.cli.option.ChangeOptions;
import io.etcdsnapshot.cli.option.NamespaceOption;
import io.etcdsnapshot.cli.option.SelectionOptions;
import io.etcdsnapshot.cli.option.ViewOptions;
import io.etcdsnapshot.cli.option.WindowOptions;
import io.etcdsnapshot.cli.output.HistoryReport;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.ChangeScope;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.JournalReader;
import io.etcdsnapshot.inspect.ObjectChanges;
import io.etcdsnapshot.inspect.ObjectHistory;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.kube.object.LabelSelector;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "history",
        header = "Show what changed in a window of time, or when one object did.",
        description = """
                With --from or --to, or with no NAME, it lists every change in the window, oldest first, in
                every namespace unless -n names one. It takes them from the journal, and where there is
                none it compares snapshots. What counts as a change is as for diff.
                With KIND NAME alone, it follows that object back through the journal and the snapshots.
                The namespace is then default unless -n names another. It needs no server.
                """,
        footer = {
            "sudo etcd-snapshot history -n shop --from 14:00 --to 14:10",
            "sudo etcd-snapshot history deploy,cm -A --from \"yesterday 22:00\" --patch",
            "sudo etcd-snapshot history secret db -n shop",
            "sudo etcd-snapshot history namespace shop --store s3 -o json"
        })
public final class HistoryCommand extends ObjectCommand {
    @Mixin
    private final NamespaceOption namespace = new NamespaceOption();

    @Mixin
    private final SelectionOptions selected = new SelectionOptions();

    @Mixin
    private final WindowOptions window = new WindowOptions();

    @Mixin
    private final ViewOptions view = new ViewOptions();

    @Mixin
    private final ChangeOptions shown = new ChangeOptions();

    @Option(names = "--fetch-all", description = "Read every snapshot, and conclude nothing from revisions.")
    @Source(file = InFile.NEVER)
    private boolean fetchAll;

    @Parameters(paramLabel = "[KIND [NAME...]]")
    private List<String> operands = List.of();

    public HistoryCommand() {
        super(new AtOption());
    }

    @Override
    public Conclusion run(Invocation call) {
        ChangeScope scope = view.scope(operands, namespace, selected, shown.comparison());
        Snapshots snapshots = snapshots(call);
        if (!window.isGiven(call.options()) && !shown.showsLines()) {
            if (scope.isByName() && !selected.isGiven()) {
                return ofOneObject(selection(), snapshots, call);
            } else if (operands.isEmpty() && namespace.name().isEmpty() && !selected.isGiven()) {
                throw Failure.usage(
                        "history takes a window of time, or one object's kind and name",
                        "try `etcd-snapshot history -A --from 30m`, or `etcd-snapshot history deployment web -n shop`");
            }
        }
        if (snapshots.wanted().at().isPresent()) {
            throw Failure.usage("--at applies only to the history of one object", "give the window's end with --to");
        }
        return new WindowHistory(
                        call,
                        snapshots,
                        scope,
                        window.window(call.options(), call.host().clock()))
                .run(shown.showsLines(), view.showsSecrets());
    }

    private Conclusion ofOneObject(ObjectSelection selection, Snapshots snapshots, Invocation call) {
        var gaps = new Gaps();
        Optional<ObjectChanges> journaled;
        try (JournalReader journal = call.wiring().journalReader(snapshots)) {
            journaled = ObjectChanges.of(journal, selection, shown.comparison(), gaps);
        }
        List<ObjectChanges.Step> changes = journaled.map(ObjectChanges::steps).orElse(List.of());
        // An object may have come and gone between two snapshots.
        ObjectHistory.Result history = new ObjectHistory(snapshots, selection, shown.comparison(), gaps)
                .run(
                        fetchAll,
                        !changes.isEmpty()
                                || journaled
                                        .filter(known -> !known.failures().isEmpty())
                                        .isPresent());
        List<Failure> failures = failuresIn(
                gaps,
                Stream.concat(
                                history.failures().stream(),
                                journaled.stream().flatMap(known -> known.failures().stream()))
                        .toList());
        try (Screen screen = call.screen()) {
            new HistoryReport(screen, history, journaled).print(call.shared().format(), failures);
        }
        warnOfOmissions(gaps, call);
        if (journaled.filter(not(ObjectChanges::unbroken)).isPresent()) {
            call.console()
                    .info(
                            "The journal has gaps or has stopped, so it may lack some changes. `etcd-snapshot status` shows when.");
        }
        if (journaled.filter(ObjectChanges::cut).isPresent()) {
            call.console()
                    .info("Those are the newest " + changes.size() + " changes. --at shows the ones before a time.");
        }
        wayBack(changes, history.steps(), failures.isEmpty()).ifPresent(call.console()::info);
        return Conclusion.of(
                failures,
                !changes.isEmpty()
                        || history.steps().stream().anyMatch(step -> step.event() != ObjectHistory.Event.UNKNOWN));
    }

    private Optional<String> wayBack(
            List<ObjectChanges.Step> changes, List<ObjectHistory.Step> steps, boolean certain) {
        if (!changes.isEmpty() && changes.getFirst().event() == ObjectHistory.Event.DELETED) {
            Stream<String> object =
                    Stream.concat(operands.stream(), namespace.name().stream().flatMap(name -> Stream.of("-n", name)));
            return Optional.of("`etcd-snapshot recover latest " + Text.shellCommand(object.toList())
                    + " --before-deletion` puts it back.");
        }
        return steps.stream()
                .filter(step -> step.revision().isPresent())
                .findFirst()
                .filter(last -> !last.equals(steps.getFirst()))
                .map(last -> "The last snapshot that " + (certain ? "has" : "is known to have") + " it is "
                        + last.copy().name() + ". `etcd-snapshot recover` puts it back from there.");
    }

    private ObjectSelection selection() {
        if (!operands.isEmpty() && !operands.getFirst().startsWith("/")) {
            var selection = ObjectSelection.parse(operands, Optional.of(namespace.orDefault()), LabelSelector.ANY);
            if (selection.isByName()
                    && selection.terms().size() == 1
                    && !selection.terms().getFirst().isAll()) {
                return selection;
            }
        }
        throw Failure.usage(
                "with no window, history takes one object's kind and name",
                "try `etcd-snapshot history deployment web -n shop`, or add --from");
    }
}
