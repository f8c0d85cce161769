package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.local.SnapshotDir;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Reports;
import io.etcdsnapshot.testbed.TestClock;
import io.etcdsnapshot.testbed.TestNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LocalStoreIT extends StoreContract {
    private final TestClock clock = new TestClock(Instant.now());
    private final SnapshotDir dir =
            new SnapshotDir(Programs.newDirectory().resolve("snapshots"), "/as/configured", true);

    private final LocalStore store = new LocalStore(
            StoreId.LOCAL, dir, Layout::ofServer, new Headroom(Optional.of(0L)), "n1", clock, new Reports());

    @Override
    LocalStore store() {
        return store;
    }

    @Override
    void plant(String path, byte[] content) {
        Programs.write(dir.path().resolve(path), content);
    }

    @Override
    void plantMetadata(String name, String json) {
        plant("../.metadata/" + name, json.getBytes(UTF_8));
    }

    @Test
    void theSweepTakesOnlyPartFilesThatNobodyIsWriting() {
        Stream.of(".a-n1-1700000000.zip.part", ".a-n2-1700000000.part", "a-n1-1700000000.part", ".notes.part")
                .forEach(name -> plant(name, new byte[1]));
        store().abortLeftovers();
        assertThat(TestNode.namesIn(dir.path()))
                .containsExactly(".a-n2-1700000000.part", ".notes.part", "a-n1-1700000000.part");
        clock.advance(Duration.ofHours(2));
        store().abortLeftovers();
        assertThat(TestNode.namesIn(dir.path())).containsExactly(".notes.part", "a-n1-1700000000.part");
    }
}
