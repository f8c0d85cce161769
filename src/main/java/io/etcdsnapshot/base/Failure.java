package io.etcdsnapshot.base;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Trouble that the operator can act on: a problem with its cause, and where there is one, the way out. */
public final class Failure extends RuntimeException {
    public enum Kind {
        /** The work was tried and did not succeed. */
        FAILED,
        /** The command line or the configuration is wrong. */
        USAGE,
        /** The same command may succeed a little later. */
        BUSY
    }

    private final Kind kind;
    private final String problem;
    private final String advice;

    private Failure(Kind kind, String problem, String advice, @Nullable Throwable cause) {
        super(advice.isEmpty() ? problem : problem + "; " + advice, cause);
        this.kind = kind;
        this.problem = problem;
        this.advice = advice;
    }

    public static Failure of(String problem) {
        return of(problem, "");
    }

    public static Failure of(String problem, String advice) {
        return new Failure(Kind.FAILED, problem, advice, null);
    }

    public static Failure of(String problem, Throwable cause) {
        return of(problem, "", cause);
    }

    public static Failure of(String problem, String advice, Throwable cause) {
        return new Failure(Kind.FAILED, problem, advice, cause);
    }

    public static Failure usage(String problem) {
        return usage(problem, "");
    }

    public static Failure usage(String problem, String advice) {
        return new Failure(Kind.USAGE, problem, advice, null);
    }

    public static Failure busy(String problem, String advice) {
        return new Failure(Kind.BUSY, problem, advice, null);
    }

    /** Explains a file system error, as in "cannot read /a/b: permission denied; run this command with sudo". */
    public static Failure cannot(String verb, Object what, IOException cause) {
        Interrupted.check(); // An interrupt surfaces as a closed channel.
        String cannot = "cannot " + verb + " " + what + ": ";
        if (cause instanceof AccessDeniedException || Symptom.PERMISSION_DENIED.shows(cause)) {
            return of(cannot + "permission denied", "run this command with sudo", cause);
        } else if (Symptom.DISK_FULL.shows(cause)) {
            return of(cannot + "no space left on device", "free some space or use another disk", cause);
        }
        return of(cannot + reason(cause), cause);
    }

    private static String reason(IOException cause) {
        return switch (cause) {
            case NoSuchFileException _ -> "no such file or directory";
            case FileAlreadyExistsException _ -> "it already exists";
            case NotDirectoryException _ -> "not a directory";
            case FileSystemException e when e.getReason() != null -> e.getReason();
            default -> Causes.message(cause);
        };
    }

    /** The same failure, with what it kept us from doing in front. */
    public Failure within(String context) {
        return new Failure(kind, context + ": " + problem, advice, this);
    }

    /** The same words, for code that asks {@link Causes} why. */
    public Failure causedBy(Throwable cause) {
        return new Failure(kind, problem, advice, cause);
    }

    public Failure reworded(UnaryOperator<String> change) {
        return new Failure(kind, change.apply(problem), change.apply(advice), this);
    }

    public Kind kind() {
        return kind;
    }

    /** The first half of the sentence, for a caller that has better advice. */
    public String problem() {
        return problem;
    }

    public String sentence() {
        return requireNonNull(getMessage());
    }
}
