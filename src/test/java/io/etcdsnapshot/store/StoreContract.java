package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the operations rely on in any store. */
abstract class StoreContract {
    private static final SnapshotName NAME = SnapshotName.parse("on-demand-n1-1700000000");
    private static final Marks MARKS = new Marks(
            new Origin("k3s", "n1", ClusterId.of("", EtcdIdentity.UNKNOWN), TestNode.TOKEN_HASH), Map.of("foo", "bar"));

    /** The same one throughout a test, so that whatever it remembers is tested too. */
    abstract Store store();

    /** Puts content at a path in the store, by other means than ours. */
    abstract void plant(String path, byte[] content);

    abstract void plantMetadata(String name, String json);

    private static Path file(byte[] content) {
        return Programs.write(Programs.newDirectory().resolve("file"), content);
    }

    private Copy put(SnapshotName name, byte[] content) {
        return store().put(name, GrowingFile.whole(file(content), Samples.summary(content, MARKS.origin())), MARKS);
    }

    @Test
    void whatIsPutIsListedAndReadBack() {
        byte[] content = Samples.snapshot(3);
        SnapshotName name = SnapshotName.parse("a b+c%41&é-n1-1700000000");
        assertThat(store().list()).isEmpty();

        Copy copy = put(name, content);

        assertThat(copy)
                .isEqualTo(new Copy(
                        store().id(),
                        name,
                        store().prefix() + name,
                        content.length,
                        Instant.ofEpochSecond(1_700_000_000)));
        assertThat(copy.location()).startsWith(store().scheme() + "://");
        assertThat(store().list()).containsExactly(copy);
        assertThat(store().find(name)).contains(copy);
        assertThat(store().read(copy, InputStream::readAllBytes)).isEqualTo(content);
        assertThat(StoredCopy.alone(store(), copy).origin().tokenHash()).isEqualTo(TestNode.TOKEN_HASH);
        assertThat(store().metadata(copy)).isEqualTo(MARKS.metadata());
    }

    @Test
    void aSummaryComesAndGoesWithItsCopy() {
        byte[] content = Samples.snapshot(1);
        Summary summary = Samples.suspect(
                Samples.summary(content, MARKS.origin().withCluster(Samples.cluster("id"))), Suspicion.CORRUPT_ALARM);
        store().put(NAME, GrowingFile.whole(file(content), summary), MARKS);

        Copy copy = store().list().getFirst();
        assertThat(store().summary(copy)).contains(summary);
        assertThat(StoredCopy.alone(store(), copy).origin().cluster().uid()).contains("id");
        assertThat(StoredCopy.alone(store(), copy).verdict())
                .isEqualTo(new Verdict.Suspect(List.of(Suspicion.CORRUPT_ALARM)));

        store().remove(copy);
        plant(NAME.toString(), content);
        assertThat(StoredCopy.alone(store(), store().list().getFirst()).verdict())
                .isEqualTo(new Verdict.Good(false));
    }

    @Test
    void aCopyThatSomeoneElseStoredCanBeGivenASummary() {
        byte[] content = Samples.snapshot(1);
        plant(NAME.toString(), content);
        Summary first = Samples.summary(content, MARKS.origin());
        Summary later = Samples.suspect(first, Suspicion.CORRUPT_ALARM);

        for (Summary summary : List.of(first, later)) {
            store().describe(store().list().getFirst(), summary);

            assertThat(store().list())
                    .singleElement()
                    .extracting(store()::summary)
                    .isEqualTo(Optional.of(summary));
        }
    }

    @Test
    void neitherACopyNorItsSummaryIsEverReplaced() {
        Copy first = put(NAME, Samples.snapshot(1));

        assertThatThrownBy(() -> put(NAME, Samples.snapshot(2))).isInstanceOf(Failure.class);

        assertThat(store().list()).containsExactly(first);
        assertThat(StoredCopy.alone(store(), first).verdict()).isEqualTo(new Verdict.Good(true));
    }

