package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;

/** The cause of a failure to read what a store has moved to cold storage. It says nothing against the copy. */
public final class Archived extends Exception {
    private Archived(Failure refusal) {
        super(refusal);
    }

    public static Failure failure(String location, String advice, Failure refusal) {
        return Failure.of(location + " is archived, and cannot be read now", advice, new Archived(refusal));
    }

    public static boolean caused(Failure failure) {
        return Causes.include(failure, Archived.class);
    }
}
