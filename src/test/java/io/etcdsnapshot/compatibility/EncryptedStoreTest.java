package io.etcdsnapshot.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StoresConfig;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** A store as the first release with encryption wrote it. These files never change, and their identity guards nothing. */
class EncryptedStoreTest {
    private static final Path FIXTURES = Programs.copyOf(Path.of("src/test/resources/encrypted-1"));

    @Test
    void itsCopyItsSummaryAndItsKeysStillOpen() {
        Machine machine = new StoresConfig()
                .with("old", "dir: " + FIXTURES.resolve("store"))
                .on(new Machine());
        machine.environment.put("TMPDIR", machine.root.toString());

        assertThat(machine.run("verify").succeededCleanly().out())
                .startsWith("ok ")
                .contains(".zst.age");
        JsonNode copy = machine.run("verify", "--identity", FIXTURES.resolve("identity.txt"), "-o", "json")
                .succeededCleanly()
                .json()
                .at("/copies/0");
        machine.run(
                        "download",
                        copy.path("name").asText(),
                        "--identity",
                        FIXTURES.resolve("identity.txt"),
                        "--keys",
                        "keys")
                .succeeded();

        assertThat(copy.path("keys").asInt()).isEqualTo(1);
        assertThat(machine.root.resolve("keys/token")).content().endsWith("::server:sandbox-token\n");
        assertThat(machine.root.resolve("keys/config.yaml")).hasContent("node-name: server-1");
    }
}
