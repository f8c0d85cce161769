package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.Action.Work;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.Scope.Role;
import io.etcdsnapshot.recover.merge.Conflict;
import io.etcdsnapshot.recover.merge.Merge;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.DeletionRisks;
import io.etcdsnapshot.recover.rule.Deployers;
import io.etcdsnapshot.recover.rule.HelmRelease;
import io.etcdsnapshot.recover.rule.HelmWindow;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Responses;
import io.etcdsnapshot.recover.rule.Rule;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Ruling;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.recover.window.ManagerEdits;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Says for each object what it takes to revert a window. What it has nothing to say of is recovered as usual. */
final class Reversal {
    private final Scene scene;
    private final Past before;
    private final Past after;
    private final Scope scope;
    private final RevertOptions options;
    private final Optional<ManagerEdits> edits;

    Reversal(Scene scene, Past after, Scope scope, RevertOptions options, Optional<ManagerEdits> edits) {
        this.scene = scene;
        this.before = scene.past();
        this.after = after;
        this.scope = scope;
        this.options = options;
        this.edits = edits;
    }

    Optional<Action> consider(Subject subject) {
        if (scope.roleOf(subject) == Role.NEEDED) {
            return asACompanion(subject);
        } else if (Rules.of(subject.kind()).isOfTheMoment() && !subject.kind().is("Node") && !scene.isNamed(subject)) {
            return Optional.of(staying(subject, Result.SKIPPED, Planner.MOMENTARY));
        } else if (!isIn(after, subject)) {
            return isIn(before, subject)
                    ? deleted(subject)
                    : Optional.of(staying(subject, Result.SKIPPED, "it was only being deleted"));
        }
        try {
            return Optional.of(isIn(before, subject) ? changed(subject) : created(subject));
        } catch (Failure e) {
            return Optional.of(staying(Fate.failed(subject, e)));
        }
    }

    /** One that is being deleted is as good as gone. */
    private static boolean isIn(Past past, Subject subject) {
        return past.has(subject)
                && past.objectOf(subject).filter(Reversal::isDying).isEmpty();
    }

    private static boolean isDying(JsonNode object) {
        return object.path("metadata").has("deletionTimestamp");
    }

    /** A deletion after the window is one of the changes that stay. */
    private Optional<Action> asACompanion(Subject subject) {
        if (!isIn(after, subject)) {
            return Optional.empty();
        }
        Attempt<Boolean> gone = Attempt.of(() -> scene.live(subject).isEmpty());
        // Whoever administers one namespace may not see it, or the definitions.
        return Optional.of(
                gone.value().orElse(false)
                        ? Action.settled(Fate.held(
                                subject,
                                Failure.of(
                                        "the revert has use for it, but it was deleted after the window",
                                        "recover it, if it is wanted")))
                        : staying(subject, Result.SKIPPED, "it is not among the changes"));
    }

    private Optional<Action> deleted(Subject subject) {
        Candidate old = candidateIn(before, subject);
        Rule rule = old.rule();
        Optional<Subject> controller = before.controllerOf(subject, old.object())
                .filter(_ -> rule.whenControlled() != Rule.WhenControlled.RECOVER);
        if (!scene.isNamed(subject)
                && (controller.isPresent()
                        || rule.isOfTheMoment()
                        || rule.reasonToSkip(subject, old.object(), before).isPresent())) {
            return controller
                    .filter(owner -> isIn(after, owner))
                    .map(owner -> staying(subject, Result.SKIPPED, "it is left to " + owner));
        } else if (HelmRelease.isRecord(subject) && helmsClaimOn(old).isPresent()) {
            return Optional.of(staying(subject, Result.SKIPPED, "it is Helm's own record"));
        }
        Optional<Subject> lostHolder = subject.holders().stream()
                .filter(holder -> isIn(after, holder)
                        && Attempt.of(() -> scene.live(holder).isEmpty())
                                .value()
                                .orElse(false))
                .findFirst();
        if (lostHolder.isPresent()) {
            return Optional.of(
                    Action.settled(Fate.of(subject, Result.LEFT, lostHolder.get() + " was deleted after the window")));
        }
        Optional<JsonNode> live = liveOf(old);
        if (live.isPresent()) {
            return DeletionRisks.holdsData(subject.kind()) || HelmRelease.isRecord(subject)
                    ? Optional.empty()
                    : remade(old, live.get());
        }
        return helmsClaimOn(old)
                .or(() -> edits.map(own -> unsigned("deleted it", own)))
                .map(why -> Action.settled(Fate.held(subject, why)));
    }

