package io.etcdsnapshot.snapshot;

/** The word for a store in flags, output and records' names. The node's own disk sorts first. */
public record StoreId(String text) implements Comparable<StoreId> {
    public static final StoreId LOCAL = new StoreId("local");
    public static final StoreId S3 = new StoreId("s3");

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
