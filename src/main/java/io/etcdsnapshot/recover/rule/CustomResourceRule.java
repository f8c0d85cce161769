package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An operator acts on its resource at once: it makes up what Secrets and claims it does not find, and runs a task again. */
final class CustomResourceRule implements Rule {
    /** Any operator works these out again. */
    private static final Set<String> PASSING =
            Set.of("conditions", "observedGeneration", "phase", "state", "message", "ready");

    @Override
    public Rank rank() {
        return Rank.CUSTOM_RESOURCES;
    }

    @Override
    public List<Subject> needs(Candidate candidate) {
        return candidate.subject().namespace().isEmpty()
                ? List.of()
                : candidate
                        .scene()
                        .once(new OperatorData.In(candidate.subject().namespace()))
                        .of(candidate);
    }

    @Override
    public List<String> awaits() {
        return List.of("Secret", "PersistentVolumeClaim");
    }

    @Override
    public Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
        return OneOffTasks.isTask(subject.kind()) && OneOffTasks.hasFinished(stored)
                ? Optional.of(OneOffTasks.FINISHED)
                : Optional.empty();
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        Ruling ruling = OneOffTasks.isTask(candidate.subject().kind())
                ? OneOffTasks.rulingOn(candidate)
                : OneOffTasks.hasFinished(candidate.object())
                        // It may as well be a database whose last change has failed, so it is not skipped in silence.
                        ? Ruling.unlessNamed(candidate, "its status says that it had finished, so it may run again")
                        : Ruling.write();
        return ruling instanceof Ruling.Write(var notes)
                ? new Ruling.Write(Stream.concat(notes.stream(), noteOnStatus(candidate).stream())
                        .toList())
                : ruling;
    }

    private static Optional<String> noteOnStatus(Candidate candidate) {
        List<String> lost = candidate
                .object()
                .path("status")
                .propertyStream()
                .map(Map.Entry::getKey)
                .filter(Predicate.not(PASSING::contains))
                .toList();
        return lost.isEmpty() || candidate.scene().options().withStatus() || !candidate.keepsStatusApart()
                ? Optional.empty()
                : Optional.of(
                        "it lacks its status, which had " + Text.some(lost) + " and which --with-status puts back");
    }

    @Override
    public Ruling onOverwriting(Candidate candidate, JsonNode live) {
        boolean setsStatus =
                !candidate.keepsStatusApart() || candidate.wantedStatus().isPresent();
        if (OneOffTasks.isTask(candidate.subject().kind())) {
            return OneOffTasks.rulingOn(candidate);
        } else if (setsStatus && OneOffTasks.hasFinished(live) && !OneOffTasks.hasFinished(candidate.object())) {
            return Ruling.unlessNamed(candidate, "its status says that it has finished since, so it may run again");
        }
        List<String> later = laterClaimsOf(candidate, live);
        return later.isEmpty()
                ? Ruling.write()
                : Ruling.unlessNamed(
                        candidate,
                        "its operator may delete the claims that it has been given since, such as " + later.getFirst());
    }

    /** Those that it or a StatefulSet of its own has, and that the snapshot lacks. */
    private static List<String> laterClaimsOf(Candidate candidate, JsonNode live) {
        Subject subject = candidate.subject();
        Scene scene = candidate.scene();
        Predicate<JsonNode> isOwn = object -> object.at("/metadata/ownerReferences")
                .valueStream()
                .anyMatch(owner -> owner.path("uid").equals(live.at("/metadata/uid")));
        List<String> stems = scene.allLive("StatefulSet", subject.namespace()).stream()
                .filter(isOwn)
                .flatMap(set -> StatefulSetRule.claimStemsOf(set).stream())
                .toList();
        return scene.allLive("PersistentVolumeClaim", subject.namespace()).stream()
                .filter(isOwn.or(claim -> stems.contains(
                        StatefulSetRule.stemOf(claim.at("/metadata/name").asText()))))
                .map(claim -> Subject.of(
                        "PersistentVolumeClaim",
                        claim.at("/metadata/namespace").asText(),
                        claim.at("/metadata/name").asText()))
                .filter(Predicate.not(scene.past()::has))
                .map(Subject::name)
                .toList();
    }
}
