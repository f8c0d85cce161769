package io.etcdsnapshot.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class AmendmentTest {
    private static final RaftStart THREE = RaftStart.of(
            Map.of(
                    "a",
                    List.of("http://10.0.0.1:2380"),
                    "b",
                    List.of("http://10.0.0.2:2380"),
                    "c",
                    List.of("http://10.0.0.3:2380")),
            "token");

    /** The sealed result, which must pass every check that a stored snapshot does. */
    private static Contents amended(BoltFile file, Amendment amendment) throws IOException {
        Path path = Programs.write(Programs.newDirectory().resolve("db"), file.snapshot());
        try (var channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            amendment.applyTo(channel);
            Amendment.seal(channel);
            byte[] bytes = Files.readAllBytes(path);
            assertThat(bytes).isEqualTo(Samples.withChecksum(Arrays.copyOf(bytes, bytes.length - 32)));
            PageReport pageReport =
                    Database.inSnapshot(channel::read, channel.size()).examine(Database.Depth.PAGES);
            assertThat(pageReport).isInstanceOf(PageReport.Sound.class);
            Contents contents = pageReport.contents().orElseThrow();
            assertThat(DatabaseHead.of(channel::read, channel.size()))
                    .extracting(
                            DatabaseHead::revision,
                            DatabaseHead::compacted,
                            DatabaseHead::version,
                            DatabaseHead::members)
                    .containsExactly(contents.revision(), contents.compacted(), contents.version(), contents.members());
            return contents;
        }
    }

    @Property(seed = "11", tries = 60)
    void aBumpKeepsEveryKeyOfATreeOfAnyDepth(
            @ForAll @IntRange(max = 300) int keys, @ForAll @IntRange(max = 5000) int lastSize) throws IOException {
        BoltFile file = new BoltFile().withKeys(keys).put("/last", new byte[lastSize]);

        Contents contents = amended(file, new Amendment().bumpedTo(1_000_000_000));

        assertThat(contents.keys()).isEqualTo(keys + 1);
        assertThat(List.of(contents.revision(), contents.compacted())).containsOnly(1_000_000_000L);
    }

    @Test
    void anEmptyDatabaseCanBeBumped() throws IOException {
        Contents contents = amended(new BoltFile(), new Amendment().bumpedTo(7));

        assertThat(List.of(contents.revision(), contents.keys())).containsExactly(7L, 0L);
    }

    @Test
    void alarmsGoAndBucketsThatWeDoNotKnowStay() throws IOException {
        BoltFile file = new BoltFile()
                .withKeys(9)
                .withAlarm(1)
                .row("future", "key", "value")
                .row("cluster", "clusterVersion", "3.5.0");

        Contents contents = amended(file, new Amendment().withoutAlarms());

        assertThat(contents)
                .usingRecursiveComparison()
                .ignoringFields("anchor")
                .isEqualTo(new Contents(
                        10,
                        0,
                        9,
                        12,
                        List.of(),
                        Set.of(),
                        "3.5.0",
                        DatastoreKind.ETCD,
                        Optional.empty(),
                        "",
                        Set.of()));
    }

    @Test
    void theNewMembersReplaceTheOldAndTheRemoved() throws IOException {
        BoltFile file =
                new BoltFile().row("members", "1f", "{\"name\":\"old\"}").row("members_removed", "2f", "removed");

        Contents contents = amended(file, new Amendment().founding(THREE.members()));

        assertThat(contents.members()).containsExactlyInAnyOrderElementsOf(THREE.members());
        assertThat(contents.rows()).as("three members, the index and the term").isEqualTo(5);
    }

    @Test
    void idsAreThoseThatEtcdGivesItsDefaultMember() {
        RaftStart start = RaftStart.of(Map.of("default", List.of("http://localhost:2380")), "etcd-cluster");

        assertThat(Long.toHexString(start.members().getFirst().id())).isEqualTo("8e9e05c52164694d");
        assertThat(Long.toHexString(start.clusterId())).isEqualTo("cdf818194e3a8c32");
    }

    @Test
    void onlyTheLastValueOfAKeyThatStillExistsIsLive() throws IOException {
        byte[] bytes = new BoltFile()
                .put("/a", new byte[] {1})
                .put("/b", new byte[] {2})
                .put("/a", new byte[] {3, 4})
                .delete("/b")
                .snapshot();
        var seen = new ArrayList<String>();

        try (var channel =
                FileChannel.open(Programs.write(Programs.newDirectory().resolve("db"), bytes))) {
            KeySpace.of(Database.inSnapshot(channel::read, bytes.length), _ -> true)
                    .forEach(entry -> seen.add(entry.key() + Arrays.toString(entry.value(1))));
        }

        assertThat(seen).containsExactly("/a[3]");
    }
}
