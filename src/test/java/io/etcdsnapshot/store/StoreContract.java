package io.etcdsnapshot.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import java.io.InputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the commands rely on in any store. */
abstract class StoreContract {
    private static final String NAME = "on-demand-n1-1700000000";

    abstract Store store();

    /** Puts content at a path in the store, by other means than ours. */
    abstract void plant(String path, byte[] content);

    abstract void plantMetadata(String name, String json);

    /** Stores a snapshot our own way. */
    abstract void save(String name, byte[] content);

    @Test
    void whatIsSavedIsListedAndReadBack() {
        byte[] content = Samples.snapshot(3);
        String name = "a b+c%41&é-n1-1700000000";
        assertThat(store().list()).isEmpty();
        save(name, content);

        Copy expected = new Copy(
                store().storage(), name, store().prefix() + name, content.length, Instant.ofEpochSecond(1_700_000_000));
        assertThat(store().list()).containsExactly(expected);
        assertThat(store().find(name)).contains(expected);
        assertThat(store().read(expected, InputStream::readAllBytes)).isEqualTo(content);
        assertThat(store().origin(expected).map(Origin::tokenHash)).contains(TestNode.TOKEN_HASH);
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
        assertThat(store().list()).map(Copy::name).containsExactly("b-n1-1700000100", "a-n1-1700000900", "undated");
        assertThat(store().holds(".hidden")).isTrue();
        assertThat(store().find("a-n1")).isEmpty();
        assertThat(store().find("below")).isEmpty();
    }

    @Test
    void removalTakesTheMetadataAlongAndCanBeRepeated() {
        plant(NAME, Samples.snapshot(1));
        plantMetadata(NAME, "{\"foo\":\"bar\"}");
        Store store = store();
        Copy snapshot = store.list().getFirst();
        assertThat(store.metadata(snapshot)).isEqualTo(Map.of("foo", "bar"));

        store.remove(snapshot);
        store.remove(snapshot);
        assertThat(store.holds(NAME)).isFalse();
        assertThat(store.origin(snapshot)).isEmpty();
        assertThat(store().metadata(snapshot)).isEmpty();
    }

    @Test
    void badMetadataIsNone() {
        plant(NAME, Samples.snapshot(1));
        plantMetadata(NAME, "{\"foo\":");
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

        Store store = store();
        assertThat(store.list().stream().filter(store::looksWhole).map(Copy::name))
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
