package io.etcdsnapshot.base;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;

/** Looks through the layers in which libraries wrap an error. */
public final class Causes {
    private static final int DEEPEST = 20;

    public static List<Throwable> chain(Throwable error) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable t = error; t != null && chain.size() < DEEPEST; t = t.getCause()) {
            chain.add(t);
        }
        return chain;
    }

    public static boolean include(Throwable error, Class<? extends Throwable> type) {
        return chain(error).stream().anyMatch(type::isInstance);
    }

    public static String rootMessage(Throwable error) {
        return message(chain(error).getLast());
    }

    public static String message(Throwable error) {
        return requireNonNullElse(error.getMessage(), error.getClass().getSimpleName());
    }

    private Causes() {}
}
