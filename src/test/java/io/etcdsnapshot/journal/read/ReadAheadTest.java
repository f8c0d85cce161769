package io.etcdsnapshot.journal.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.testbed.StoresConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReadAheadTest {
    private final Script script =
            new Script(new StoresConfig()).begin(1, "").tick(2, 4, "/k").rotate(6);

    private static List<Long> revisionsIn(Chain listed, List<SegmentFile> files) throws IOException {
        var revisions = new ArrayList<Long>();
        try (var reader = new ReadAhead(listed.folder(), files, Identities.NONE, _ -> {})) {
            while (reader.hasNext()) {
                var _ = reader.next((item, _) -> {
                    if (item instanceof Item.Arrival arrival) {
                        revisions.add(arrival.revision().number());
                    }
                });
            }
        }
        return revisions;
    }

    @Test
    void filesThatWereRolledUpSinceTheyWereListedAreReadInTheirRollAndThatOnce() throws IOException {
        Chain listed = script.chains().getFirst();
        script.tendUntil(() -> Script.layout(script.snapshots).equals(List.of("rolls 1-5", "batch 6")));

        assertThat(revisionsIn(listed, listed.segments())).containsExactly(2L, 3L, 4L, 5L);
        assertThat(revisionsIn(listed, listed.segments().reversed())).containsExactly(2L, 3L, 4L, 5L);
    }

    @Test
    void oneThatHasGoneForGoodIsAFailure() throws IOException {
        Chain listed = script.chains().getFirst();
        Files.delete(Script.files(script.snapshots, "0000000003-").getFirst());

        assertThatThrownBy(() -> revisionsIn(listed, listed.segments()))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("segment 3 of", "has gone since it was listed");
    }
}
