package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CredentialPluginIT {
    private final ApiServer api = ApiServer.fresh().withNode("n1", EtcdServer.MEMBER);
    private final TestNode node = TestNode.of(EtcdServer.small());

    private void logInWith(String script) {
        Programs.write(
                node.kubeconfig(),
                Programs.read(api.kubeconfig()).replaceFirst("(?s)users:.*", "")
                        + """
                        users:
                        - {name: user, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: sh, args: [%s]}}}
                        """.formatted(Programs.write(node.data.resolve("plugin"), script)));
    }

    @Test
    void aPluginsCertificateIsAccepted() {
        Pki.Identity admin = Pki.SHARED.identity("/O=system:masters/CN=admin");
        ObjectNode credential = Json.object();
        credential
                .putObject("status")
                .put("clientCertificateData", Programs.read(admin.certificate()))
                .put("clientKeyData", Programs.read(admin.key()));
        logInWith("cat " + Programs.write(node.data.resolve("credential"), Json.compact(credential)));

        String name = node.tool().save();

        assertThat(api.records("/spec/snapshotName")).containsExactly(name);
    }

    @Test
    void aPluginThatHangsCostsOneWarningAndIsKilled() {
        Path pids = node.data.resolve("pids");
        logInWith("sleep 600 & echo $$ $! >>" + pids + "; wait");

        // A pipe ends only once no process holds it open.
        Result result = node.tool()
                .under("bash", "-c", "set -o pipefail; \"$@\" 2>&1 | cat >&2", "bash")
                .run("save")
                .succeeded();

        assertThat(result.lines("warning")).singleElement().asString().contains("plugin sh", "did not finish");
        assertThat(node.files()).containsExactly(result.saved());
        assertThat(Programs.read(pids).strip().split("\\s"))
                .hasSize(2)
                .allSatisfy(pid -> Programs.await(
                        "the end of " + pid,
                        () -> ProcessHandle.of(Long.parseLong(pid))
                                .flatMap(process -> process.info().command())
                                .isEmpty()));
    }
}
