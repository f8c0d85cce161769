package io.etcdsnapshot.cli.command;

/** How a command ended. Scripts rely on these numbers. */
public enum ExitCode {
    DONE(0, "done"),
    FAILED(1, "failed"),
    USAGE(2, "wrong usage or configuration; nothing was changed"),
    PARTLY_DONE(3, "partly done, such as saved to disk but not to S3"),
    TRY_LATER(75, "try again later: the lock is held, or the server is still starting"),
    INTERRUPTED(130, "interrupted, and cleaned up (143 after SIGTERM)");

    private final int code;
    private final String meaning;

    ExitCode(int code, String meaning) {
        this.code = code;
        this.meaning = meaning;
    }

    public static ExitCode of(Conclusion conclusion) {
        return switch (conclusion) {
            case Conclusion.Done _ -> DONE;
            case Conclusion.PartlyDone _ -> PARTLY_DONE;
            case Conclusion.Failed _, Conclusion.Crashed _, Conclusion.Differs _ -> FAILED;
            case Conclusion.Relayed(int code) -> code == 0 ? DONE : FAILED;
            case Conclusion.Undecided _ -> USAGE;
            case Conclusion.Undoable undoable -> of(undoable.conclusion());
            case Conclusion.Stopped(var failure) ->
                switch (failure.kind()) {
                    case FAILED -> FAILED;
                    case USAGE -> USAGE;
                    case BUSY -> TRY_LATER;
                };
            case Conclusion.Signalled _ -> INTERRUPTED;
        };
    }

    public int code() {
        return code;
    }

    public String meaning() {
        return meaning;
    }
}
