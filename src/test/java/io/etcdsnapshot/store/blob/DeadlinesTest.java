package io.etcdsnapshot.store.blob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.store.directory.DirectoryBlobs;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DeadlinesTest {
    private static final Duration IDLE = Duration.ofSeconds(1);

    private final Deadlines deadlines = new Deadlines(
            new DirectoryBlobs(
                    Path.of("/share"), "/share", false, new Headroom(Optional.empty()), "n1", Clock.systemUTC()),
            new LinkLimits(IDLE, Duration.ZERO, 0));

    @Test
    void aCallThatMovesOutlastsTheLimit() {
        assertThat(deadlines.unlessSilent(0, () -> {
                    for (int i = 0; i < 100; i++) {
                        Interrupted.sleep(IDLE.dividedBy(50));
                        Heartbeat.current().run();
                    }
                    return "done";
                }))
                .isEqualTo("done");
    }

    @Test
    void aSilentOneDoesNot() {
        assertThatThrownBy(() -> deadlines.unlessSilent(0, () -> Task.await(new CompletableFuture<String>())))
                .hasMessageContaining("file:///share/ gave no answer for 1s");
    }
}
