package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.merge.Merge;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.HelmRelease;
import io.etcdsnapshot.recover.rule.HelmWindow;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Responses;
import io.etcdsnapshot.recover.rule.Rules;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.recover.window.Authorship;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * All that a revert can look at to decide on one object.
 *
 * @param scene its past is the cluster before the window
 */
record Hindsight(Scene scene, Past after, RevertOptions options, Authorship authors) {
    Past before() {
        return scene.past();
    }

    /** What is being deleted at the end of the window counts as deleted in it. */
    boolean hasOutlasted(Subject subject) {
        return after.hasStaying(subject) && !after.isDoomed(subject);
    }

    Candidate candidateIn(Past past, Subject subject) {
        return switch (past.read(subject).orElseThrow()) {
            case StoredObject stored -> new Candidate(subject, stored, scene);
            case Reading.Unreadable unreadable -> throw unreadable.failure();
        };
    }

    /** Empty also if it is being deleted. */
    Optional<JsonNode> liveOf(Candidate candidate) {
        Optional<ObjectApi.Resource> resource = candidate.resourceToEdit();
        if (resource.isEmpty()
                && scene.cluster().resource(candidate.subject().kind()).isPresent()) {
            throw candidate.notServed();
        }
        return resource.flatMap(
                        found -> scene.cluster().find(found, candidate.subject().key()))
                .filter(not(Bookkeeping::isDying));
    }

    /** Of one that we may not see, the server has the last word when it is written to. */
    boolean isGone(Subject subject) {
        Attempt<Boolean> gone = Attempt.of(
                () -> scene.live(subject).filter(not(Bookkeeping::isDying)).isEmpty());
        return Rules.of(subject.kind()).rank().mayBeHidden() ? gone.value().orElse(false) : gone.orThrow();
    }

    FieldChange changeOf(Candidate old, Candidate now, Authorship.Share share) {
        boolean isAController =
                authors.manager().filter(Responses::isController).isPresent();

        return new FieldChange(
                old,
                now,
                share,
                (field, live) ->
                        !isAController && Responses.include(field, old, now.object(), live, this::keepsItsTarget));
    }

    /** Whether a live autoscaler will still be there after the revert, and scale what it does now. */
    private boolean keepsItsTarget(Subject autoscaler) {
        Function<Past, Optional<JsonNode>> target =
                past -> past.objectOf(autoscaler).map(object -> object.at("/spec/scaleTargetRef"));
        return !after.has(autoscaler)
                || (before().has(autoscaler)
                        ? target.apply(before()).equals(target.apply(after))
                        : !options.deleteCreated());
    }

    /** What it would take to make a live object as a form of a stored one is. */
    Merge differenceTo(JsonNode form, Candidate stored, JsonNode live) {
        Candidate now = stored.as(live);
        return changeOf(stored, now, new Authorship.Share(form, FreshCopy.revertible(now), List.of(), List.of()))
                .takenOutOf(live);
    }

    /** Why an object is left to Helm. What another manager did to it is nothing that Helm would take back. */
    Optional<Failure> helmsClaimOn(Candidate candidate) {
        boolean isOurs = scene.isNamed(candidate.subject())
                || !authors.manager().orElse("helm").equals("helm");
        return isOurs && !HelmRelease.isRecord(candidate.subject())
                ? Optional.empty()
                : HelmWindow.claimOn(candidate.subject(), candidate.object(), scene, after);
    }
}
