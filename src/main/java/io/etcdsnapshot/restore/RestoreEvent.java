package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Supervisor;
import java.nio.file.Path;
import java.time.Duration;

/** What a restore or a drill is doing. */
public sealed interface RestoreEvent extends Event {
    record Stopping(Supervisor supervisor) implements RestoreEvent {}

    /** The first completes "waiting for". */
    record Waiting(String what, Duration limit) implements RestoreEvent {}

    /** The server's output goes to the log. */
    record Resetting(Path log) implements RestoreEvent {}

    record Starting(Supervisor supervisor) implements RestoreEvent {}

    record RollingBack(Failure cause) implements RestoreEvent {}

    /** The old data is back, but its service has not come up. */
    record NotStarted(Failure cause) implements RestoreEvent {}

    record LeftUnfinished(Path work) implements RestoreEvent {}
}
