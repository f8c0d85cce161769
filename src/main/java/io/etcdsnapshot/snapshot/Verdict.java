package io.etcdsnapshot.snapshot;

import java.util.List;
import java.util.Set;

/** Whether a copy can be relied on, by its size and its summary. Only reading it all is proof. */
public sealed interface Verdict {
    /** Nothing speaks against it. It counts as checked once its pages have been, and it has been compared with earlier ones. */
    record Good(boolean checked) implements Verdict {}

    record Suspect(List<Suspicion> suspicions) implements Verdict {}

    /** The problem is a clause that can follow "because". */
    record Damaged(String problem) implements Verdict {}

    static Verdict of(Summary summary) {
        List<Suspicion> suspicions = summary.suspicions();
        if (suspicions.stream()
                .map(Suspicion::kind)
                .anyMatch(Set.of(Suspicion.Kind.DAMAGED_PAGES, Suspicion.Kind.DAMAGED)::contains)) {
            return new Damaged(Suspicion.clause(suspicions));
        }
        return suspicions.isEmpty() ? new Good(summary.pagesChecked() && summary.compared()) : new Suspect(suspicions);
    }

    default boolean isGood() {
        return this instanceof Good;
    }

    /** Why it is not good, or nothing. */
    default String objection() {
        return switch (this) {
            case Good _ -> "";
            case Suspect(var suspicions) -> Suspicion.clause(suspicions);
            case Damaged(var problem) -> problem;
        };
    }
}
