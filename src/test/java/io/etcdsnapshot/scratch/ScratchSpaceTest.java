package io.etcdsnapshot.scratch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Reports;
import io.etcdsnapshot.testbed.Samples;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ScratchSpaceTest {
    private final Path directory = Programs.newDirectory();
    private final ScratchSpace space =
            new ScratchSpace(List.of(directory.resolve("missing"), directory), new Headroom(Optional.of(0L)));

    @Test
    void itGivesWayToALocalCopyThatIsStillGrowingOnItsDisk() {
        var toCome = new AtomicLong();
        try (ScratchFile spool =
                space.spool(1 << 20, Optional.of(new ScratchSpace.Claim(directory, toCome::get)), new Reports())) {
            spool.write(1);
            spool.flush();
            assertThat(directory).isEmptyDirectory();

            toCome.set(directory.toFile().getTotalSpace());

            assertThatThrownBy(spool::flush).hasMessageContainingAll("not enough space", "TMPDIR");
        }
    }

    /** Its descriptor's number may by then be that of a plain snapshot. */
    @Test
    void nobodyCanOpenItOnceItIsClosed() {
        ScratchFile spool = space.spool(1, Optional.empty(), new Reports());
        spool.finishUnnamed(Samples.summary(new byte[0], Origin.UNKNOWN));

        spool.close();

        assertThatThrownBy(spool.growing()::open).isInstanceOf(Failure.class);
    }
}