    /** It was deleted in the window, and is there again. */
    private Optional<Action> remade(Candidate old, JsonNode live) {
        var change = new FieldChange(
                old,
                old.as(live),
                ManagerEdits.Change.between(FieldChange.formOf(old), FieldChange.formOf(old.as(live))),
                true);
        Merge merge = change.takenOutOf(live);
        if (merge.changesNothing()) {
            return FieldManagers.includeUs(live)
                    ? Optional.empty()
                    : Optional.of(staying(old.subject(), Result.EXISTS));
        }
        List<Conflict> conflicts = merge.reverted().stream()
                .map(field -> new Conflict(field, field.in(merge.result()), MissingNode.getInstance(), field.in(live)))
                .toList();
        return Optional.of(edits.map(own -> staying(Fate.held(old.subject(), unsigned("deleted it", own))))
                .orElseGet(() -> amending(old, live, new Merge(merge.result(), List.of(), conflicts))));
    }

    private Action changed(Subject subject) {
        Candidate old = candidateIn(before, subject);
        Candidate now = candidateIn(after, subject);
        Optional<String> keeper = keeperOf(now)
                .filter(_ -> !scene.isNamed(subject)
                        || now.rule().whenControlled() == Rule.WhenControlled.LEAVE_TO_BUILT_IN);
        if (keeper.isPresent()
                && (!Responses.isKeptUp(subject, now.object(), after)
                        || Responses.isKeptUp(subject, old.object(), before))) {
            return staying(subject, Result.SKIPPED, keeper.get());
        } else if (FieldChange.isNone(old, now)) {
            return staying(subject, Result.SKIPPED, "the window left its settings as they were");
        }
        var change = new FieldChange(
                old,
                now,
                edits.map(own -> own.shareOf(subject, old.shape(), stored -> FieldChange.formOf(old.as(stored.tree()))))
                        .orElseGet(() -> ManagerEdits.Change.between(FieldChange.formOf(old), FieldChange.formOf(now))),
                edits.filter(own -> Responses.isController(own.manager())).isEmpty());
        if (!change.counts()) {
            return staying(
                    subject,
                    Result.SKIPPED,
                    edits.map(own -> own.manager() + " did not change it")
                            .orElse("its changes are left to controllers"));
        }
        Optional<JsonNode> live = liveOf(old);
        if (live.isEmpty()) {
            return Action.settled(Fate.of(subject, Result.LEFT, "it was deleted after the window"));
        }
        Merge merge = change.takenOutOf(live.get());
        List<String> unsigned = change.unsignedIn(live.get());
        if (merge.changesNothing() && unsigned.isEmpty()) {
            return staying(subject, Result.EXISTS);
        } else if (!scene.isNamed(subject)) {
            Optional<String> operator = after.controllerOf(subject, now.object())
                    .map(owner -> "it is left to " + owner)
                    .or(() -> Optional.of("it is a Node").filter(_ -> now.rule().isOfTheMoment()));
            if (operator.isPresent()) {
                return staying(
                        subject,
                        Result.LEFT,
                        operator.get() + "; name it to revert " + FieldChange.listed(merge.fields()));
            }
        }
        return helmsClaimOn(now)
                .or(() -> edits.filter(_ -> !unsigned.isEmpty())
                        .map(own -> unsigned("changed " + Text.some(unsigned), own)))
                .map(why -> staying(Fate.held(subject, why)))
                .orElseGet(() -> amending(old, live.get(), merge));
    }

    private Action amending(Candidate old, JsonNode live, Merge merge) {
        Subject subject = old.subject();
        Candidate wanted = old.as(merge.result());
        Ruling ruling = RevertWriter.rulingOn(wanted, live);
        if (ruling instanceof Ruling.Hold(var why)) {
            return staying(Fate.held(subject, why)
                    .noting(List.of("the window changed " + FieldChange.listed(merge.fields()))));
        } else if (!merge.conflicts().isEmpty() && !options.overwrite()) {
            return inConflict(subject, merge.conflicts(), "--overwrite takes the old value");
        }
        old.requireKnownFields();
        Fate planned = Fate.of(subject, Result.REVERTED, FieldChange.listed(merge.fields()))
                .noting(((Ruling.Write) ruling).notes())
                .noting(Deployers.notesOn(wanted))
                .advising(Deployers.adviceOn(wanted));
        Set<Subject> inUse = old.as(live).companions();
        Predicate<Subject> isNeeded = each -> !inUse.contains(each) || !isIn(after, each);
        return new Action(
                Work.AMEND,
                planned,
                List.of(),
                wanted.rule().needs(wanted).stream().filter(isNeeded).toList(),
                wanted.rule().brings(wanted).stream().filter(isNeeded).toList(),
                Optional.of(new Intent.Amend(live, merge.result(), merge.conflicts())));
    }

