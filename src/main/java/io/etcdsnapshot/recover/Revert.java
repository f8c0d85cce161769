package io.etcdsnapshot.recover;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.recover.Action.Work;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.merge.Conflict;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.recover.window.ObjectList;
import io.etcdsnapshot.recover.window.Window;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** One run of a plan that takes the changes of a window back, as a rehearsal or for real. */
public final class Revert {
    /**
     * One object of the plan.
     *
     * @param live absent unless it is to be changed or deleted
     * @param wanted absent unless it is to be changed or made
     */
    public record Preview(Subject subject, Optional<ObjectNode> live, Optional<ObjectNode> wanted) {}

    private final RevertPlan plan;
    private final Map<Subject, Action> actions = new HashMap<>();
    private final Scene scene;
    private final Execution execution;
    private final Reporter reporter;

    Revert(RevertPlan plan, List<Action> actions, boolean dryRun, Reporter reporter) {
        this.plan = plan;
        actions.forEach(action -> this.actions.put(action.subject(), action));
        this.scene = plan.scene(dryRun);
        this.execution = new Execution(
                scene, actions, new Reviser(scene, plan.after, plan.scope.exclusions(), actions)::carryOut, reporter);
        this.reporter = reporter;
    }

    public void run() {
        execution.run();
    }

    /** What this rehearsal has given up stays so, since the operator has agreed to no more than was shown. */
    public Revert forReal() {
        return new Revert(
                plan,
                fates().stream()
                        .map(fate ->
                                isDue(fate) ? actionOf(fate) : actionOf(fate).givenUp(fate))
                        .toList(),
                false,
                reporter);
    }

    /** Whether the rehearsal has left any write to make. */
    public boolean hasWork() {
        return fates().stream().anyMatch(this::isDue);
    }

    private boolean isDue(Fate fate) {
        return actionOf(fate).writes()
                && fate.result() == actionOf(fate).planned().result();
    }

    private Action actionOf(Fate fate) {
        return requireNonNull(actions.get(fate.subject()));
    }

    /** What has become of each object so far. */
    public List<Fate> fates() {
        return execution.fates().stream()
                .map(fate -> (actionOf(fate).work() == Work.CREATE && fate.result() == Result.EXISTS)
                        ? Reviser.overtaken(fate.subject())
                        : fate)
                .toList();
    }

    public Window window() {
        return plan.window();
    }

    public Set<Subject> named() {
        return plan.scope.named();
    }

    public boolean mayCreate() {
        return actions.values().stream().anyMatch(action -> action.work() == Work.CREATE);
    }

    public ObjectList planned() {
        return ObjectList.of(actions.values().stream()
                .filter(Action::writes)
                .map(action -> action.subject().key()));
    }

    /** A write that seems to have failed may have been made. */
    public ObjectList written() {
        return ObjectList.of(fates().stream()
                .filter(fate -> actionOf(fate).writes() && (fate.isWritten() || fate.result() == Result.FAILED))
                .map(fate -> fate.subject().key()));
    }

    public List<Conflict> conflictsOf(Fate fate) {
        return actionOf(fate).intent().map(Intent::conflicts).orElse(List.of());
    }

    /** Of an object that is written. */
    public Preview previewOf(Fate fate) {
        Subject subject = fate.subject();
        Function<JsonNode, Optional<ObjectNode>> shown =
                object -> Optional.of(Bookkeeping.without((ObjectNode) object));
        return switch (actionOf(fate).intent().orElse(null)) {
            case Intent.Amend amend -> new Preview(subject, shown.apply(amend.live()), shown.apply(amend.wanted()));
            case Intent.Delete delete -> new Preview(subject, shown.apply(delete.live()), Optional.empty());
            case null, default ->
                new Preview(
                        subject,
                        Optional.empty(),
                        scene.past().objectOf(subject).flatMap(shown));
        };
    }
}
