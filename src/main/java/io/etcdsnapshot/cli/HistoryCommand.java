package io.etcdsnapshot.cli;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.FullOption;
import io.etcdsnapshot.cli.option.NamespaceOption;
import io.etcdsnapshot.cli.option.Source;
import io.etcdsnapshot.cli.output.HistoryReport;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.ObjectHistory;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.kube.object.LabelSelector;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "history",
        header = "Show which snapshots hold an object, and where it changed or went.",
        description = """
                It lists this cluster's snapshots, newest first. It reads one copy of each, and fetches
                none from a bucket if a later snapshot's revisions already tell what it holds. The
                namespace is default unless -n names another. It needs no server.
                """,
        footer = {
            "sudo etcd-snapshot history secret db -n shop",
            "sudo etcd-snapshot history namespace shop --store s3 -o json"
        })
final class HistoryCommand extends ObjectCommand {
    @Mixin
    private final NamespaceOption namespace = new NamespaceOption();

    @Mixin
    private final FullOption full = new FullOption();

    @Option(names = "--fetch-all", description = "Read every snapshot, and conclude nothing from revisions.")
    @Source(file = InFile.NEVER)
    private boolean fetchAll;

    @Parameters(paramLabel = "KIND NAME")
    private List<String> operands = List.of();

    @Override
    public Conclusion run(Invocation call) {
        ObjectSelection selection = selection();
        var gaps = new Gaps();
        ObjectHistory.Result history =
                new ObjectHistory(snapshots(call), selection, full.comparison(), gaps).run(fetchAll);
        List<Failure> failures = failuresIn(gaps, history.failures());
        try (Screen screen = call.screen()) {
            new HistoryReport(screen, history).print(call.shared().format(), failures);
        }
        warnOfOmissions(gaps, call);
        List<ObjectHistory.Step> steps = history.steps();
        steps.stream()
                .filter(step -> step.revision().isPresent())
                .findFirst()
                .filter(not(steps.getFirst()::equals))
                .ifPresent(last -> call.console()
                        .info("The last snapshot that " + (failures.isEmpty() ? "has" : "is known to have") + " it is "
                                + last.copy().name() + ". `etcd-snapshot recover` puts it back from there."));
        return Conclusion.of(failures, steps.stream().anyMatch(step -> step.event() != ObjectHistory.Event.UNKNOWN));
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
                "history takes one object's kind and name", "try `etcd-snapshot history deployment web -n shop`");
    }
}
