package io.etcdsnapshot.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.ControllerManager;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A k3s-shaped node under a real API server that encrypts at rest, and every controller. Even idle, it would slow the other tests, so it is closed. */
final class LiveCluster implements AutoCloseable {
    /** One provider for each resource, so that a single snapshot holds all three. */
    static final String ENCRYPTION = """
            apiVersion: apiserver.config.k8s.io/v1
            kind: EncryptionConfiguration
            resources:
              - {resources: [secrets], providers: [{secretbox: {keys: [{name: box, secret: %1$s}]}}]}
              - {resources: [configmaps], providers: [{aescbc: {keys: [{name: cbc, secret: %1$s}]}}]}
              - {resources: [widgets.example.com], providers: [{aesgcm: {keys: [{name: gcm, secret: %1$s}]}}]}
            """.formatted(Base64.getEncoder()
            .encodeToString("0123456789abcdef".repeat(2).getBytes(UTF_8)));

    final EtcdServer etcd = EtcdServer.start(EtcdServer.MEMBER);
    final TestNode node = TestNode.of(etcd);
    final Path keys = Programs.write(node.server.resolve("cred/encryption-config.json"), ENCRYPTION);
    final ApiServer api = new ApiServer(List.of(etcd), "--encryption-provider-config", keys);
    final Tool tool = node.in(api).tool().inProcess();
    private final AtomicInteger saves = new AtomicInteger();

    /** Without kubelets, the two that are left out would only mark things as lost. */
    private final ControllerManager controllers =
            new ControllerManager(api, "*,-node-lifecycle-controller,-pod-garbage-collector-controller");

    @Override
    public void close() {
        controllers.close();
        api.close();
        etcd.close();
    }

    /** Each is of a series of its own, so that no save waits for the next second. */
    String save() {
        return tool.run("save", "--no-records", "--name=s" + saves.incrementAndGet())
                .succeeded()
                .saved();
    }

    /** As kubectl would by a server-side apply, from a file in {@code src/test/resources/objects}. */
    void apply(String file) {
        api.kubectl(
                        "apply",
                        "--server-side",
                        "--namespace=",
                        "--filename",
                        Path.of("src/test/resources/objects", file).toAbsolutePath())
                .succeeded();
        api.kubectl("wait", "--for=condition=Established", "crd", "--all").succeeded();
    }

    Result kubectl(String namespace, Object... arguments) {
        return api.kubectl("--namespace", namespace, List.of(arguments));
    }

    JsonNode get(String namespace, Object... what) {
        return kubectl(namespace, "get", List.of(what), "-o=json").succeeded().json();
    }

    /** Makes objects in a namespace, and the namespace if need be. */
    void create(String namespace, String... documents) {
        Path file = Programs.write(
                Programs.newDirectory().resolve("objects.yaml"),
                "---\n{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + "}}\n---\n"
                        + String.join("\n---\n", documents));
        kubectl(namespace, "apply", "--filename", file).succeeded();
    }

    void await(String namespace, String object, String pointer, String value) {
        Programs.await(object + " to have " + value + " at " + pointer, () -> {
            Result found = kubectl(namespace, "get", object, "-o=json");
            return found.exit() == 0 && found.json().at(pointer).asText().equals(value);
        });
    }
}
