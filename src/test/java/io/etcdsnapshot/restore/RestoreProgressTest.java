package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestoreProgressTest {
    @ParameterizedTest
    @ValueSource(strings = {"format-2", "format-3"})
    void theNoteOfAReleaseStillOpens(String format) {
        RestoreProgress note = RestoreProgress.readIn(Path.of("src/test/resources", format, "plain/restore"))
                .orElseThrow();

        assertThat(note.snapshot()).startsWith("file:///var/lib/snapshots/on-demand-n1-1798");
        assertThat(note.revision()).isEqualTo(1_000_000_003);
        assertThat(note.done()).isEqualTo(2);
        assertThat(note.state().oldData()).containsExactly(Path.of("member"));
    }
}
