package io.etcdsnapshot.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Stored;
import io.etcdsnapshot.testbed.TestNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster that encrypts every resource at rest, its {@code kube-system} included. */
class EncryptedIdTest {
    private static final String KEY = "/registry/namespaces/kube-system";

    @ParameterizedTest
    @ValueSource(strings = {"aescbc", "aesgcm"})
    void aNodeThatHasTheKeyReadsTheId(String provider) {
        var node = new TestNode("n1", "k3s").withCertificates();
        byte[] namespace = Stored.encrypted(
                provider, "key1", KEY, BoltFile.namespace("hidden-uid").getBytes(UTF_8), 1);
        Programs.write(
                node.snapshots.resolve("etcd-snapshot-n1-1700000000"),
                new BoltFile().put(KEY, namespace).snapshot());
        Programs.write(node.server.resolve("cred/encryption-config.json"), Stored.config(provider, Stored.KEY));
        var machine = new Machine();

        machine.run("verify", "--config", node.config).succeededCleanly();

        assertThat(machine.run("list", "--wide", "-o=json", "--config", node.config)
                        .json()
                        .at("/copies/0/cluster")
                        .asText())
                .isEqualTo("hidden-uid");
    }
}
