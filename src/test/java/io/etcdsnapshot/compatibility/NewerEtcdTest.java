package io.etcdsnapshot.compatibility;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots that etcd 3.6.6 and 3.7.1 wrote, with the figures that those servers gave. */
class NewerEtcdTest {
    private final Machine machine = new Machine();

    private static Path sample(String version) {
        return Path.of("src/test/resources/samples/etcd-" + version + ".db").toAbsolutePath();
    }

    @ParameterizedTest
    @CsvSource({"3.6,64,50,40,1103875109", "3.7,29,22,25,2724276186"})
    void itsFiguresAreTheServers(String version, long revision, long keys, long compacted, long hash) {
        JsonNode copy = machine.run("verify", sample(version), "-o=json")
                .succeededCleanly()
                .json()
                .at("/copies/0");

        assertThat(Stream.of("revision", "keys", "compactRevision", "hashKV")
                        .map(key -> copy.path(key).asLong()))
                .containsExactly(revision, keys, compacted, hash);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.6", "3.7"})
    void itIsRestored(String version) {
        Path data = machine.root.resolve("etcd");

        machine.run("restore", sample(version), "--distro=etcd", "--data-dir", data, "--etcd-version", version, "--yes")
                .succeeded();

        assertThat(data.resolve("member/wal")).isNotEmptyDirectory();
    }

    @Test
    void aZeroedPageOfEtcd37IsDamage() throws IOException {
        byte[] whole = Files.readAllBytes(sample("3.7"));
        byte[] database = Arrays.copyOf(whole, whole.length - Checksum.LENGTH);
        int page = new String(database, ISO_8859_1).lastIndexOf("/shop/offer") / 4096;
        Arrays.fill(database, page * 4096, (page + 1) * 4096, (byte) 0);
        Path directory = Programs.newDirectory();
        Programs.write(directory.resolve("on-demand-cp1-1700000000"), Samples.withChecksum(database));
        List<Object> flags = List.of("--distro=etcd", "--dir", directory);

        assertThat(machine.run("verify", flags).exited(1).out())
                .startsWith("BAD ")
                .contains("page " + page);
        machine.run("download", "latest", flags).exited(1);
        machine.run("drill", flags).exited(1);
    }
}