    private Action created(Subject subject) {
        Candidate made = candidateIn(after, subject);
        Optional<String> keeper = keeperOf(made)
                .or(() -> after.controllerOf(subject, made.object()).map(owner -> "it is left to " + owner))
                .or(() -> Optional.of(Planner.MOMENTARY).filter(_ -> made.rule().isOfTheMoment()))
                .filter(_ -> !scene.isNamed(subject) || HelmRelease.isRecord(subject));
        if (keeper.isPresent()) {
            return staying(subject, Result.SKIPPED, keeper.get());
        }
        Set<String> makers =
                edits.map(own -> own.makersOf(subject, StoredObject::tree)).orElse(Set.of());
        if (!makers.isEmpty() && !makers.contains(edits.orElseThrow().manager())) {
            return staying(subject, Result.SKIPPED, edits.orElseThrow().manager() + " did not make it");
        }
        Optional<JsonNode> live = liveOf(made);
        if (live.isEmpty()) {
            return Action.settled(Fate.of(subject, Result.SKIPPED, "it is gone already"));
        } else if (!options.redo()
                && !made.as(live.get()).stored().uid().equals(made.stored().uid())) {
            // What a redo deletes has been made again by the revert.
            return staying(subject, Result.LEFT, "it is new, but was made again after the window");
        }
        Optional<Failure> objection = DeletionRisks.holdsData(subject.kind())
                ? Optional.of(Failure.of("a " + subject.kind().name() + " is never deleted"))
                : helmsClaimOn(made)
                        .or(() -> edits.filter(_ -> makers.size() != 1).map(own -> unsigned("made it", own)));
        if (!options.deleteCreated()) {
            return staying(
                    subject,
                    Result.LEFT,
                    "it is new",
                    objection.map(Failure::sentence).orElse("--delete-created deletes it"));
        }
        return objection.map(why -> staying(Fate.held(subject, why))).orElseGet(() -> deleting(made, live.get()));
    }

    private Action deleting(Candidate made, JsonNode live) {
        JsonNode form = edits.map(own ->
                        own.asLeft(made.subject(), made.shape(), stored -> FieldChange.formOf(made.as(stored.tree()))))
                .orElseGet(() -> FieldChange.formOf(made));
        List<Conflict> conflicts = new FieldChange(
                        made, made.as(live), ManagerEdits.Change.between(form, FieldChange.formOf(made.as(live))), true)
                .takenOutOf(live).reverted().stream()
                        .map(field -> new Conflict(field, MissingNode.getInstance(), field.in(form), field.in(live)))
                        .toList();
        return conflicts.isEmpty() || options.overwrite()
                ? Action.of(
                        Work.DELETE,
                        Fate.of(made.subject(), Result.DELETED).noting(Deployers.notesOn(made)),
                        new Intent.Delete(live, conflicts))
                : inConflict(made.subject(), conflicts, "it is new, and --overwrite deletes it all the same");
    }

    /** Why it is for Kubernetes or Helm to keep, and for nobody to look at. */
    private Optional<String> keeperOf(Candidate now) {
        Subject subject = now.subject();
        if (HelmRelease.isRecord(subject)) {
            return Optional.of("it is Helm's own record");
        } else if (Responses.isKeptUp(subject, now.object(), after)) {
            return Optional.of(Planner.MOMENTARY);
        }
        return after.controllerOf(subject, now.object())
                .filter(owner -> owner.kind().isBuiltIn())
                .map(owner -> "it is left to " + owner);
    }

    /** What another manager did to a release's objects is nothing that Helm would take back. */
    private Optional<Failure> helmsClaimOn(Candidate candidate) {
        boolean isOurs = scene.isNamed(candidate.subject())
                || edits.filter(own -> !own.manager().equals("helm")).isPresent();
        return isOurs && !HelmRelease.isRecord(candidate.subject())
                ? Optional.empty()
                : HelmWindow.claimOn(candidate.subject(), candidate.object(), scene, after);
    }

    private static Failure unsigned(String deed, ManagerEdits edits) {
        return Failure.of(
                "nothing tells whether " + edits.manager() + " " + deed,
                "to revert that, name the object and leave --manager out");
    }

    private Candidate candidateIn(Past past, Subject subject) {
        return switch (past.read(subject).orElseThrow()) {
            case StoredObject stored -> new Candidate(subject, stored, scene);
            case Reading.Unreadable unreadable -> throw unreadable.failure();
        };
    }

    private Optional<JsonNode> liveOf(Candidate candidate) {
        if (candidate.resource().isEmpty()
                && scene.cluster().resource(candidate.subject().kind()).isPresent()) {
            throw candidate.notServed();
        }
        return candidate
                .resource()
                .flatMap(resource ->
                        scene.cluster().find(resource, candidate.subject().key()))
                .filter(not(Reversal::isDying));
    }

    private static Action inConflict(Subject subject, List<Conflict> conflicts, String advice) {
        String fields =
                FieldChange.listed(conflicts.stream().map(Conflict::field).toList());
        return Action.of(
                Work.NONE,
                Fate.of(subject, Result.CONFLICT).despite(Failure.of("a later change has touched " + fields, advice)),
                new Intent.Stay(conflicts));
    }

    private static Action staying(Subject subject, Result result, String... notes) {
        return staying(Fate.of(subject, result, notes));
    }

    private static Action staying(Fate fate) {
        return Action.of(Work.NONE, fate, new Intent.Stay(List.of()));
    }
}
