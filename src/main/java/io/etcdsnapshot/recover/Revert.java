package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.recover.Action.Work;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.merge.Conflict;
import io.etcdsnapshot.recover.rule.DeletionRisks;
import io.etcdsnapshot.recover.rule.Options;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Rank;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.recover.window.ManagerEdits;
import io.etcdsnapshot.recover.window.Window;
import io.etcdsnapshot.recover.window.Writes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Takes the changes of a window back in the running cluster, and no others. */
public final class Revert {
    /**
     * One object of the plan.
     *
     * @param live absent unless it is to be changed or deleted
     * @param wanted absent unless it is to be changed or made
     */
    public record Preview(
            Subject subject, Optional<ObjectNode> live, Optional<ObjectNode> wanted, List<Conflict> conflicts) {}

    private final Window window;
    private final Past before;
    private final Past after;
    private final Cluster cluster;
    private final RevertOptions options;
    private final Reporter reporter;
    private final Scope scope;
    private final List<Action> plan;
    private Supplier<List<Fate>> fates = List::of;

    /** It makes the plan, for which it only reads the cluster. Both ends must have the keys of all objects. */
    public Revert(
            Window window,
            Wanted wanted,
            RevertOptions options,
            Cluster cluster,
            Supplier<ChangeSearch> journal,
            Reporter reporter) {
        this.window = window;
        this.before = new Past(window.before());
        this.after = new Past(window.after());
        this.cluster = cluster;
        this.options = options;
        this.reporter = reporter;
        requireOwnCluster();
        this.scope = Scope.of(wanted, window);
        Optional<ManagerEdits> edits = options.manager()
                .map(manager -> new ManagerEdits(
                        manager,
                        new Writes(
                                window,
                                before,
                                after,
                                journal.get(),
                                scope.roles().keySet().stream()
                                        .filter(subject -> !subject.kind().is("Lease", "Event")
                                                || scope.named().contains(subject))
                                        .toList())));
        Scene scene = scene(true);
        this.plan = new ArrayList<>(
                new Planner(scene, scope, new Reversal(scene, after, scope, options, edits)::consider).plan(reporter));
        edits.ifPresent(this::requireSeen);
    }

    private void requireOwnCluster() {
        String theirs = window.before().clusterId();
        String ours = cluster.id();
        if (theirs.isEmpty()) {
            throw Failure.of(
                    "nothing tells which cluster the window is of, since its kube-system namespace cannot be read",
                    "`etcd-snapshot get` shows why");
        } else if (!theirs.equals(ours)) {
            throw Failure.usage(
                    "the window is of cluster " + theirs + ", and the API server at "
                            + cluster.api().server() + " is of cluster " + ours,
                    "check --kubeconfig; to copy objects across, use `etcd-snapshot recover`");
        }
    }

    /** A mistyped name must not pass for "nothing to revert". */
    private void requireSeen(ManagerEdits edits) {
        if (!edits.seen().contains(edits.manager())
                && plan.stream().noneMatch(action -> action.planned().fault().isPresent())) {
            throw Failure.of(
                    "no change by " + edits.manager() + " was found among these objects in the window",
                    edits.seen().isEmpty()
                            ? "`etcd-snapshot history` names the manager of each change"
                            : "there are changes by " + String.join(", ", edits.seen()));
        }
    }

    /** A scene remembers what it has been told of the cluster. */
    private Scene scene(boolean dryRun) {
        Options writing = options.writing();
        return new Scene(
                before,
                new ObjectApi(cluster.api(), !writing.acceptUnknownFields()),
                writing.withDryRun(dryRun),
                scope.roles().keySet(),
                scope.named(),
                false);
    }

    /** Has the API server try each write, and returns whether any is left to make. */
    public boolean rehearse() {
        Map<Subject, Intent> intents = plan.stream()
                .filter(action -> action.intent().isPresent())
                .collect(toMap(Action::subject, action -> action.intent().orElseThrow()));
        var risks = new DeletionRisks(
                scene(true), after, scope.exclusions()::has, (subject, live) -> switch (intents.get(subject)) {
                    case Intent.Amend amend when !isHeldUp(subject) -> Optional.of(amend.wanted());
                    case Intent.Delete _ when !isHeldUp(subject) -> Optional.empty();
                    case null, default -> Optional.of(live);
                });
        carryOut(risks.scene(), () -> risks);
        Set<Subject> due = plan.stream()
                .filter(action -> action.work() != Work.NONE)
                .map(Action::subject)
                .collect(toSet());
        return fates().stream().anyMatch(fate -> due.contains(fate.subject()) && !fate.isLacking());
    }

    private boolean isHeldUp(Subject subject) {
        return fates().stream()
                .anyMatch(fate -> fate.subject().equals(subject) && fate.fault().isPresent());
    }

    /** What the rehearsal has held back stays so, since the operator has agreed to no more than was shown. */
    public void run() {
        Map<Subject, Fate> held = fates().stream()
                .filter(fate -> fate.result() == Result.HELD)
                .collect(toMap(Fate::subject, fate -> fate));
        plan.replaceAll(action -> held.containsKey(action.subject())
                        && action.intent().isPresent()
                ? Action.of(
                        Work.NONE, held.get(action.subject()), action.intent().get())
                : action);
        carryOut(
                scene(false),
                () -> new DeletionRisks(scene(false), after, scope.exclusions()::has, (_, live) -> Optional.of(live)));
    }

    private void carryOut(Scene scene, Supplier<DeletionRisks> risks) {
        var execution = new Execution(
                scene,
                plan.stream().filter(action -> action.work() != Work.DELETE).toList(),
                reporter);
        var deletions = new Deletions(
                risks,
                plan.stream().filter(action -> action.work() == Work.DELETE).toList(),
                reporter);
        fates = () -> Stream.concat(execution.fates().stream(), deletions.fates().stream())
                .toList();
        // A new webhook or quota may refuse the rest of the revert. All else goes once nothing uses it.
        deletions.run(Rank::canRefuseOthers);
        execution.run();
        deletions.run(not(Rank::canRefuseOthers));
    }

    /** What has become of each object so far, in the rehearsal or in the run. */
    public List<Fate> fates() {
        return fates.get();
    }

    public boolean mayCreate() {
        return plan.stream().anyMatch(action -> action.work() == Work.CREATE);
    }

    public Set<Subject> named() {
        return scope.named();
    }

    /** In the order of the work. */
    public List<Preview> previews() {
        return plan.stream().map(this::previewOf).toList();
    }

    private Preview previewOf(Action action) {
        Subject subject = action.subject();
        Function<JsonNode, Optional<ObjectNode>> shown =
                object -> Optional.of(Bookkeeping.without((ObjectNode) object));
        return switch (action.intent().orElse(new Intent.Stay(List.of()))) {
            case Intent.Amend(var live, var wanted, var conflicts) ->
                new Preview(subject, shown.apply(live), shown.apply(wanted), conflicts);
            case Intent.Delete(var live, var conflicts) ->
                new Preview(subject, shown.apply(live), Optional.empty(), conflicts);
            case Intent.Stay(var conflicts) ->
                new Preview(
                        subject,
                        Optional.empty(),
                        action.work() == Work.CREATE ? before.objectOf(subject).flatMap(shown) : Optional.empty(),
                        conflicts);
        };
    }
}
