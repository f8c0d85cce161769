package io.etcdsnapshot.restore;

import java.util.Locale;

/** One thing that was looked at before a restore. A check that fails is a {@link Failure} instead. */
public record Check(Subject subject, boolean made, String detail) {
    public enum Subject {
        LAYOUT,
        VERSION,
        ROOM,
        TOKEN,
        SECRETS;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Check passed(Subject subject, String detail) {
        return new Check(subject, true, detail);
    }

    static Check notMade(Subject subject, String why) {
        return new Check(subject, false, why);
    }
}
