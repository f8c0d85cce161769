package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class RestoreProgressTest {
    @Test
    void theNoteOfRelease2StillOpens() {
        RestoreProgress note = RestoreProgress.readIn(Path.of("src/test/resources/format-2/plain/restore"))
                .orElseThrow();

        assertThat(note.snapshot()).isEqualTo("file:///var/lib/snapshots/on-demand-n1-1798683158");
        assertThat(note.revision()).isEqualTo(1_000_000_003);
        assertThat(note.done()).isEqualTo(2);
        assertThat(note.state().oldData()).containsExactly(Path.of("member"));
    }
}
