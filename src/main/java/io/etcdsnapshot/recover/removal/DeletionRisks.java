package io.etcdsnapshot.recover.removal;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.removal.Dependents.Dependent;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Ruling;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.StatefulSetRule;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Text;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What speaks against deleting an object that a window has made.
 *
 * @param after the cluster at the end of the window
 * @param mustStay of an object that the revert is to leave alone
 * @param outcome what has become of a live object in this run so far. It is empty for one that was deleted.
 * @param isWidespread whether so many namespaces have deletions that one look at the whole cluster is quicker
 */
public record DeletionRisks(
        Scene scene,
        Past after,
        Predicate<Subject> mustStay,
        Function<Candidate, Optional<JsonNode>> outcome,
        boolean isWidespread) {

    private static final String BY_HAND = "delete it yourself, if that is what you want";

    /** Whether the kind holds data or other objects, and so is never deleted. */
    public static boolean holdsData(Kind kind) {
        return kind.is("Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume", "Node")
                || kind.group().endsWith("snapshot.storage.k8s.io");
    }

    public Ruling rulingOn(Candidate live) {
        Subject subject = live.subject();
        if (subject.kind().is("StatefulSet") && StatefulSetRule.deletesClaims(live.object(), "whenDeleted")) {
            return Ruling.hold("its policy would delete its claims with it", BY_HAND);
        }
        Collection<Dependent> along = scene.once(new Dependents.In(isWidespread ? "" : subject.namespace()))
                .of(live.stored().uid());
        List<String> kept = along.stream()
                .filter(each -> holdsData(each.subject().kind())
                        || mustStay.test(each.subject())
                        || isIn(scene.past(), each)
                        || !(each.isControlled() || isIn(after, each)))
                .map(each -> each.subject().toString())
                .toList();
        if (!kept.isEmpty()) {
            return Ruling.hold("its deletion would take " + Text.some(kept) + " along", BY_HAND);
        }
        Set<Subject> going = Stream.concat(Stream.of(subject), along.stream().map(Dependent::subject))
                .collect(toSet());
        return riskOf(Dependent.of(subject.kind(), live.stored().metadata()), going)
                .or(() -> along.stream()
                        .flatMap(each ->
                                riskOf(each, going)
                                        .map(risk -> each.subject() + " would go with it, and " + risk)
                                        .stream())
                        .findFirst())
                .or(() -> along.stream()
                        .map(Dependent::subject)
                        .filter(Subject::holdsSecrets)
                        .findFirst()
                        .map(secret -> secret + " would go with it, and could not be made again"))
                .map(risk -> Ruling.unlessNamed(live, risk))
                .orElse(Ruling.write())
                .and(() -> noteOn(along));
    }

    private static Ruling noteOn(Collection<Dependent> along) {
        List<String> names = along.stream()
                .map(Dependent::subject)
                .filter(each -> !each.kind().is("Pod", "ReplicaSet", "ControllerRevision", "EndpointSlice"))
                .map(Subject::toString)
                .toList();
        return names.isEmpty() ? Ruling.write() : Ruling.write("it takes " + Text.some(names) + " along");
    }

    private static boolean isIn(Past past, Dependent dependent) {
        return past.has(dependent.subject())
                && past.storedAt(dependent.subject())
                        .map(StoredObject::uid)
                        .orElse(dependent.uid())
                        .equals(dependent.uid());
    }

    private Optional<String> riskOf(Dependent object, Set<Subject> going) {
        Subject subject = object.subject();
        if (!subject.kind().isBuiltIn() && object.hasFinalizers()) {
            return Optional.of("its operator cleans up after it, and may delete data");
        }
        return Users.of(subject, scene).stream()
                .filter(user -> !going.contains(user.subject()) && standsAlone(user) && stillUses(user, subject))
                .findFirst()
                .map(user -> user.subject() + " still uses it")
                .or(() -> after.all("PersistentVolumeClaim", subject.namespace()).stream()
                        .filter(claim ->
                                subject.kind().is("Secret") && !scene.past().has(claim))
                        .findFirst()
                        .map(claim -> "it may be the key to the data in " + claim + ", which is new too"));
    }

    private boolean stillUses(Candidate user, Subject used) {
        // A new account's turn comes after that of its Secrets.
        boolean goesLater = user.subject().kind().is("ServiceAccount")
                && after.has(user.subject())
                && !scene.past().has(user.subject())
                && !mustStay.test(user.subject());
        return !goesLater
                && outcome.apply(user)
                        .filter(object -> Users.usesOf(user.as(object)).anyMatch(used::equals))
                        .isPresent();
    }

    /** What a built-in controller owns follows that, and what any other owns goes when that does. */
    private boolean standsAlone(Candidate workload) {
        return !Bookkeeping.isDying(workload.object())
                && after.controllerOf(workload.subject(), workload.object())
                        .map(owner -> !owner.kind().isBuiltIn()
                                && scene.live(owner)
                                        .flatMap(live -> outcome.apply(Candidate.ofLive(owner, live, scene)))
                                        .isPresent())
                        .orElse(true);
    }
}
