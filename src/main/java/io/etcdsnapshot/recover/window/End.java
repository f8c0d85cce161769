package io.etcdsnapshot.recover.window;

import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Point;

/** One end of a window, as the operator has given it. */
public sealed interface End {
    /** A moment of the journal. */
    record At(Point point) implements End {}

    /** A SNAPSHOT, which may be {@code live}. */
    record Stored(String argument) implements End {}

    /** The running datastore, or else the last that a running journal has heard of it. */
    record Present() implements End {}

    default boolean isNow() {
        return this instanceof Present || equals(new Stored(OpenSnapshot.LIVE));
    }
}