    @Test
    void aFileThatIsAbandonedLeavesNoCopy() {
        var growing = new GrowingFile(file(Samples.snapshot(1)), 4128);
        growing.grownTo(4128);

        try (Task<Copy> put = Task.start(() -> store().put(NAME, growing, MARKS))) {
            assertThat(store().list()).isEmpty();
            growing.abandonUnlessPublished();
            assertThatThrownBy(put::join).isInstanceOf(Failure.class);
        }
        assertThat(store().holds(NAME)).isFalse();
    }

    @Test
    void aRangeEndsWhereTheCopyDoes() {
        Copy copy = put(NAME, "0123456789".getBytes(UTF_8));

        assertThat(store().readRange(copy, 0, 1)).asString(UTF_8).isEqualTo("0");
        assertThat(store().readRange(copy, 3, 4)).asString(UTF_8).isEqualTo("3456");
        assertThat(store().readRange(copy, 8, 100)).asString(UTF_8).isEqualTo("89");
        assertThat(store().readRange(copy, 10, 1)).isEmpty();
        assertThat(store().readRange(copy, 3, 0)).isEmpty();
    }

    @Test
    void listingIsByTheTimeInTheNameAndHidesWhatIsNoSnapshot() {
        Stream.of(
                        "a-n1-1700000900",
                        "undated",
                        "b-n1-1700000100",
                        ".hidden",
                        "c-n1-1700000000.part",
                        "below/d-n1-1700000000")
                .forEach(path -> plant(path, new byte[1]));

        assertThat(store().list())
                .map(copy -> copy.name().toString())
                .containsExactly("b-n1-1700000100", "a-n1-1700000900", "undated");
        assertThat(store().holds(SnapshotName.parse(".hidden"))).isTrue();
        assertThat(store().find(SnapshotName.parse("a-n1"))).isEmpty();
        assertThat(store().find(SnapshotName.parse("below"))).isEmpty();
    }

    @Test
    void aNewListingShowsWhatOthersDidSinceTheLast() {
        plant(NAME.toString(), Samples.snapshot(1));
        assertThat(store().metadata(store().list().getFirst())).isEmpty();

        plantMetadata(NAME.toString(), "{\"foo\":\"bar\"}");

        assertThat(store().metadata(store().list().getFirst())).isEqualTo(Map.of("foo", "bar"));
    }

    @Test
    void removalTakesTheMetadataAlongAndCanBeRepeated() {
        Copy copy = put(NAME, Samples.snapshot(1));

        store().remove(copy);
        store().remove(copy);

        assertThat(store().holds(NAME)).isFalse();
        assertThat(store().origin(copy)).isEmpty();
        assertThat(store().metadata(copy)).isEmpty();
        assertThat(store().readRange(copy, 0, 1)).isEmpty();
        assertThatThrownBy(() -> store().read(copy, InputStream::read)).isInstanceOf(Failure.class);
    }

    @Test
    void badMetadataIsNone() {
        plant(NAME.toString(), Samples.snapshot(1));
        plantMetadata(NAME.toString(), "{\"foo\":");

        assertThat(store().metadata(store().list().getFirst())).isEmpty();
    }

    @Test
    void wholenessGoesBySizeOrByTheZipDirectory() {
        byte[] zip = Samples.zipped(Samples.snapshot(30), "x");
        plant("whole", Samples.snapshot(1));
        plant("whole.zip", zip);
        plant("cut", Arrays.copyOf(Samples.snapshot(1), 4096));
        plant("cut.zip", Arrays.copyOf(zip, zip.length - 1));
        plant("other.zip", Samples.zipped(new byte[4096], "x"));

        assertThat(store().list().stream()
                        .filter(store()::looksWhole)
                        .map(copy -> copy.name().toString()))
                .containsExactlyInAnyOrder("whole", "whole.zip");
    }

    @Test
    void onlyLocationsDirectlyInsideHaveAName() {
        Store store = store();

        assertThat(store.nameAt(store.location(NAME))).contains(NAME);
        assertThat(Stream.of("../x", "below/x", "", "..").flatMap(path -> store.nameAt(store.prefix() + path).stream()))
                .isEmpty();
        assertThat(store.nameAt(store.prefix().replaceFirst("/$", "-2/x"))).isEmpty();
    }
}
