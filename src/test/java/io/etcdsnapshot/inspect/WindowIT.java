package io.etcdsnapshot.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Journals;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** An incident under a real API server, with a journal that runs. */
class WindowIT {
    @Test
    void historyNamesWhoWroteEachChangeAndKubectlSeesTheMomentBetweenTwo() {
        try (var etcd = EtcdServer.start(EtcdServer.MEMBER);
                var api = new ApiServer(List.of(etcd))) {
            Tool tool = TestNode.of(etcd).in(api).tool();
            api.kubectl("create", "deployment", "web", "--image=web:1").succeeded();
            try (var _ = tool.start("journal")) {
                Journals.awaitCatchUp(tool, etcd);
                Instant from = Instant.now();
                Path applied = Programs.newDirectory().resolve("applied.yaml");
                Consumer<String> apply = data -> api.kubectl(
                                "apply",
                                "--server-side",
                                "--field-manager=gitops",
                                "--filename",
                                Programs.write(
                                        applied,
                                        "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: brief}, data: " + data
                                                + "}"))
                        .succeeded();
                api.kubectl("set", "image", "deployment/web", "web=web:2").succeeded();
                api.kubectl("scale", "deployment/web", "--replicas=3").succeeded();
                api.kubectl("label", "deployment/web", "a=b", "--field-manager=alice")
                        .succeeded();
                api.kubectl("label", "deployment/web", "a=c", "--overwrite", "--field-manager=bob")
                        .succeeded();
                api.kubectl("label", "deployment/web", "a-", "--field-manager=carol")
                        .succeeded();
                apply.accept("{a: '1', b: '1'}");
                apply.accept("{a: '2', b: '1'}");
                api.kubectl("delete", "configmap", "brief").succeeded();
                Journals.awaitCatchUp(tool, etcd);

                JsonNode changes = tool.inProcess()
                        .run("history", "deploy,cm", "-n=kube-system", "--from", from, "-o=json")
                        .succeeded()
                        .json()
                        .path("changes");
                List<JsonNode> ours = changes.valueStream()
                        .filter(change -> change.path("name").asText().matches("web|brief"))
                        .toList();
                assertThat(ours)
                        .map(change -> change.path("state").asText() + " " + change.path("fields") + " "
                                + change.path("managers"))
                        .map(line -> line.replace("\"", ""))
                        .containsExactly(
                                "changed [spec.template.spec.containers[0].image] [kubectl-set]",
                                "changed [spec.replicas] [kubectl]",
                                "changed [metadata.labels.a] [alice]",
                                "changed [metadata.labels.a] [bob]",
                                "changed [metadata.labels.a] []",
                                "created [] [gitops]",
                                "changed [data.a] [gitops]",
                                "deleted [] []");
                assertThat(tool.run(
                                        "serve",
                                        "latest@" + ours.getFirst().path("time").asText(),
                                        "--",
                                        "kubectl",
                                        "get",
                                        "deployment",
                                        "web",
                                        "-n=kube-system",
                                        "-o=jsonpath={.spec.replicas} {..containers[0].image}")
                                .succeeded()
                                .out())
                        .isEqualTo("1 web:2");
                assertThat(tool.inProcess()
                                .run("inspect", "live")
                                .succeededCleanly()
                                .out())
                        .contains("Snapshot  live", "/registry/deployments/kube-system/web");
            }
        }
    }
}
