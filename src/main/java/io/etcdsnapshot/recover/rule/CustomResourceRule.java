package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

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
        return dataBeside(candidate).of(candidate);
    }

    @Override
    public List<Subject> brings(Candidate candidate) {
        return dataBeside(candidate).unreadableSecrets();
    }

    private static OperatorData dataBeside(Candidate candidate) {
        return candidate.scene().once(new OperatorData.In(candidate.subject().namespace()));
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
        return rulingAsATask(candidate)
                .and(() -> new Ruling.Write(noteOnStatus(candidate).stream().toList()));
    }

    private static Ruling rulingAsATask(Candidate candidate) {
        if (OneOffTasks.isTask(candidate.subject().kind())) {
            return OneOffTasks.rulingOn(candidate);
        }
        // It may as well be a database whose last change has failed, so it is not skipped in silence.
        return OneOffTasks.hasRun(candidate.object())
                ? Ruling.unlessNamed(candidate, "its status is that of a task, which would run again")
                : Ruling.write();
    }

    @Override
    public boolean takesStatus() {
        return true;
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
        String later = candidate
                .scene()
                .once(new LaterClaims(candidate.subject().namespace()))
                .get(live.at("/metadata/uid").asText());
        return later == null
                ? Ruling.write()
                : Ruling.unlessNamed(
                        candidate, "its operator may delete the claims that it has been given since, such as " + later);
    }
}
