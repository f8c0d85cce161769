package io.etcdsnapshot.read;

import static java.util.Comparator.comparing;
import static java.util.Comparator.reverseOrder;

import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.snapshot.Copy;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;

/**
 * A copy that a SNAPSHOT may mean.
 *
 * @param source the copy itself, or the base of a moment that has yet to be built
 */
public record Candidate(StoredCopy source, Optional<Moment> moment) {
    static Candidate of(StoredCopy copy) {
        return new Candidate(copy, Optional.empty());
    }

    static Candidate of(Moment moment) {
        return new Candidate(moment.base(), Optional.of(moment));
    }

    public Copy copy() {
        return moment.map(Moment::copy).orElse(source.copy());
    }

    public boolean isTwinOf(Candidate other) {
        return copy().name().isTwinOf(other.copy().name());
    }

    /**
     * Those whose date cannot be trusted come last. A snapshot's date is rounded, so a moment of that time comes before it, and of
     * two moments that with the newer base.
     */
    static Comparator<Candidate> newestFirst(Instant now) {
        return comparing((Candidate each) -> each.copy().name().time().isEmpty())
                .thenComparing(each -> each.copy().isFromTheFuture(now))
                .thenComparing(each -> each.copy().created(), reverseOrder())
                .thenComparing(each -> each.moment().isEmpty())
                .thenComparing(each -> each.source().name().isEncrypted())
                .thenComparing(each -> each.copy().store())
                .thenComparing(each -> each.copy().name())
                .thenComparing(each -> each.source().created(), reverseOrder());
    }
}
