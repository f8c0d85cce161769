package io.etcdsnapshot.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.Desk;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Stored;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyPrefixIT {
    private static final String KEY = "/kubernetes.io/secrets/kube-system/db";

    @Test
    void aSecretUnderOpenShiftsPrefixIsReadMissedAndRecovered() {
        try (EtcdServer etcd = EtcdServer.start(EtcdServer.MEMBER)) {
            TestNode node = TestNode.of(etcd);
            Path keys = Programs.write(
                    node.server.resolve("cred/encryption-config.json"),
                    "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\n"
                            + Stored.config("aesgcm", Stored.KEY));
            try (var api = new ApiServer(
                    List.of(etcd), "--etcd-prefix=/kubernetes.io", "--encryption-provider-config", keys)) {
                Tool tool = node.in(api).tool().inProcess();
                api.create("{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}");
                assertThat(etcd.ctl("get", KEY, "--write-out=fields").out()).contains("k8s:enc:aesgcm:");
                String name = tool.run("save", "--no-records").succeeded().saved();

                assertThat(tool.run("get", name, "secret", "db", "-n=kube-system", "-o=json", "--show-managed-fields")
                                .succeededCleanly()
                                .json())
                        .isEqualTo(api.get("secret", "db", "--show-managed-fields"));
                tool.run("get", name, KEY).succeeded().said("are masked").neverSaid(Desk.base64("hunter2"));

                api.kubectl("delete", "secret", "db").succeeded();
                assertThat(tool.run("diff", name, "live", "secrets").succeeded().out())
                        .containsPattern("removed +Secret +kube-system +db");

                assertThat(tool.run("recover", name, "secret", "db", "-n=kube-system", "-o=json")
                                .succeeded()
                                .json()
                                .findValuesAsText("key"))
                        .contains(KEY);
                assertThat(api.get("secret", "db").at("/data/password").asText())
                        .isEqualTo(Desk.base64("hunter2"));
            }
        }
    }
}
