package io.etcdsnapshot.text;

/** A value, and where it came from: a flag, a file and line, a variable, or discovery. */
public record Setting(String value, String origin, boolean onCommandLine) {
    public Setting(String value, String origin) {
        this(value, origin, false);
    }

    public static Setting ofFlag(String value) {
        return new Setting(value, "command line", true);
    }

    public static Setting byDefault(String value) {
        return new Setting(value, "default");
    }

    public Setting withValue(String other) {
        return new Setting(other, origin, onCommandLine);
    }

    /** The value may be a secret. */
    @Override
    public String toString() {
        return "Setting[from " + origin + "]";
    }
}
