package io.etcdsnapshot.recover.rule;

import io.etcdsnapshot.base.Failure;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What a rule says of a write that is about to be planned. Each note and each reason is a clause. */
public sealed interface Ruling {
    /** Go ahead. */
    record Write(List<String> notes) implements Ruling {}

    /** Nobody will miss it. */
    record Skip(String why) implements Ruling {}

    /** It is wanted, but might destroy data or run a finished task again. */
    record Hold(Failure why) implements Ruling {}

    /** A write needs the other's consent too, and has the notes of both. */
    default Ruling and(Supplier<Ruling> other) {
        if (!(this instanceof Write(var first))) {
            return this;
        }
        Ruling next = other.get();
        return next instanceof Write(var more)
                ? new Write(Stream.concat(first.stream(), more.stream()).toList())
                : next;
    }

    static Ruling write(String... notes) {
        return new Write(List.of(notes));
    }

    static Ruling hold(String why, String advice) {
        return new Hold(Failure.of(why, advice));
    }

    /** For a risk that the operator may take, one object at a time. */
    static Ruling unlessNamed(Candidate candidate, String risk) {
        return candidate.isNamed() ? write(risk) : hold(risk, "to have it all the same, ask for it by its name");
    }
}
