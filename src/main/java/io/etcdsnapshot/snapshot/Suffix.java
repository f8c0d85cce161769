package io.etcdsnapshot.snapshot;

/** An ending of a file name that tells how the file is encoded. Several would stand in this order. */
public enum Suffix {
    ZIP(".zip");

    private final String text;

    Suffix(String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }
}
