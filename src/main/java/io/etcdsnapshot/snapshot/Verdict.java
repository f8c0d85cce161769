package io.etcdsnapshot.snapshot;

import java.util.List;
import java.util.Optional;

/** Whether a copy can be relied on, by its size and its summary. Only reading it all is proof. */
public sealed interface Verdict {
    /** It counts as checked if its pages are known to have been sound when it was stored. */
    record Good(boolean checked) implements Verdict {}

    record Suspect(List<Suspicion> suspicions) implements Verdict {}

    /** The problem is a clause that can follow "because". */
    record Damaged(String problem) implements Verdict {}

    static Verdict of(Copy copy, boolean looksWhole, Optional<Summary> found) {
        if (!looksWhole) {
            return new Damaged("it is not a whole snapshot");
        } else if (found.isEmpty()) {
            return new Good(false);
        }
        Summary summary = found.get();
        List<Suspicion> suspicions = summary.suspicions();
        if (summary.isLegible() && !summary.describes(copy)) {
            return new Suspect(List.of(Suspicion.MISMATCH));
        } else if (suspicions.stream().anyMatch(each -> each.kind() == Suspicion.Kind.DAMAGED_PAGES)) {
            return new Damaged(Suspicion.clause(suspicions));
        }
        return suspicions.isEmpty() ? new Good(summary.pagesChecked()) : new Suspect(suspicions);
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
