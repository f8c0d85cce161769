package io.etcdsnapshot.text;

/** A value, and where it came from: a flag, a file and line, a variable, or discovery. */
public record Setting(String value, String origin) {
    public static final String DEFAULT = "default";
    public static final String COMMAND_LINE = "command line";

    /** The value may be a secret. */
    @Override
    public String toString() {
        return "Setting[from " + origin + "]";
    }
}
