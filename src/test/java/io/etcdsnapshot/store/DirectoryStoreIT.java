package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.testbed.BackEnds;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DirectoryStoreIT extends StoreContract {
    private final Path directory = Programs.unchecked(
            () -> Files.createDirectory(Programs.newDirectory().resolve("share")));
    private final Store store =
            BackEnds.store(new StoreId("nas"), BackEnds.share(directory), Layout.apart(directory), Clock.systemUTC());

    @Override
    Store store() {
        return store;
    }

    @Override
    void plant(String path, byte[] content) {
        Programs.write(directory.resolve(path), content);
    }

    @Override
    void plantMetadata(String name, String json) {
        plant(".metadata/" + name, json.getBytes(UTF_8));
    }

    @Test
    void ourOwnCrashedUploadsAreSweptAndAnotherNodesAreLeft() {
        Stream.of(".a-n1-1700000000.zst.age.part", ".a-n2-1700000000.zst.age.part")
                .forEach(name -> plant(name, new byte[1]));

        store.sweep(new Orphans(() -> Origin.UNKNOWN, Instant.now()));

        assertThat(TestNode.namesIn(directory)).containsExactly(".a-n2-1700000000.zst.age.part");
    }
}
