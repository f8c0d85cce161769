package io.etcdsnapshot.text;

import java.util.List;
import java.util.stream.Stream;

/** A value, and where it came from: a flag, a file and line, a variable, or discovery. */
public record Setting(String value, String origin, boolean onCommandLine) {
    /** Stands between the values of an option that can be repeated. No argument can hold it. */
    public static final String SEPARATOR = "\0";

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

    /** Each value of an option that can be repeated. */
    public List<Setting> items() {
        return Stream.of(value.split(SEPARATOR, -1)).map(this::withValue).toList();
    }

    /** The value may be a secret. */
    @Override
    public String toString() {
        return "Setting[from " + origin + "]";
    }
}
