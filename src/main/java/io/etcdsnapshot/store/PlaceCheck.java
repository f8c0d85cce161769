package io.etcdsnapshot.store;

/** Decides whether a store is where it is meant to be, before it is used. */
@FunctionalInterface
public interface PlaceCheck {
    enum Use {
        READ,
        /** As for writing, but it leaves no trace. */
        PROBE,
        WRITE,
        DELETE
    }

    PlaceCheck ANY = _ -> {};

    /** Fails if it is not. */
    void admit(Use use);
}
