package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestoreProgressTest {
    @ParameterizedTest
    @CsvSource({"format-2,on-demand-n1-1798683158", "format-3,on-demand-n1-1798904827"})
    void theNoteOfAReleaseStillOpens(String format, String snapshot) {
        RestoreProgress note = RestoreProgress.readIn(Path.of("src/test/resources", format, "plain/restore"))
                .orElseThrow();

        assertThat(note.snapshot()).isEqualTo("file:///var/lib/snapshots/" + snapshot);
        assertThat(note.revision()).isEqualTo(1_000_000_003);
        assertThat(note.done()).isEqualTo(2);
        assertThat(note.state().oldData()).containsExactly(Path.of("member"));
    }
}
