package io.etcdsnapshot.recover;

import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.kube.object.SecretValues;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.DeletionRisks;
import io.etcdsnapshot.recover.rule.Rank;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Deletes what a window has made, rank by rank from the last, or has the API server rehearse that. It goes on past a refusal. */
final class Deletions {
    private final Supplier<DeletionRisks> risks;
    private final List<Action> plan;
    private final Reporter reporter;
    private final Map<Subject, Fate> fates = new ConcurrentHashMap<>();

    /** @param risks is asked again for each rank, so that it can look at the cluster afresh */
    Deletions(Supplier<DeletionRisks> risks, List<Action> plan, Reporter reporter) {
        this.risks = risks;
        this.plan = plan;
        this.reporter = reporter;
    }

    /** What has become of each object so far. */
    List<Fate> fates() {
        return plan.stream()
                .map(action -> fates.get(action.subject()))
                .filter(Objects::nonNull)
                .toList();
    }

    void run(Predicate<Rank> ranks) {
        List<Action> due =
                plan.stream().filter(action -> ranks.test(action.rank())).toList();
        var progress = new Progress(reporter, Transfer.RECOVERING, due.size());
        for (List<Action> rank : due.stream()
                .collect(groupingBy(Action::rank, TreeMap::new, Collectors.toList()))
                .reversed()
                .values()) {
            DeletionRisks today = risks.get();
            progress.forEach(rank, action -> {
                // This stands only if the run is interrupted.
                fates.put(action.subject(), Fate.cutShort(action.subject()));
                fates.put(action.subject(), delete(action, today));
            });
        }
    }

    private static Fate delete(Action action, DeletionRisks risks) {
        Subject subject = action.subject();
        var intent = (Intent.Delete) action.intent().orElseThrow();
        try {
            var candidate =
                    new Candidate(subject, risks.after().storedAt(subject).orElseThrow(), risks.scene());
            return new RevertWriter(candidate).delete(action.planned(), intent, risks);
        } catch (Failure e) {
            return Fate.failed(
                    subject,
                    subject.kind().is("Secret") ? e.reworded(text -> SecretValues.scrub(text, intent.live())) : e);
        }
    }
}
