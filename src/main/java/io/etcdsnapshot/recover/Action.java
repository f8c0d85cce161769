package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.merge.Conflict;
import io.etcdsnapshot.recover.rule.Rank;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One line of a recovery's plan. The snapshot may lack some of the objects that it lists.
 *
 * @param planned its fate if all goes well
 * @param holders its namespace and its definition
 * @param needs the other objects without which it must not be written
 * @param brings those that merely come along
 * @param intent what a revert has in mind for an object that is there, in place of any work
 */
record Action(
        Work work,
        Fate planned,
        List<Subject> holders,
        List<Subject> needs,
        List<Subject> brings,
        Optional<Intent> intent) {
    enum Work {
        NONE,
        CREATE,
        OVERWRITE,
        /** It is there, but waits for its rule's preparation, as a claim does for its volume. */
        PREPARE,
        /** It is there, but lacks its status, its owners or its field managers. */
        COMPLETE
    }

    Action(Work work, Fate planned, List<Subject> holders, List<Subject> needs, List<Subject> brings) {
        this(work, planned, holders, needs, brings, Optional.empty());
    }

    /** For one that a revert has found in the cluster. */
    static Action of(Fate fate, Intent intent) {
        return new Action(Work.NONE, fate, List.of(), List.of(), List.of(), Optional.of(intent));
    }

    static Action staying(Fate fate) {
        return of(fate, new Intent.Stay(List.of()));
    }

    static Action inConflict(Subject subject, List<Conflict> conflicts, String advice) {
        String fields =
                FieldChange.listed(conflicts.stream().map(Conflict::field).toList());
        return of(
                Fate.of(subject, Result.CONFLICT).despite(Failure.of("a later change has touched " + fields, advice)),
                new Intent.Stay(conflicts));
    }

    static Action skipped(Subject subject, String why) {
        return settled(Fate.of(subject, Result.SKIPPED, why));
    }

    /** The same object, with nothing to be done. */
    Action givenUp(Fate fate) {
        return intent.map(planned -> of(fate, new Intent.Stay(planned.conflicts())))
                .orElse(settled(fate));
    }

    boolean writes() {
        return work != Work.NONE
                || intent.filter(not(Intent.Stay.class::isInstance)).isPresent();
    }

    boolean deletes() {
        return intent.orElse(null) instanceof Intent.Delete;
    }

    /** Whether it amends or deletes what is there. */
    boolean revises() {
        return intent.isPresent() && writes();
    }

    /** Whether it takes back something that could refuse or overrule the rest of a revert, such as a webhook or an autoscaler. */
    boolean clearsTheWay() {
        return (revises() && (rank() == Rank.ADMISSION || subject().kind().is("HorizontalPodAutoscaler")))
                || (intent.orElse(null) instanceof Intent.Delete deletion
                        && (deletion.isInTheWay() || rank().canRefuseOthers()));
    }

    /** However its own revert ends, such an object keeps no other waiting. */
    boolean isThereAnyway() {
        return intent.isPresent();
    }

    /** For an object that is not there and is not coming. */
    static Action settled(Fate fate) {
        return new Action(Work.NONE, fate, List.of(), List.of(), List.of());
    }

    /** For one that is there, and needs no more than that its holders stay. */
    static Action inPlace(Work work, Fate fate) {
        return new Action(work, fate, fate.subject().holders(), List.of(), List.of());
    }

    Subject subject() {
        return planned.subject();
    }

    Rank rank() {
        return Rules.of(subject().kind()).rank();
    }

    Stream<Subject> companions() {
        return Stream.of(holders, needs, brings).flatMap(List::stream);
    }

    /** Those of its companions that the API server says it lacks. */
    Stream<Subject> missedBy(Failure refusal) {
        return companions()
                .filter(each -> refusal.problem().contains('"' + each.name() + "\" not found")
                        || refusal.problem().contains(" " + each.name() + " was found"));
    }
}
