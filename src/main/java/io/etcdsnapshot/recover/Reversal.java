package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.Scope.Role;
import io.etcdsnapshot.recover.removal.DeletionRisks;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.HelmRelease;
import io.etcdsnapshot.recover.rule.Rule;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Says for each object what it takes to revert a window. What it has nothing to say of is recovered as usual. */
final class Reversal implements Planner.FirstWord {
    static final String HELMS_RECORD = "it is Helm's own record";

    private final Hindsight view;
    private final Scope scope;
    private final Map<Subject, Lazy<Boolean>> holdersGoneSince = new ConcurrentHashMap<>();

    Reversal(Hindsight view, Scope scope) {
        this.view = view;
        this.scope = scope;
    }

    @Override
    public Optional<Action> on(Subject subject, boolean isNeeded) {
        if (Rules.of(subject.kind()).isOfTheMoment()
                && !subject.kind().is("Node")
                && !view.scene().isNamed(subject)) {
            return Optional.of(Action.skipped(subject, Planner.MOMENTARY));
        }
        boolean hasOutlasted = view.hasOutlasted(subject);
        boolean isAskedFor = scope.roleOf(subject) != Role.NEEDED;
        if (isNeeded && hasOutlasted && view.isGone(subject)) {
            // That deletion is one of the changes that stay.
            return Optional.of(Action.settled(Fate.held(
                    subject,
                    Failure.of(
                            "the revert has use for it, but it was deleted after the window",
                            "recover it, if it is wanted"))));
        } else if (!isAskedFor) {
            return hasOutlasted
                    ? Optional.of(Action.skipped(subject, "it is not among the changes"))
                    : Optional.empty();
        } else if (hasOutlasted) {
            return Optional.of(outlasting(subject));
        } else if (view.before().hasStaying(subject)) {
            return deleted(view.candidateIn(view.before(), subject), isNeeded);
        }
        return isNeeded ? Optional.empty() : Optional.of(atNeitherEnd(subject));
    }

    private Action atNeitherEnd(Subject subject) {
        return view.before().has(subject) && !subject.kind().is("Pod")
                ? Action.settled(Fate.of(subject, Result.LEFT, "its deletion began before the window"))
                : Action.skipped(subject, "it was being deleted");
    }

    private Action outlasting(Subject subject) {
        try {
            Candidate now = view.candidateIn(view.after(), subject);
            return view.before().hasStaying(subject)
                    ? new Amendment(view).ofChanged(view.candidateIn(view.before(), subject), now)
                    : new Removal(view).ofCreated(now);
        } catch (Failure e) {
            Fate failed = Fate.failed(subject, e);
            return Attempt.of(() -> view.isGone(subject)).value().orElse(true)
                    ? Action.settled(failed)
                    : Action.staying(failed);
        }
    }

    private Optional<Action> deleted(Candidate old, boolean isNeeded) {
        Subject subject = old.subject();
        Rule rule = old.rule();
        Optional<Subject> controller = view.before()
                .controllerOf(subject, old.object())
                .filter(_ -> rule.whenControlled() != Rule.WhenControlled.RECOVER);
        if (!isNeeded && !view.scene().isNamed(subject)) {
            if (controller.isPresent()) {
                return controller
                        .filter(view::hasOutlasted)
                        .map(owner -> Action.skipped(subject, "it is left to " + owner));
            } else if (rule.isOfTheMoment()
                    || rule.reasonToSkip(subject, old.object(), view.before()).isPresent()) {
                return Optional.empty();
            }
        }
        if (HelmRelease.isRecord(subject) && view.helmsClaimOn(old).isPresent()) {
            return Optional.of(Action.skipped(subject, HELMS_RECORD));
        }
        Optional<JsonNode> live = view.isGone(subject) ? Optional.empty() : view.liveOf(old);
        if (live.isPresent()) {
            return DeletionRisks.holdsData(subject.kind()) || HelmRelease.isRecord(subject)
                    ? Optional.empty()
                    : new Amendment(view).ofRemade(old, live.get());
        }
        return subject.holders().stream()
                .filter(this::hasGoneSince)
                .findFirst()
                .map(holder -> Fate.of(subject, Result.LEFT, holder + " was deleted after the window"))
                .or(() -> view.helmsClaimOn(old)
                        .or(() -> view.authors().doubtOf("deleted it"))
                        .map(why -> Fate.held(subject, why)))
                .map(Action::settled);
    }

    /** All the objects of a namespace, or of a kind, ask the same. */
    private boolean hasGoneSince(Subject holder) {
        return holdersGoneSince
                .computeIfAbsent(holder, _ -> new Lazy<>(() -> view.hasOutlasted(holder) && view.isGone(holder)))
                .get();
    }
}
