package io.etcdsnapshot.snapshot;

import io.etcdsnapshot.base.Failure;

/** The word for a store in flags, output and records' names. The node's own disk sorts first. */
public record StoreId(String text) implements Comparable<StoreId> {
    public static final StoreId LOCAL = new StoreId("local");
    public static final StoreId S3 = new StoreId("s3");

    /** Whether it is one of the two that a server knows of, and not one that is named in the config. */
    public boolean isBuiltIn() {
        return equals(LOCAL) || equals(S3);
    }

    /** Says which store has failed. The trouble of a built-in one speaks of its own flags. */
    public Failure blame(Failure failure) {
        return isBuiltIn() ? failure : failure.within("store " + text);
    }

    /** A named store has keys where the {@code s3} store has flags. */
    public Failure inItsKeys(Failure failure) {
        return isBuiltIn() ? failure : failure.reworded(text -> text.replaceAll("(?<!\\S)--(?=s3-|link-)", ""));
    }

    @Override
    public int compareTo(StoreId other) {
        int localFirst = Boolean.compare(other.equals(LOCAL), equals(LOCAL));
        return localFirst != 0 ? localFirst : text.compareTo(other.text);
    }

    @Override
    public String toString() {
        return text;
    }
}
