package io.etcdsnapshot.snapshot;

/** The two places where a copy can be. */
public enum Storage {
    LOCAL("local"),
    S3("s3");

    private final String id;

    Storage(String id) {
        this.id = id;
    }

    /** The word for it in flags, output and record names. */
    public String id() {
        return id;
    }
}
