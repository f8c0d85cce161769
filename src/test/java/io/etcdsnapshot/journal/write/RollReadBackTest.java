package io.etcdsnapshot.journal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainListing;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.StoreSite;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.directory.DirectoryBlobs;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.testbed.Reports;
import io.etcdsnapshot.testbed.StoresConfig;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RollReadBackTest {
    private final Script script =
            new Script(new StoresConfig()).begin(1, "").tick(2, 3, "/k").rotate(5);
    private final Reports reports = new Reports();

    /** It garbles whatever is written to it. */
    private JournalFolder failingDisk(Path path) {
        var directory = new DirectoryBlobs(
                path, path.toString(), true, new Headroom(Optional.of(0L)), "cp1", Clock.systemUTC());
        var site = new StoreSite(
                StoreId.LOCAL, BlobFolder.direct(directory), Layout.apart(path), "cp1", Clock.systemUTC(), reports);
        return new JournalFolder(site, script.chains().getFirst().folder().bases()) {
            @Override
            public void put(String file, byte[] content) {
                byte[] garbled = content.clone();
                garbled[garbled.length / 2] ^= 1;
                super.put(file, garbled);
            }
        };
    }

    @Test
    void aRollThatCannotBeReadBackGoesAndItsPartsStay() {
        Path path = script.snapshots.resolve(JournalFolder.NAME);
        var rollUp = new RollUp(
                new JournalDisk(new JournalDirectory(path, "cp1", Clock.systemUTC(), reports), "cp1", reports));
        List<Chain> chains = ChainListing.of(failingDisk(path), _ -> true, ChainListing.Depth.ALL)
                .chains();
        List<String> before = Script.layout(script.snapshots);

        assertThatThrownBy(() -> rollUp.run(chains)).hasMessageContaining("could not be read back");

        assertThat(Script.layout(script.snapshots)).isEqualTo(before);
        assertThat(script.spans("local")).containsExactly("exact 1-4");
    }
}
