package io.etcdsnapshot.snapshot;

/** An ending of a file name that tells how the file is encoded. Several stand in this order. */
public enum Suffix {
    ZIP(".zip"),
    ZSTD(".zst"),
    /** Only read, since other tools write it. */
    GZIP(".gz"),
    AGE(".age");

    private final String text;

    Suffix(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }
}
