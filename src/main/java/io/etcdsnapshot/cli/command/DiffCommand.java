package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.FullOption;
import io.etcdsnapshot.cli.option.NamespaceOption;
import io.etcdsnapshot.cli.option.SelectionOptions;
import io.etcdsnapshot.cli.option.ViewOptions;
import io.etcdsnapshot.cli.output.DiffReport;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.cli.output.UnifiedDiff;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Diff;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.ObjectSelection;
import io.etcdsnapshot.inspect.Selection;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.read.OpenSnapshot;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        header = "Show what was added, removed and changed between two snapshots.",
        description = """
                A and B are snapshots, or live for this node's etcd as it is now. It compares every
                namespace unless -n names one. For a NAME or a /KEY it prints a unified diff. Leases and
                Events count only if KIND names them, and status and bookkeeping fields only with --full.
                """,
        footer = {
            "sudo etcd-snapshot diff latest live",
            "sudo etcd-snapshot diff latest live deployment web -n shop",
            "etcd-snapshot diff ./monday.db ./tuesday.db --exit-code -o json"
        })
public final class DiffCommand extends ObjectCommand {
    @Mixin
    private final NamespaceOption namespace = new NamespaceOption();

    @Mixin
    private final SelectionOptions selection = new SelectionOptions();

    @Mixin
    private final ViewOptions view = new ViewOptions();

    @Mixin
    private final FullOption full = new FullOption();

    @Option(
            names = "--exit-code",
            description = "Exit 1 if there are differences, 0 if there are none, and 2 if that cannot be told.")
    @Source(file = InFile.NEVER)
    private boolean exitCode;

    @Parameters(paramLabel = "A B [KIND [NAME]]")
    private List<String> operands = List.of();

    @Override
    public List<String> snapshots() {
        return operands.stream().limit(2).toList();
    }

    @Override
    public Conclusion run(Invocation call) {
        if (operands.size() < 2) {
            throw Failure.usage(
                    "diff takes two snapshots, either of which may be live", "try `etcd-snapshot diff latest live`");
        }
        Diff.Scope scope = scope();
        Snapshots snapshots = snapshots(call);
        if (!snapshots().contains("latest")) {
            snapshots.wanted().requireNoPoint();
        }
        try (ClusterState before = snapshots.side(operands.get(0), scope::mayHold);
                ClusterState after = snapshots.side(operands.get(1), scope::mayHold)) {
            return compare(before, after, scope, call);
        } catch (Failure e) {
            if (exitCode) {
                return new Conclusion.Undecided(List.of(e));
            }
            throw e;
        }
    }

    private Diff.Scope scope() {
        List<String> words = operands.subList(2, operands.size());
        Optional<String> where = selection.named(namespace);
        Optional<Selection> named = view.rawKeys(words, namespace, selection)
                .map(Selection.class::cast)
                .or(() -> words.isEmpty()
                        ? Optional.empty()
                        : Optional.of(ObjectSelection.parse(words, where, selection.labels())));
        return new Diff.Scope(named, where, selection.labels());
    }

    private Conclusion compare(ClusterState before, ClusterState after, Diff.Scope scope, Invocation call) {
        OpenSnapshot from = before.snapshot();
        OpenSnapshot to = after.snapshot();
        if (before.isKubernetes() && after.isKubernetes() && !before.clusterId().equals(after.clusterId())) {
            call.console().warn(from.name() + " and " + to.name() + " are of different clusters.");
        }
        var gaps = new Gaps();
        var diff = new Diff(before, after, scope, full.comparison(), gaps);
        List<Diff.Change> changes = diff.changes();
        Supplier<List<Failure>> failures = () -> failuresIn(
                gaps,
                Stream.concat(from.unlisted().stream(), to.unlisted().stream()).toList());
        try (Screen screen = call.screen()) {
            var report = new DiffReport(
                    screen,
                    diff,
                    changes,
                    Optional.of(new UnifiedDiff(before, after, full.comparison(), view.showsSecrets(), gaps))
                            .filter(_ -> scope.isByName() && diff.pairsEqualKeys()));
            if (call.shared().format().isTree()) {
                report.tree(call.shared().format(), from, to, failures);
            } else {
                report.text();
            }
        }
        warnOfOmissions(gaps, call);
        if (!diff.hasMatched()) {
            call.console()
                    .warn(
                            "Neither side has anything of what was asked for. Check the namespace, the kind or the prefix.");
        }
        call.console().info(DiffReport.summary(changes, from, to));
        if (!exitCode) {
            return Conclusion.of(failures.get(), true);
        } else if (!failures.get().isEmpty()) {
            return new Conclusion.Undecided(failures.get());
        }
        return changes.isEmpty() ? new Conclusion.Done() : new Conclusion.Differs();
    }
}
