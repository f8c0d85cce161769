package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Text;
import java.util.Optional;
import java.util.function.LongSupplier;

/** What a snapshot is compared with: the newest good one before it of its cluster or its node, in any series and any store. */
public sealed interface Baseline {
    /** Below this many keys, losing most of them is an ordinary day's work. */
    int MANY_KEYS = 100;

    /**
     * The one that was found.
     *
     * @param settled false if it has not been compared with earlier ones itself, and those are still out of reach
     * @param journaledTo the last revision of the journal whose base it is, if that may tell of a wipe, and else 0
     */
    record Newest(Copy copy, Summary.State state, boolean settled, LongSupplier journaledTo) implements Baseline {}

    /** There are good snapshots of this node or series, but none of this cluster. */
    record OfAnotherCluster(Copy newest, String label) implements Baseline {}

    record None() implements Baseline {}

    /** None was found, and there is a store that could not be asked. */
    record Unknown(Failure cause) implements Baseline {}

    /** It may be a copy that has yet to be read. */
    record Unread() implements Baseline {}

    /** Whether a comparison with it is the last word. */
    default boolean isSettled() {
        return switch (this) {
            case Newest newest -> newest.settled();
            case OfAnotherCluster _, None _ -> true;
            case Unknown _, Unread _ -> false;
        };
    }

    default Baseline withoutJournal() {
        return this instanceof Newest then ? new Newest(then.copy(), then.state(), then.settled(), () -> 0) : this;
    }

    /** The one rule for a save, a journal's base, a moment, and a copy that someone else wrote. */
    default Optional<Suspicion> lossOfKeys(Summary.State now) {
        if (!(this instanceof Newest(var copy, var then, var _, var journaledTo))) {
            return Optional.empty();
        } else if (now.keys() * 10 < then.keys() && (then.keys() >= MANY_KEYS || now.revision() < then.revision())) {
            return Optional.of(new Suspicion(
                    Suspicion.Kind.SHRUNK,
                    "it has " + Text.count(now.keys(), "key") + ", where the newest good snapshot, " + copy.name()
                            + ", has " + then.keys()));
        }
        // A base does not know of the keys that came after it. A new etcd is at revision 1.
        long reached = now.revision() < MANY_KEYS ? journaledTo.getAsLong() : 0;
        return now.revision() * 10 < reached || (now.revision() == 1 && reached > 1)
                ? Optional.of(new Suspicion(
                        Suspicion.Kind.SHRUNK,
                        "etcd has started afresh, and is at revision " + now.revision()
                                + " where the journal had reached " + reached))
                : Optional.empty();
    }
}
