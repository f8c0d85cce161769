package io.etcdsnapshot.store;

/** Decides whether a store is where it is meant to be, before it is used. */
@FunctionalInterface
public interface Place {
    enum Use {
        READ,
        /** As for writing, but it leaves no trace. */
        TRY,
        WRITE,
        DELETE
    }

    Place ANY = _ -> {};

    /** @throws Failure if it is not */
    void admit(Use use);
}
