package io.etcdsnapshot.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.Desk;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.KmsServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class KmsIT {
    @Test
    void secretsUnderKmsAreReadThroughThePluginForAsLongAsItHasTheirKey() {
        try (var kms = new KmsServer();
                var etcd = EtcdServer.start(EtcdServer.MEMBER)) {
            TestNode node = TestNode.of(etcd);
            Path config = Programs.write(node.server.resolve("cred/encryption-config.json"), """
                    apiVersion: apiserver.config.k8s.io/v1
                    kind: EncryptionConfiguration
                    resources:
                    - {resources: [secrets], providers: [{kms: {apiVersion: v2, name: vault, endpoint: "unix://%s"}}]}
                    """.formatted(kms.socket));
            Tool tool;
            try (var api = new ApiServer(List.of(etcd), "--encryption-provider-config", config)) {
                tool = node.in(api).tool().with("--no-records");
                for (String name : List.of("a", "b")) {
                    api.kubectl("create", "secret", "generic", name, "--from-literal=word=hunter2")
                            .succeeded();
                }
                assertThat(etcd.ctl("get", "/registry/secrets/kube-system/a").out())
                        .contains("k8s:enc:kms:v2:vault:");
                int asked = kms.decryptions();
                tool.run("save").succeeded();
                assertThat(kms.decryptions()).as("by a save").isEqualTo(asked);

                assertThat(tool.run("get", "latest", "secrets", "-A", "--show-secrets", "-o=json")
                                .succeededCleanly()
                                .json()
                                .findValuesAsText("word"))
                        .containsExactly(Desk.base64("hunter2"), Desk.base64("hunter2"));
                assertThat(kms.decryptions()).as("for two values of one key").isEqualTo(asked + 1);

                api.kubectl("delete", "secret", "a").succeeded();
                assertThat(tool.run("diff", "latest", "live", "secrets", "-A")
                                .succeededCleanly()
                                .out())
                        .contains("removed");
                tool.run("history", "secret", "a", "-n=kube-system").succeededCleanly();
                tool.run("recover", "latest", "secret", "a", "-n=kube-system")
                        .succeededCleanly()
                        .neverSaid("hunter2");
                assertThat(api.get("secret", "a").at("/data/word").asText()).isEqualTo(Desk.base64("hunter2"));
            }
            List<Object> get = List.of("get", "latest", "secret", "a", "-n=kube-system", "-o=yaml");
            kms.forgetKeys();
            tool.run(get).failed(1, "the KMS plugin vault, which would not unwrap its key (no such key)");
            Programs.run("rm", kms.socket).succeeded();
            tool.run(get)
                    .failed(
                            1,
                            "it is encrypted by the KMS plugin vault, which does not answer at unix://" + kms.socket);
        }
    }
}
