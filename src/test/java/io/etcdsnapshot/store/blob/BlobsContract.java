package io.etcdsnapshot.store.blob;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.base.WatchedInput;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.testbed.BackEnds;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the stores rely on in any back end. */
abstract class BlobsContract {
    private static final Label COPY =
            new Label(Label.Kind.COPY, Label.BYTES, Map.of("k3s-node-name", "n1"), Instant.EPOCH);
    private static final Label SIDECAR = new Label(Label.Kind.SIDECAR, Label.JSON, Map.of(), Instant.EPOCH);

    /** The smallest part that every store takes. */
    private static final int PART = 5 << 20;

    @AutoClose
    final Blobs blobs;

    private final BlobFolder folder;

    /** @param blobs an empty one */
    BlobsContract(Blobs blobs) {
        this.blobs = blobs;
        this.folder = BackEnds.linked(StoreId.S3, blobs, LinkLimits.USUAL, Clock.systemUTC());
    }

    private static Payload text(String text) {
        return Payload.of(text.getBytes(UTF_8));
    }

    private String range(String path, long offset, int length) {
        return new String(folder.read(path, offset, length).orElseThrow(), UTF_8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", ".hidden", "a b+c%41&é?#=", "deep/er/still"})
    void whatIsCreatedIsFoundReadAndDeleted(String path) {
        assertThat(blobs.create(path, text("0123456789"), COPY)).isTrue();

        Blob found = blobs.stat(path).orElseThrow();
        assertThat(found.size()).isEqualTo(10);
        assertThat(found.modified()).isAfter(Instant.now().minus(Duration.ofHours(1)));
        assertThat(folder.list(path.substring(0, path.lastIndexOf('/') + 1))).containsExactly(found);
        assertThat(path).endsWith(found.name());
        assertThat(range(path, 0, 100)).isEqualTo("0123456789");
        assertThat(blobs.tags(path)).contains(blobs.traits().isOnDisk() ? Map.of() : COPY.tags());

        assertThat(blobs.delete(path)).isEqualTo(Blobs.Removal.FREED);
        assertThat(blobs.delete(path)).isEqualTo(Blobs.Removal.FREED);
        assertThat(blobs.stat(path)).isEmpty();
        assertThat(blobs.tags(path)).isEmpty();
        assertThat(blobs.read(path, 0, 1)).isEmpty();
    }

    @Test
    void aListingHasOnlyWhatLiesDirectlyInTheFolder() {
        Stream.of("a", "ab", "b/c").forEach(path -> blobs.create(path, text("x"), SIDECAR));

        assertThat(folder.list(""))
                .map(blob -> blob.name() + " " + blob.kind())
                .containsExactlyInAnyOrder("a FILE", "ab FILE", "b FOLDER");
        assertThat(folder.list("absent/")).isEmpty();
        assertThat(blobs.stat("b").filter(Blob::isFile)).isEmpty();
    }

    @Test
    void aRangeEndsWhereTheBlobDoes() {
        blobs.create("a", text("0123456789"), COPY);
        blobs.create("empty", text(""), SIDECAR);

        assertThat(List.of(
                        range("a", 3, 4),
                        range("a", 8, 100),
                        range("a", 10, 1),
                        range("a", 11, 1),
                        range("empty", 0, 1)))
                .containsExactly("3456", "89", "", "", "");
    }

    @Test
    void onlyReplaceReplaces() {
        blobs.create("a", text("first"), SIDECAR);

        assertThat(folder.create("a", text("second"), SIDECAR)).isFalse();
        assertThat(folder.create("a", text("second"), COPY)).isFalse();
        assertThat(folder.createInParts("a", 6, COPY, put -> put.accept(1, text("second"))))
                .isFalse();
        assertThat(range("a", 0, 10)).isEqualTo("first");

        folder.replace("a", "new".getBytes(UTF_8), SIDECAR);
        assertThat(range("a", 0, 10)).isEqualTo("new");
    }

    @Test
    void ofWritersThatRaceExactlyOneWins() {
        List<Boolean> won = Task.map(List.of("0", "1", "2", "3"), 4, each -> folder.create("a", text(each), SIDECAR));

        assertThat(won).containsOnlyOnce(true);
        assertThat(range("a", 0, 10)).isEqualTo(String.valueOf(won.indexOf(true)));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2 * Blobs.RANGE - PART})
    void partsAppearOnlyOnceTheyAreCommitted(int rest) throws IOException {
        byte[] content = new byte[PART + rest];
        new Random(rest).nextBytes(content);

        assertThat(folder.createInParts("a", content.length, COPY, put -> {
                    put.accept(1, Payload.of(Arrays.copyOf(content, PART)));
                    put.accept(2, Payload.of(Arrays.copyOfRange(content, PART, content.length)));
                    assertThat(blobs.stat("a")).isEmpty();
                }))
                .isTrue();

        try (InputStream whole = folder.open("a").orElseThrow()) {
            assertThat(Arrays.mismatch(whole.readAllBytes(), content)).isEqualTo(-1);
        }
    }

    @Test
    void neitherAnAbandonedUploadNorARehearsalLeavesAnything() {
        Blobs.Staged staged = blobs.stage("a", 1, COPY);
        staged.put(1, text("x"));
        staged.release();
        blobs.rehearse(Blobs.Right.PUT, "b", SIDECAR);
        blobs.rehearse(Blobs.Right.GET, "b", SIDECAR);

        assertThat(folder.list("")).isEmpty();
    }

    @Test
    void whatIsSentPassesTheMeterOnce() {
        var metered = new ByteArrayOutputStream();
        byte[] content = "0123456789".getBytes(UTF_8);
        var payload = new Payload(content.length, () -> new ByteArrayInputStream(content), in -> new WatchedInput(in) {
            @Override
            protected void passed(byte[] bytes, int offset, int count) {
                metered.write(bytes, offset, count);
            }
        });

        blobs.create("a", payload, COPY);
        Blobs.Staged staged = blobs.stage("b", content.length, COPY);
        staged.put(1, payload);
        staged.release();

        assertThat(metered.toString(UTF_8)).isEqualTo("01234567890123456789");
    }
}
