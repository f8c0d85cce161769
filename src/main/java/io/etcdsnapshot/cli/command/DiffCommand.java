package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.AtOption;
import io.etcdsnapshot.cli.option.ChangeOptions;
import io.etcdsnapshot.cli.option.NamespaceOption;
import io.etcdsnapshot.cli.option.SelectionOptions;
import io.etcdsnapshot.cli.option.ViewOptions;
import io.etcdsnapshot.cli.output.DiffReport;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.cli.output.UnifiedDiff;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.ChangeScope;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Diff;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.JournalReader;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Point;
import java.time.Instant;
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
                A and B are snapshots, latest@TIME for a moment, or live for this node's etcd as it is now.
                It compares every namespace unless -n names one. For a NAME or a /KEY, or with --patch,
                it prints a unified diff. Leases and Events count only if KIND names them, and status and
                bookkeeping fields only with --full.
                """,
        footer = {
            "sudo etcd-snapshot diff latest live",
            "sudo etcd-snapshot diff latest@14:00 latest@14:10 -n shop --patch",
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
    private final ChangeOptions shown = new ChangeOptions();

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
    public boolean takesSeveralMoments() {
        return true;
    }

    @Override
    public Conclusion run(Invocation call) {
        if (operands.size() < 2) {
            throw Failure.usage(
                    "diff takes two snapshots, either of which may be live", "try `etcd-snapshot diff latest live`");
        }
        ChangeScope scope = view.scope(operands.subList(2, operands.size()), namespace, selection, shown.comparison());
        Snapshots snapshots = snapshots(call);
        if (!snapshots().contains("latest")) {
            snapshots.wanted().requireNoPoint();
        }
        Side a = Side.of(operands.get(0), snapshots, call);
        Side b = Side.of(operands.get(1), snapshots, call);
        if (a.argument().equals("latest") && operands.get(0).equals(operands.get(1))) {
            throw Failure.usage(
                    "both sides are " + operands.get(0) + ", which means one moment, so nothing could differ",
                    "give each side its own time, as in `etcd-snapshot diff latest@14:00 latest@14:10`");
        }
        try (ClusterState before = a.open(scope);
                ClusterState after = b.open(scope)) {
            boolean isTimed = AtOption.timeIn(operands.get(0))
                    .or(() -> AtOption.timeIn(operands.get(1)))
                    .isPresent();
            if (isTimed && after.snapshot().time().isBefore(before.snapshot().time())) {
                if (b.argument().equals("latest") && b.time().isEmpty()) {
                    throw Failure.usage(
                            "latest is the newest snapshot, which is older than " + operands.get(0),
                            "write latest@now or live for the present");
                }
                call.console()
                        .warn(operands.get(1) + " is as of " + after.snapshot().time()
                                + ", which is the earlier of the two, so this shows the way back.");
            }
            // --at alone means the nearest state before its time.
            List<Failure> shortfalls = isTimed
                    ? Stream.of(a.shortfallOf(before, call), b.shortfallOf(after, call))
                            .flatMap(Optional::stream)
                            .toList()
                    : List.of();
            return compare(before, after, scope, shortfalls, call);
        } catch (Failure e) {
            if (exitCode) {
                return new Conclusion.Undecided(List.of(e));
            }
            throw e;
        }
    }

    /** An operand, with the time that is meant for it alone. */
    private record Side(String argument, Snapshots snapshots) {
        static Side of(String operand, Snapshots all, Invocation call) {
            return AtOption.timeIn(operand)
                    .map(time -> new Side(
                            "latest",
                            all.at(AtOption.timeOf("latest@", time, call.host().clock()))))
                    .orElseGet(() -> new Side(operand, operand.equals("latest") ? all : all.atNoPoint()));
        }

        Optional<Instant> time() {
            return snapshots.wanted().time();
        }

        ClusterState open(ChangeScope scope) {
            return snapshots.openOrLive(argument, scope::mayHold);
        }

        /** An older state in the place of either end would show other changes than those between the two times. */
        Optional<Failure> shortfallOf(ClusterState found, Invocation call) {
            Instant reached = found.snapshot().time();
            if (!(snapshots.wanted().at().orElse(null) instanceof Point.Time(var asked, var isNow))
                    || !reached.isBefore(asked)
                    || (isNow && isAllThatARunningJournalHas(reached, call))) {
                return Optional.empty();
            }
            return Optional.of(Failure.of(
                    "the state of " + asked + " is not known, so that of " + reached + " was compared in its place",
                    "`etcd-snapshot history -A` with --from and --to shows what is known of that time"));
        }

        private boolean isAllThatARunningJournalHas(Instant reached, Invocation call) {
            try (JournalReader journal = call.wiring().journalReader(snapshots)) {
                // It may have been heard from again since, but only what it had at the time counts.
                Instant expected = journal.changes()
                        .lastHeardIfRunning()
                        .filter(time().orElseThrow()::isAfter)
                        .orElse(time().orElseThrow());
                return !reached.plus(Period.EXACT_WITHIN).isBefore(expected);
            }
        }
    }

    private Conclusion compare(
            ClusterState before, ClusterState after, ChangeScope scope, List<Failure> shortfalls, Invocation call) {
        OpenSnapshot from = before.snapshot();
        OpenSnapshot to = after.snapshot();
        if (before.isKubernetes() && after.isKubernetes() && !before.clusterId().equals(after.clusterId())) {
            call.console().warn(from.name() + " and " + to.name() + " are of different clusters.");
        }
        var gaps = new Gaps();
        var diff = new Diff(before, after, scope, gaps);
        List<Diff.Change> changes = diff.changes();
        Supplier<List<Failure>> failures = () -> failuresIn(
                gaps,
                Stream.of(from.unlisted(), to.unlisted(), shortfalls)
                        .flatMap(List::stream)
                        .toList());
        try (Screen screen = call.screen()) {
            var report = new DiffReport(
                    screen,
                    diff,
                    changes,
                    Optional.of(new UnifiedDiff(scope.comparison(), view.showsSecrets(), gaps))
                            .filter(_ -> scope.isByName() || shown.showsLines()));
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
            return Conclusion.of(
                    failures.get(), shortfalls.isEmpty() || !from.time().equals(to.time()));
        } else if (!failures.get().isEmpty()) {
            return new Conclusion.Undecided(failures.get());
        }
        return changes.isEmpty() ? new Conclusion.Done() : new Conclusion.Differs();
    }
}
