package io.etcdsnapshot.inspect;

import static io.etcdsnapshot.testbed.Desk.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Desk;
import io.etcdsnapshot.testbed.Stored;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InspectTest {
    private final Desk desk = new Desk();

    @Test
    void itTellsWhatTakesTheRoom() {
        BoltFile file = Desk.cluster()
                .ofVersion("3.5.0")
                .withMember("cp1", "https://10.0.0.1:2380")
                .withAlarm(1);
        IntStream.range(0, 20).forEach(_ -> file.put("/registry/leases/kube-system/busy", new byte[1000]));
        with(file, "ConfigMap", "configmaps/shop/big", "", "'data':{'x':'" + "x".repeat(5000) + "'}");
        String name = desk.store(file);

        JsonNode json =
                desk.run("inspect", name, "--top=2", "-o=json").succeeded().json();

        assertThat(List.of("revision", "keys", "clusterId"))
                .map(key -> json.path(key).asText())
                .containsExactly("23", "3", "the-id");
        assertThat(json.path("kinds").findValuesAsText("name"))
                .containsExactly("leases.coordination.k8s.io", "configmaps");
        assertThat(json.path("namespaces").findValuesAsText("name")).containsExactly("kube-system", "shop");
        assertThat(json.at("/objects/0/key").asText()).isEqualTo("/registry/configmaps/shop/big");
        assertThat(json.at("/kinds/0/historyBytes")).isEqualTo(json.at("/bytes/history"));
        assertThat(desk.run("inspect", name).succeeded().out())
                .contains(
                        "etcd      3.5\n",
                        "Member    cp1 (1) https://10.0.0.1:2380",
                        "Alarm     NOSPACE",
                        "A compaction turns it",
                        "etcdctl compact 23 --physical\n",
                        "etcdctl alarm disarm")
                .containsPattern("MOST REWRITTEN.*\n/registry/leases/kube-system/busy +19 ")
                .doesNotContain("█");
    }

    @Test
    void aPlainEtcdsKeysAreGroupedByTheirStartAndStayText() {
        String name = desk.store(new BoltFile()
                .put("/app/a", new byte[9])
                .put("/app/b", new byte[9])
                .put("\033[2J\n", new byte[1]));

        assertThat(desk.run("inspect", name).succeededCleanly().out())
                .containsPattern("/app/ +2 ")
                .contains("\\x1b[2J\\n")
                .doesNotContain("\033");
    }

    @ParameterizedTest
    @CsvSource({"k8s:enc:kms:v2:vault:noise, 0, skipped", "garbled, 1, failed"})
    void aDrillFailsForAnObjectThatNoApiServerCouldRead(String value, int exit, String result) {
        String name = desk.store(Desk.cluster().ofVersion("3.5.0").put("/registry/pods/a/b", value.getBytes(UTF_8)));

        assertThat(desk.run("drill", name).exited(exit).out())
                .containsPattern("objects +" + result + " .*/registry/pods/a/b cannot be read");
    }

    @Test
    void aDrillDecryptsEverySecretAndNotJustOneOfEachKey() {
        byte[] other = Stored.encrypted("aescbc", "key1", "", Stored.secret("second", "x"), 2);
        String name = desk.store(Desk.cluster()
                .ofVersion("3.5.0")
                .put(Desk.SECRET, Desk.encrypted("hunter2", 1))
                .put("/registry/secrets/default/second", Arrays.copyOf(other, other.length - 16)));

        desk.run("drill", name, "--encryption-config", desk.keys()).failed(1, "default/second cannot be read");
    }
}
