package io.etcdsnapshot.base;

import java.util.Optional;
import java.util.function.Supplier;

/** The outcome of a step whose failure must not stop the steps after it. */
public sealed interface Attempt<T> {
    record Succeeded<T>(T result) implements Attempt<T> {}

    record Failed<T>(Failure cause) implements Attempt<T> {}

    static <T> Attempt<T> of(Supplier<T> step) {
        try {
            return new Succeeded<>(step.get());
        } catch (Failure failure) {
            return new Failed<>(failure);
        }
    }

    static Optional<Failure> failureOf(Runnable step) {
        try {
            step.run();
            return Optional.empty();
        } catch (Failure failure) {
            return Optional.of(failure);
        }
    }

    default Optional<T> value() {
        return this instanceof Succeeded<T>(var result) ? Optional.of(result) : Optional.empty();
    }

    default Optional<Failure> failure() {
        return this instanceof Failed<T>(var cause) ? Optional.of(cause) : Optional.empty();
    }

    default T orThrow() {
        return switch (this) {
            case Succeeded<T>(var result) -> result;
            case Failed<T>(var cause) -> throw cause;
        };
    }
}
