package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.BoltFile;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class KeySpaceTest {

    private static Map<String, String> content(KeySpace keys) {
        var content = new HashMap<String, String>();
        keys.forEach(entry -> assertThat(content.put(entry.key().toString(), new String(entry.value(99), UTF_8)))
                .isNull());
        return content;
    }

    @Property(seed = "13", tries = 20)
    void itHoldsWhatAMapWould(@ForAll long seed) {
        var random = new Random(seed);
        var file = new BoltFile();
        var live = new TreeMap<String, String>();
        for (int i = 0; i < 800; i++) {
            String key = "/" + "k".repeat(random.nextInt(12)) + random.nextInt(30);
            if (random.nextInt(3) == 0 && live.remove(key) != null) {
                file.delete(key);
            } else {
                live.put(key, "value " + i);
                file.put(key, live.get(key).getBytes(UTF_8));
            }
        }

        KeySpace keys = KeySpace.of(file.opened(), _ -> true);

        assertThat(content(keys)).isEqualTo(live);
        assertThat(keys.sorted(_ -> true))
                .map(entry -> entry.key().toString())
                .containsExactlyElementsOf(live.keySet());
        for (int i = 0; i < 30; i++) {
            assertThat(keys.find(Key.of("/k" + i)).map(entry -> new String(entry.value(99), UTF_8)))
                    .isEqualTo(Optional.ofNullable(live.get("/k" + i)));
            assertThat(keys.has(Key.of("/k" + i))).isEqualTo(live.containsKey("/k" + i));
        }
    }

    @Test
    void manyKeysAreVisitedOnceEach() {
        BoltFile file = new BoltFile().withKeys(21_000).delete("/key-1").put("/key-2", "again".getBytes(UTF_8));

        assertThat(content(KeySpace.of(file.opened(), _ -> true)))
                .hasSize(20_999)
                .doesNotContainKey("/key-1")
                .containsEntry("/key-2", "again");
    }

    @Test
    void aDeletionKeepsItsRevision() {
        KeySpace keys = KeySpace.of(new BoltFile().withKeys(3).delete("/key-0").opened(), Key.of("/key-0")::equals);

        assertThat(keys.lastRevisionOf(Key.of("/key-0"))).contains(5L);
        assertThat(keys.lastRevisionOf(Key.of("/key-1"))).isEmpty();
    }

    @Test
    void theSpaceIsDividedWithoutRemainder() {
        Database database = new BoltFile()
                .put("/a", new byte[5000])
                .put("/a", new byte[300])
                .opened();

        Usage usage = Usage.of(database, KeySpace.of(database, _ -> true), (_, _, _) -> {});

        assertThat(usage.live()).isBetween(300L, 340L);
        assertThat(usage.history()).isBetween(5000L, 5040L);
        assertThat(usage.free()).isZero();
        assertThat(usage.total()).isEqualTo(database.size());
    }
}
