package io.etcdsnapshot.recover.window;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.recover.merge.Field;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.FreshCopy;
import io.etcdsnapshot.recover.rule.Subject;
import java.util.List;
import java.util.Optional;

/** Whose changes in a window count. Many threads may ask. */
public interface Authorship {
    /**
     * A change of one object, between two of its forms.
     *
     * @param tangles the fields that somebody else changed between two of the writes that count
     * @param unsigned the changed fields of which nothing tells who changed them
     */
    record Share(JsonNode before, JsonNode after, List<Field> tangles, List<Field> unsigned) {}

    enum Maker {
        COUNTS,
        OTHER,
        UNKNOWN
    }

    Authorship EVERYONE = new Authorship() {};

    /** The one whose changes alone count. */
    default Optional<String> manager() {
        return Optional.empty();
    }

    /** What counts of the change between two states, each in the form that a revert may change. */
    default Share shareOf(Candidate old, Candidate now) {
        return new Share(FreshCopy.revertible(old), FreshCopy.revertible(now), List.of(), List.of());
    }

    /** Of an object that the window has made. */
    default Maker makerOf(Subject subject) {
        return Maker.COUNTS;
    }

    /** Such an object as it was made. */
    default Candidate firstStateOf(Candidate made) {
        return made;
    }

    /** Such an object in its revertible form, with only the changes that count. */
    default JsonNode asLeft(Candidate made) {
        return FreshCopy.revertible(made);
    }

    /** Why a deed that nobody has signed, as in "deleted it", cannot be reverted. */
    default Optional<Failure> doubtOf(String deed) {
        return manager()
                .map(name -> Failure.of(
                        "nothing tells whether " + name + " " + deed,
                        "to revert that, name the object and leave --manager out"));
    }
}
