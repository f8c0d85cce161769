package io.etcdsnapshot.base;

import java.util.Optional;
import java.util.function.Supplier;

/** Where work in progress says what it is doing. Results are returned, not reported. */
public interface Reporter {
    /** For what is worded by whoever shows it. */
    void report(Event event);

    void info(String sentence);

    /** Of trouble that does not fail the command. */
    void warn(String sentence);

    /** It is called often. */
    void progress(Transfer transfer, long done, long total);

    /** A detail for {@code --debug}, which no script or test relies on. */
    void debug(String detail);

    /** Keeps a secret that turned up along the way out of everything printed from now on. */
    void conceal(Secret secret);

    /** For work that is tried again and again, and whose caller tells what came of it. */
    default Reporter withoutEvents() {
        Reporter full = this;
        return new Reporter() {
            @Override
            public void report(Event event) {}

            @Override
            public void info(String sentence) {}

            @Override
            public void warn(String sentence) {}

            @Override
            public void progress(Transfer transfer, long done, long total) {}

            @Override
            public void debug(String detail) {
                full.debug(detail);
            }

            @Override
            public void conceal(Secret secret) {
                full.conceal(secret);
            }
        };
    }

    /** Tries a step that the work can do without. If it fails, {@code --debug} shows why. */
    default <T> Optional<T> attempt(String wanted, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (Failure e) {
            debug("Going on without " + wanted + ": " + e.sentence());
            return Optional.empty();
        }
    }
}
