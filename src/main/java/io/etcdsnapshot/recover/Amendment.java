package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.recover.Action.Work;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.merge.Conflict;
import io.etcdsnapshot.recover.merge.Field;
import io.etcdsnapshot.recover.merge.Merge;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.Deployers;
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.HelmRelease;
import io.etcdsnapshot.recover.rule.Responses;
import io.etcdsnapshot.recover.rule.Ruling;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Decides on an object whose fields may have to go back. */
record Amendment(Hindsight view) {
    Action ofChanged(Candidate old, Candidate now) {
        Subject subject = old.subject();
        Optional<Subject> controller = view.after().controllerOf(subject, now.object());
        Optional<String> keeper = keeperOf(old, now, controller);
        if (keeper.isPresent()) {
            return Action.skipped(subject, keeper.get());
        } else if (view.scene().cluster().resource(subject.kind()).isEmpty()
                && !subject.kind().isBuiltIn()) {
            return Action.settled(Fate.of(subject, Result.LEFT, "its kind is no longer served"));
        }
        FieldChange.requireComparable(old, now);
        FieldChange change = view.changeOf(old, now, view.authors().shareOf(old, now));
        if (!change.counts()
                && (change.notesOnTies(now.object()).isEmpty()
                        || view.authors().manager().isPresent())) {
            return Action.skipped(
                    subject,
                    view.authors()
                            .manager()
                            .map(name -> name + " did not change it")
                            .orElse("nobody but a controller has changed it"));
        }
        Optional<JsonNode> live = view.liveOf(old);
        if (live.isEmpty()) {
            return Action.settled(Fate.of(subject, Result.LEFT, "it was deleted after the window"));
        }
        Merge merge = change.takenOutOf(live.get());
        List<Field> unsigned = change.unsignedIn(live.get());
        if (merge.changesNothing() && unsigned.isEmpty()) {
            List<String> ties = change.notesOnTies(live.get());
            return Action.staying(Fate.of(subject, ties.isEmpty() ? Result.EXISTS : Result.LEFT)
                    .noting(ties));
        } else if (!view.scene().isNamed(subject)
                && (controller.isPresent() || now.rule().isOfTheMoment())) {
            String fields = FieldChange.listed(
                    Stream.concat(merge.fields().stream(), unsigned.stream()).toList());
            return Action.staying(Fate.of(
                    subject,
                    Result.LEFT,
                    "it is left to " + controller.map(Subject::toString).orElse("the cluster"),
                    "name it to revert " + fields));
        }
        return view.helmsClaimOn(now)
                .or(() -> unsigned.isEmpty()
                        ? Optional.empty()
                        : view.authors().doubtOf("changed " + FieldChange.listed(unsigned)))
                .map(why -> Action.staying(Fate.held(subject, why)))
                .orElseGet(() -> amending(old, live.get(), merge, change.notesOnTies(live.get())));
    }

    /** Why it is for Kubernetes or Helm to keep, and for nobody to look at. */
    private Optional<String> keeperOf(Candidate old, Candidate now, Optional<Subject> controller) {
        Subject subject = now.subject();

        if (HelmRelease.isRecord(subject)) {
            return Optional.of(Reversal.HELMS_RECORD);
        } else if (!view.scene().isNamed(subject)
                && Responses.isKeptUp(subject, old.object(), view.before())
                && Responses.isKeptUp(subject, now.object(), view.after())) {
            return Optional.of(Planner.MOMENTARY);
        }

        return controller
                .filter(owner -> owner.kind().isBuiltIn() && now.isLeftTo(owner))
                .map(owner -> "it is left to " + owner);
    }

    /** For one that was deleted in the window, and is there again. Empty if a run of ours has yet to finish it. */
    Optional<Action> ofRemade(Candidate old, JsonNode live) {
        Merge merge = view.differenceTo(FreshCopy.revertible(old), old, live);
        if (merge.changesNothing()) {
            return FieldManagers.includeUs(live)
                    ? Optional.empty()
                    : Optional.of(Action.staying(Fate.of(old.subject(), Result.EXISTS)));
        }
        List<Conflict> conflicts = merge.reverted().stream()
                .map(field -> new Conflict(field, field.in(merge.result()), MissingNode.getInstance(), field.in(live)))
                .toList();
        return Optional.of(view.authors()
                .doubtOf("deleted it")
                .map(why -> Action.staying(Fate.held(old.subject(), why)))
                .orElseGet(() -> amending(old, live, new Merge(merge.result(), List.of(), conflicts), List.of())));
    }

    private Action amending(Candidate old, JsonNode live, Merge merge, List<String> remarks) {
        Subject subject = old.subject();
        Candidate wanted = old.as(merge.result());
        String fields = FieldChange.listed(merge.fields());
        return switch (wanted.rule().onOverwriting(wanted, live)) {
            case Ruling.Skip(var why) ->
                Action.staying(Fate.held(
                        subject, Failure.of(why, "change " + fields + " yourself, if that is what you want")));
            case Ruling.Hold(var why) ->
                Action.staying(Fate.held(subject, why).noting(List.of("the window changed " + fields)));
            case Ruling.Write _
            when !merge.conflicts().isEmpty() && !view.options().overwrite() ->
                Action.inConflict(subject, merge.conflicts(), "--overwrite takes the old value");
            case Ruling.Write(var notes) -> {
                old.requireKnownFields();
                Set<Subject> inUse = old.as(live).companions();
                List<Subject> needs = wanted.companions().stream()
                        .filter(each -> !inUse.contains(each) || !view.hasOutlasted(each))
                        .toList();
                yield new Action(
                        Work.NONE,
                        Fate.of(subject, Result.REVERTED, fields)
                                .noting(notes)
                                .noting(remarks)
                                .noting(Deployers.notesOn(wanted))
                                .advising(Deployers.adviceOn(wanted)),
                        List.of(),
                        needs,
                        List.of(),
                        Optional.of(new Intent.Amend(live, merge.result(), merge.conflicts())));
            }
        };
    }
}
