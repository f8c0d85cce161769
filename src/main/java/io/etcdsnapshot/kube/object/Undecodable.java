package io.etcdsnapshot.kube.object;

/** A value cannot be turned into an object. The message is a clause that can follow "because", and quotes none of the value. */
public final class Undecodable extends Exception {
    public enum Reason {
        /** No API server could read it either. */
        DAMAGED,
        /** None of the keys at hand decrypts it. */
        NO_KEY,
        /** Only the cluster's KMS plugin can decrypt it, and that is not to be had here. */
        KMS,
        /** It may well be sound, but is of a kind, a version or a size that we do not know. */
        UNKNOWN
    }

    private final Reason reason;

    Undecodable(Reason reason, String clause) {
        super(clause, null, false, false);
        this.reason = reason;
    }

    static Undecodable damaged(String clause) {
        return new Undecodable(Reason.DAMAGED, clause);
    }

    public Reason reason() {
        return reason;
    }
}
