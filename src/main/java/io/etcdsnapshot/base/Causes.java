package io.etcdsnapshot.base;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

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

    /** Whether any layer's message holds one of these lower-case phrases. */
    public static boolean mention(Throwable error, String... phrases) {
        String text = chain(error).stream()
                .map(Causes::message)
                .collect(joining("\n"))
                .toLowerCase(Locale.ROOT);
        return Stream.of(phrases).anyMatch(text::contains);
    }

    public static String rootMessage(Throwable error) {
        return message(chain(error).getLast());
    }

    public static String message(Throwable error) {
        return requireNonNullElse(error.getMessage(), error.getClass().getSimpleName());
    }

    private Causes() {}
}
