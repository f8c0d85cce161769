package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.Action.Work;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.CopyRisks;
import io.etcdsnapshot.recover.rule.Deployers;
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.Rule;
import io.etcdsnapshot.recover.rule.Ruling;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/** What is to be done with one object that is wanted, by the rule of its kind and by what the cluster has of it. */
final class Decision {
    private static final String STATUS = "status";

    private final Candidate candidate;
    private final Subject subject;
    private final Rule rule;
    private final Scene scene;
    private final Scope scope;

    Decision(Candidate candidate, Scope scope) {
        this.candidate = candidate;
        this.subject = candidate.subject();
        this.rule = candidate.rule();
        this.scene = candidate.scene();
        this.scope = scope;
    }

    Action ifMissing() {
        return switch (CopyRisks.rulingOn(candidate).and(() -> rule.onCreating(candidate))) {
            case Ruling.Skip(var why) ->
                Action.settled(Fate.of(subject, Result.SKIPPED, why).advising(Deployers.adviceOnLeaving(candidate)));
            case Ruling.Hold(var why) -> Action.settled(Fate.held(subject, why));
            case Ruling.Write(var notes) -> {
                boolean definitionIsComing = subject.kind().source() == Kind.Source.DEFINITION
                        && scene.cluster().resource(subject.kind()).isEmpty();
                if (candidate.resource().isEmpty() && !definitionIsComing) {
                    throw candidate.notServed();
                }
                yield writing(
                        Work.CREATE,
                        Fate.of(subject, Result.CREATED).noting(noteIfDying()).noting(notes));
            }
        };
    }

    private List<String> noteIfDying() {
        return Bookkeeping.isDying(candidate.object())
                ? List.of("it was being deleted when the snapshot was taken"
                        + (subject.kind().is("Namespace") ? ", so an earlier one may hold more of it" : ""))
                : List.of();
    }

    Action ifPresent(JsonNode live) {
        requireStaying(live);
        List<String> differences = differences(live);
        Fate untouched = Fate.of(subject, Result.EXISTS);
        if (differences.isEmpty()) {
            return kept(live, untouched, differences);
        }
        untouched = untouched
                .noting(List.of("it differs in " + Text.some(differences)))
                .advising(Deployers.adviceOnLeaving(candidate));
        if (!scene.options().overwrite() || !scope.isChosen(subject)) {
            boolean statusWaits =
                    differences.contains(STATUS) && candidate.wantedStatus().isPresent();
            return kept(
                    live,
                    untouched.noting(
                            statusWaits ? List.of("only --overwrite replaces a status that is there") : List.of()),
                    differences);
        }
        return switch (onOverwriting(live)) {
            case Ruling.Skip(var why) -> kept(live, untouched.noting(List.of(why)), differences);
            case Ruling.Hold(var why) ->
                Action.settled(untouched.as(Result.HELD).despite(why));
            case Ruling.Write(var notes) ->
                writing(
                        Work.OVERWRITE,
                        Fate.of(subject, Result.OVERWRITTEN, "it differed in " + Text.some(differences))
                                .noting(notes)
                                .noting(FieldManagers.notesOnOverwriting(live, candidate.object())));
        };
    }

    private Ruling onOverwriting(JsonNode live) {
        return rule.onOverwriting(candidate, live).and(() -> CopyRisks.rulingOn(candidate));
    }

    static void requireStaying(JsonNode live) {
        if (Bookkeeping.isDying(live)) {
            throw Failure.of("it is still being deleted", "run this again once it has gone");
        }
    }

    private List<String> differences(JsonNode live) {
        var paths = new ArrayList<>(candidate.differencesFrom(live));
        if (Owners.areLackedBy(live, candidate)) {
            paths.add(Owners.PATH);
        }
        boolean statusCounts = !subject.kind().isBuiltIn()
                && (!candidate.keepsStatusApart() || candidate.wantedStatus().isPresent());
        if (statusCounts && !FreshCopy.statusOf(candidate.object()).equals(FreshCopy.statusOf(live))) {
            paths.add(STATUS);
        }
        return paths;
    }

    private Action kept(JsonNode live, Fate untouched, List<String> differences) {
        return rule.onFinding(candidate, live)
                .map(ruling -> switch (ruling) {
                    case Ruling.Skip(var why) -> Action.inPlace(Work.NONE, untouched.noting(List.of(why)));
                    case Ruling.Hold(var why) ->
                        Action.inPlace(Work.NONE, untouched.as(Result.HELD).despite(why));
                    case Ruling.Write(var notes) ->
                        new Action(
                                Work.PREPARE,
                                untouched.noting(notes),
                                subject.holders(),
                                rule.needs(candidate),
                                List.of());
                })
                .or(() -> completion(live, differences))
                .orElse(Action.inPlace(Work.NONE, untouched));
    }

    /** If it differs in nothing but what it can be given at nobody's cost. */
    private Optional<Action> completion(JsonNode live, List<String> differences) {
        var gifts = new LinkedHashMap<String, String>();
        if (candidate.wantedStatus().isPresent() && live.path(STATUS).isEmpty()) {
            gifts.put(STATUS, "it gets its status back");
        }
        if (FieldManagers.includeUs(live)) {
            gifts.put(Owners.PATH, "it gets back the owners and field managers that an earlier run had yet to give it");
        } else if (differences.contains(Owners.PATH)
                && Owners.of(candidate).stream().anyMatch(this::isComing)) {
            gifts.put(Owners.PATH, "it gets its owner back");
        }
        return !gifts.isEmpty() && gifts.keySet().containsAll(differences)
                ? Optional.of(Action.inPlace(
                        Work.COMPLETE, Fate.of(subject, Result.EXISTS).noting(List.copyOf(gifts.values()))))
                : Optional.empty();
    }

    private boolean isComing(Subject owner) {
        return scene.isAskedFor(owner) && scene.live(owner).isEmpty();
    }

    private Action writing(Work work, Fate planned) {
        candidate.requireKnownFields();
        StoredObject stored = candidate.stored();
        Optional<String> omission =
                stored.omission(field -> !field.isInStatus()).map(fields -> "it is made without " + fields);
        List<Subject> needs = rule.needs(candidate);
        return new Action(
                work,
                planned.noting(omission.stream().toList())
                        .noting(notesOnExcluded(needs))
                        .noting(Deployers.notesOn(candidate))
                        .advising(Deployers.adviceOn(candidate)),
                subject.holders(),
                needs,
                rule.brings(candidate));
    }

    private List<String> notesOnExcluded(List<Subject> needs) {
        return needs.stream()
                .distinct()
                .filter(need -> scope.exclusions().has(need)
                        && scene.past().has(need)
                        && scene.live(need).isEmpty())
                .map(need -> "it goes without " + need + ", which is excluded")
                .toList();
    }
}
