package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A k3s-shaped node under a real API server that encrypts at rest, and every controller. Even idle, it would slow the other tests, so it is closed. */
public final class LiveCluster implements AutoCloseable {
    /** One provider for each resource, so that a single snapshot holds all three. */
    public static final String ENCRYPTION = """
            apiVersion: apiserver.config.k8s.io/v1
            kind: EncryptionConfiguration
            resources:
              - {resources: [secrets], providers: [{secretbox: {keys: [{name: box, secret: %1$s}]}}]}
              - {resources: [configmaps], providers: [{aescbc: {keys: [{name: cbc, secret: %1$s}]}}]}
              - {resources: [widgets.example.com], providers: [{aesgcm: {keys: [{name: gcm, secret: %1$s}]}}]}
            """.formatted(Base64.getEncoder()
            .encodeToString("0123456789abcdef".repeat(2).getBytes(UTF_8)));

    public final EtcdServer etcd = EtcdServer.start(EtcdServer.MEMBER);
    public final TestNode node = TestNode.of(etcd);
    public final Path keys = Programs.write(node.server.resolve("cred/encryption-config.json"), ENCRYPTION);
    public final ApiServer api = new ApiServer(List.of(etcd), "--encryption-provider-config", keys);
    public final Tool tool = node.in(api).tool().inProcess();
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

    /** From now on, nothing changes but the API server's own lease. */
    public void stopControllers() {
        controllers.close();
    }

    /** One object or more of each kind that an API server stores, most of them in the namespace zoo. */
    public void fillWithEveryKind() {
        apply("definitions.yaml");
        create("zoo", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: keeper}}");
        apply("kinds.yaml");
        api.create(signingRequest());
    }

    private static String signingRequest() {
        Path key = Programs.newDirectory().resolve("key");
        String request = Programs.run(
                        "openssl", "req", "-new", "-newkey", "ed25519", "-nodes", "-keyout", key, "-subj", "/CN=a")
                .succeeded()
                .out();
        return """
                {apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, metadata: {name: visitor},
                 spec: {signerName: example.com/signer, usages: [client auth], request: %s}}
                """.formatted(Base64.getEncoder().encodeToString(request.getBytes(UTF_8)));
    }

    /** Each is of a series of its own, so that no save waits for the next second. */
    public String save() {
        return tool.run("save", "--no-records", "--name=s" + saves.incrementAndGet())
                .succeeded()
                .saved();
    }

    public Result recover(String snapshot, Object... arguments) {
        return tool.run("recover", snapshot, List.of(arguments), "-o=json");
    }

    public Result revert(Object... arguments) {
        return tool.run("revert", List.of(arguments), "--yes", "-o=json");
    }

    /** As kubectl would by a server-side apply, from a file in {@code src/test/resources/objects}. */
    public void apply(String file, Object... flags) {
        api.kubectl(
                        "apply",
                        "--server-side",
                        "--namespace=",
                        List.of(flags),
                        "--filename",
                        Path.of("src/test/resources/objects", file).toAbsolutePath())
                .succeeded();
        api.kubectl("wait", "--for=condition=Established", "crd", "--all").succeeded();
    }

    public Result kubectl(String namespace, Object... arguments) {
        return api.kubectl("--namespace", namespace, List.of(arguments));
    }

    public JsonNode get(String namespace, Object... what) {
        return kubectl(namespace, "get", List.of(what), "-o=json").succeeded().json();
    }

    /** Makes objects in a namespace, and the namespace if need be. */
    public void create(String namespace, String... documents) {
        Path file = Programs.write(
                Programs.newDirectory().resolve("objects.yaml"),
                "---\n{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + "}}\n---\n"
                        + String.join("\n---\n", documents));
        kubectl(namespace, "apply", "--filename", file).succeeded();
    }

    public void delete(String namespace, Object... what) {
        kubectl(namespace, "delete", List.of(what)).succeeded();
    }

    /** A JSON merge patch, with ' for ". */
    public void patch(String namespace, String object, String patch, Object... flags) {
        kubectl(namespace, "patch", object, "--type=merge", "--patch=" + patch.replace('\'', '"'), List.of(flags))
                .succeeded();
    }

    public boolean has(String namespace, String object) {
        return !kubectl(namespace, "get", object, "--ignore-not-found")
                .succeeded()
                .out()
                .isEmpty();
    }

    public void await(String namespace, String object, String pointer, String value) {
        Programs.await(object + " to have " + value + " at " + pointer, () -> {
            Result found = kubectl(namespace, "get", object, "-o=json");
            return found.exit() == 0 && found.json().at(pointer).asText().equals(value);
        });
    }
}
