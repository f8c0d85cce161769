package io.etcdsnapshot.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.MemoryStore;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class TableTest {
    private static final List<String> HEADER = List.of("Step", "Result", "Detail");

    private static String table(int width, List<List<String>> rows) {
        return Table.of(width, HEADER, rows, row -> row);
    }

    @Test
    void aSentenceIsWrappedInItsColumnOrElseBelow() {
        var rows = List.of(
                List.of("fetch", "ok", "20 KiB; its checksum and its pages hold"),
                List.of("room", "ok", "75 GiB is free in /var/lib/rancher/k3s/server/db/etcd"),
                List.of("boot", "skipped", "no etcd"));
        assertThat(table(44, rows)).isEqualTo("""
                Step  Result  Detail
                fetch ok      20 KiB; its checksum and its
                              pages hold
                room  ok
                  75 GiB is free in
                  /var/lib/rancher/k3s/server/db/etcd
                boot  skipped no etcd
                """);
    }

    @Test
    void aListGivesUpItsLocationsOnlyWhenItMust() {
        var name = SnapshotName.parse("daily-n1-1700000000");
        List<Copy> copies = List.of(new Copy(StoreId.S3, name, "s3://backups/prod/" + name, 4128, Instant.EPOCH));
        assertThat(CopyTable.list(83, copies, ZoneOffset.UTC)).contains("s3://backups/prod/");
        assertThat(CopyTable.list(82, copies, ZoneOffset.UTC)).isEqualTo("""
                Name                Store Size Created
                daily-n1-1700000000 s3    4128 1970-01-01T00:00:00Z
                """);
    }

    @Test
    void aWideListGivesUpTheTimeForTheAge() {
        Copy copy = new Copy(
                StoreId.LOCAL, SnapshotName.parse("daily-n1-0"), "file:///backups/daily-n1-0", 4128, Instant.EPOCH);
        var list = new WideList(
                List.of(StoredCopy.alone(
                        new MemoryStore(StoreId.LOCAL, Clock.systemUTC()).denying(Blobs.Right.GET), copy)),
                Clock.fixed(Instant.ofEpochSecond(60), ZoneOffset.UTC));
        assertThat(list.table(60)).isEqualTo("""
            Name       Store Size   Age Revision Keys Cluster Verdict
            daily-n1-0 local 4.0KiB 1m  -        -    -       unknown
            """);
    }

    @Property(seed = "14", tries = 300)
    void everyWordSurvivesWholeAndNoLineIsTooLong(
            @ForAll @IntRange(min = 14, max = 60) int width,
            @ForAll @Size(max = 4) List<@From("rows") List<String>> rows) {
        String fitted = table(width, rows);
        assertThat(fitted.strip().split("\\s+", -1))
                .isEqualTo(table(Table.ANY_WIDTH, rows).strip().split("\\s+", -1));
        assertThat(fitted.lines()).allMatch(line -> line.length() <= width);
    }

    @Provide
    Arbitrary<List<String>> rows() {
        Arbitrary<String> word = Arbitraries.strings().alpha().ofMaxLength(12);
        return Combinators.combine(word, word, word.list().ofMaxSize(12))
                .as((step, result, detail) -> List.of(step, result, String.join(" ", detail)));
    }
}
