package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.merge.Conflict;
import io.etcdsnapshot.recover.removal.DeletionRisks;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.Deployers;
import io.etcdsnapshot.recover.rule.HelmRelease;
import io.etcdsnapshot.recover.rule.Responses;
import io.etcdsnapshot.recover.rule.ServiceRule;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.recover.window.Authorship;
import java.util.List;
import java.util.Optional;

/** Decides on an object that a window has made. What its deletion would take along is looked at just before that. */
record Removal(Hindsight view) {
    Action ofCreated(Candidate made) {
        Subject subject = made.subject();
        Optional<String> keeper = keeperOf(made);
        if (keeper.isPresent()) {
            return Action.skipped(subject, keeper.get());
        }
        Authorship.Maker maker = view.authors().makerOf(subject);
        if (maker == Authorship.Maker.OTHER) {
            return new Amendment(view).ofChanged(view.authors().firstStateOf(made), made);
        }
        Optional<JsonNode> live = view.liveOf(made);

        if (live.isEmpty()) {
            return Action.skipped(subject, "it is gone already");
        } else if (isRemade(made, live.get())) {
            return Action.staying(Fate.of(subject, Result.LEFT, "it is new, but was made again after the window"));
        }
        Optional<Failure> objection = DeletionRisks.holdsData(subject.kind())
                ? Optional.of(Failure.of("a " + subject.kind().name() + " is never deleted"))
                : view.helmsClaimOn(made)
                        .or(() -> maker == Authorship.Maker.UNKNOWN
                                ? view.authors().doubtOf("made it")
                                : Optional.empty());
        if (!view.options().deleteCreated()) {
            return Action.staying(Fate.of(
                    subject,
                    Result.LEFT,
                    "it is new",
                    objection.map(Failure::sentence).orElse("--delete-created deletes it")));
        }
        return objection
                .map(why -> Action.staying(Fate.held(subject, why)))
                .orElseGet(() -> deleting(made, live.get()));
    }

    /** What the way back deletes may have been made again by the revert itself. */
    private boolean isRemade(Candidate made, JsonNode live) {
        return view.options().only().isEmpty()
                && !made.as(live).stored().uid().equals(made.stored().uid());
    }

    /** Why it is somebody else's to delete. */
    private Optional<String> keeperOf(Candidate made) {
        Subject subject = made.subject();
        if (HelmRelease.isRecord(subject)) {
            return Optional.of(Reversal.HELMS_RECORD);
        } else if (view.scene().isNamed(subject)) {
            return Optional.empty();
        } else if (made.rule().isOfTheMoment() || Responses.isKeptUp(subject, made.object(), view.after())) {
            return Optional.of(Planner.MOMENTARY);
        }
        return view.after().controllerOf(subject, made.object()).map(owner -> "it is left to " + owner);
    }

    private Action deleting(Candidate made, JsonNode live) {
        JsonNode form = view.authors().asLeft(made);
        List<Conflict> conflicts = view.differenceTo(form, made, live).reverted().stream()
                .map(field -> new Conflict(field, MissingNode.getInstance(), field.in(form), field.in(live)))
                .toList();
        return conflicts.isEmpty() || view.options().overwrite()
                ? Action.of(
                        Fate.of(made.subject(), Result.DELETED).noting(Deployers.notesOn(made)),
                        new Intent.Delete(live, conflicts, ServiceRule.hasTakenANodePort(made)))
                : Action.inConflict(made.subject(), conflicts, "it is new, and --overwrite deletes it all the same");
    }
}
