package io.etcdsnapshot.cli;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.cli.command.ExitCode;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.http.Pinger;
import io.etcdsnapshot.os.Host;
import java.util.Optional;

/** The pings around one run. Whatever becomes of them, they cost a warning and no more. */
final class Pings {
    private record Started(Pinger pinger, Task<Optional<Failure>> first) {}

    private final Host host;
    private final Console console;
    private Optional<Attempt<Started>> started = Optional.empty();

    Pings(Host host, Console console) {
        this.host = host;
        this.console = console;
    }

    /** The command does not wait for this ping. Only the first URL counts. */
    void start(Secret url) {
        if (started.isEmpty()) {
            console.conceal(url);
            started = Optional.of(Attempt.of(() -> {
                var pinger = new Pinger(url, host);
                return new Started(pinger, Task.start(() -> send(pinger, Pinger.Signal.START)));
            }));
        }
    }

    /** A run that was interrupted has failed, and the service hears of that too. */
    void finish(ExitCode exit) {
        started.ifPresent(attempt -> {
            attempt.failure().ifPresent(mistake -> console.warn("Nothing was pinged: " + mistake.sentence()));
            attempt.value().ifPresent(run -> Interrupted.despite(() -> finish(run, exit)));
        });
        started = Optional.empty();
    }

    private void finish(Started run, ExitCode exit) {
        try {
            // A start that arrived last would have the service wait for another end.
            run.first().join().ifPresent(trouble -> warn("start", trouble));
            send(run.pinger(), exit == ExitCode.DONE ? Pinger.Signal.SUCCESS : Pinger.Signal.FAILURE)
                    .ifPresent(trouble -> warn("end", trouble));
        } catch (Interrupted e) {
            console.warn("The ping for the end of this run was interrupted.");
        }
    }

    private static Optional<Failure> send(Pinger pinger, Pinger.Signal signal) {
        try {
            return Attempt.failureOf(() -> pinger.send(signal));
        } catch (Interrupted e) {
            throw e;
        } catch (RuntimeException e) {
            // A library's message could quote the URL.
            return Optional.of(Failure.of("unexpected " + e.getClass().getName()));
        }
    }

    private void warn(String moment, Failure trouble) {
        console.warn("The ping for the " + moment + " of this run failed: " + trouble.sentence());
    }
}
