package io.etcdsnapshot.base;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Trouble that the operator can act on. The message is one sentence, with the cause and the way out. */
public final class Failure extends RuntimeException {
    public enum Kind {
        /** The work was tried and did not succeed. */
        FAILED,
        /** The command line or the configuration is wrong, and nothing was changed. */
        USAGE,
        /** The same command may succeed a little later. */
        BUSY
    }

    private final Kind kind;

    private Failure(Kind kind, String sentence, @Nullable Throwable cause) {
        super(sentence, cause);
        this.kind = kind;
    }

    public static Failure of(String sentence) {
        return new Failure(Kind.FAILED, sentence, null);
    }

    public static Failure of(String sentence, Throwable cause) {
        return new Failure(Kind.FAILED, sentence, cause);
    }

    public static Failure usage(String sentence) {
        return new Failure(Kind.USAGE, sentence, null);
    }

    public static Failure busy(String sentence) {
        return new Failure(Kind.BUSY, sentence, null);
    }

    /** Explains a file system error, as in "cannot read /a/b: permission denied; run this command with sudo". */
    public static Failure cannot(String verb, Object what, IOException cause) {
        Interrupted.check(); // An interrupt surfaces as a closed channel.
        return of("cannot " + verb + " " + what + ": " + explain(cause), cause);
    }

    private static String explain(IOException cause) {
        String reason = switch (cause) {
            case AccessDeniedException _ -> "permission denied";
            case NoSuchFileException _ -> "no such file or directory";
            case FileAlreadyExistsException _ -> "it already exists";
            case NotDirectoryException _ -> "not a directory";
            case FileSystemException e when e.getReason() != null -> e.getReason();
            default -> Causes.message(cause);
        };
        return switch (reason.toLowerCase(Locale.ROOT)) {
            case "permission denied" -> "permission denied; run this command with sudo";
            case "no space left on device" -> "no space left on device; free some space or use another disk";
            default -> reason;
        };
    }

    public Kind kind() {
        return kind;
    }

    public String sentence() {
        return requireNonNull(getMessage());
    }
}
