package io.etcdsnapshot.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KeyValue;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Programs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ReplayTest {
    private static Revision put(long number, String key, int size, long lease, long ttl) {
        byte[] row = KeyValue.newBuilder()
                .setKey(ByteString.copyFromUtf8(key))
                .setCreateRevision(number)
                .setModRevision(number)
                .setVersion(1)
                .setValue(ByteString.copyFrom(new byte[size]))
                .setLease(lease)
                .build()
                .toByteArray();
        return new Revision(number, List.of(new Revision.Write(false, row, ttl)));
    }

    private static Database replayed(byte[] snapshot, List<Revision> revisions) throws IOException {
        Path path = Programs.write(Programs.newDirectory().resolve("db"), snapshot);
        try (var file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            var replay = new Replay(file);
            for (Revision revision : revisions) {
                replay.add(revision);
            }
            replay.finish();
            Fingerprint sealed = Amendment.seal(file);
            byte[] bytes = Files.readAllBytes(path);
            Fingerprint read = Format.of(SnapshotName.parse("db"))
                    .read(
                            new ByteArrayInputStream(bytes),
                            OptionalLong.empty(),
                            OutputStream.nullOutputStream(),
                            _ -> {});
            assertThat(sealed.matches(read)).isTrue();
            return Database.inSnapshot(BoltFile.source(bytes), bytes.length);
        }
    }

    private static Contents contentsOf(Database database) throws IOException {
        PageReport pageReport = database.examine(Database.Depth.PAGES);
        assertThat(pageReport).isInstanceOf(PageReport.Sound.class);
        return pageReport.contents().orElseThrow();
    }

    @Property(seed = "15", tries = 40)
    void anyNumberOfRowsCanFollowATreeOfAnyDepth(
            @ForAll @IntRange(max = 300) int old,
            @ForAll @IntRange(max = 400) int added,
            @ForAll @IntRange(max = 40_000) int size)
            throws IOException {
        List<Revision> revisions = IntStream.range(0, added)
                .mapToObj(i -> put(old + 2 + i, "/new-" + i, size, 0, 0))
                .toList();

        Database database = replayed(new BoltFile().withKeys(old).snapshot(), revisions);

        Contents contents = contentsOf(database);
        assertThat(List.of(contents.keys(), contents.revision() - 1)).containsOnly((long) old + added);
        if (added > 0) {
            assertThat(DatabaseHead.of(database.source(), database.size()).digest())
                    .isEqualTo(revisions.getLast().digest());
        }
    }

    @Test
    void onlyTheLeasesOfLiveKeysRemainAndNoneIsLeftWithoutATtl() throws IOException {
        Database database = replayed(
                new BoltFile().snapshot(),
                List.of(
                        put(2, "/kept", 1, 7, 3660),
                        put(3, "/too", 1, 7, 0),
                        put(4, "/freed", 1, 8, 10),
                        put(5, "/freed", 1, 0, 0),
                        put(6, "/asked-too-late", 1, 9, 0)));

        assertThat(Rows.leasesOf(database)).isEqualTo(Map.of(7L, 3660L, 9L, 60L));
    }

    @Test
    void aSkippedRevisionIsRefused() {
        assertThatThrownBy(() -> replayed(new BoltFile().withKeys(2).snapshot(), List.of(put(5, "/a", 1, 0, 0))))
                .hasMessage("revision 5 does not follow revision 3");
    }
}
