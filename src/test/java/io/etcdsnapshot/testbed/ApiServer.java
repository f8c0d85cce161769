package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/** A real kube-apiserver on loopback, by default with an etcd of its own. Tests read it back with kubectl. */
public final class ApiServer implements AutoCloseable {
    public static final String CRD = "etcdsnapshotfiles.k3s.cattle.io";
    public static final String FINALIZER = "wrangler.cattle.io/managed-etcd-snapshots-controller";

    private static final Lazy<ApiServer> SHARED = new Lazy<>(() -> {
        var api = new ApiServer(List.of(new EtcdServer("api", Programs.newDirectory(), false).ready()));
        api.installCrd();
        return api;
    });
    private static final Pki.Identity ADMIN = Pki.SHARED.identity("/O=system:masters/CN=system:admin");

    private final int port = Programs.freePort();
    private final Path directory = Programs.newDirectory();
    private final Path audit = directory.resolve("audit.log");
    private final Path kubeconfig = Programs.write(directory.resolve("kubeconfig"), kubeconfigFor(url(), ADMIN));
    private final Pki.Identity serving = Pki.SHARED.identity("/CN=apiserver");
    private final EtcdServer etcd;
    private final Programs.Running process;

    /** Starts one on these members of an etcd cluster, and waits for it. */
    public ApiServer(List<EtcdServer> members, Object... flags) {
        etcd = members.getFirst();
        Pki.Identity client = Pki.SHARED.identity("/CN=etcd-client");

        Path policy = Programs.write(directory.resolve("audit.yaml"), """
                ---
                {apiVersion: audit.k8s.io/v1, kind: Policy, omitStages: [ResponseComplete],
                 rules: [{level: Metadata, verbs: [create, update, patch, delete, deletecollection]}]}
                """);
        process = Programs.start(
                Map.of(),
                Programs.words(
                        "kube-apiserver",
                        "--bind-address=127.0.0.1",
                        "--advertise-address=127.0.0.1",
                        "--secure-port=" + port,
                        "--endpoint-reconciler-type=none",
                        "--etcd-servers="
                                + members.stream().map(EtcdServer::url).collect(joining(",")),
                        etcd.url().startsWith("https:")
                                ? List.of(
                                        "--etcd-cafile",
                                        Pki.SHARED.ca(),
                                        "--etcd-certfile",
                                        client.certificate(),
                                        "--etcd-keyfile",
                                        client.key())
                                : List.of(),
                        "--service-cluster-ip-range=10.43.0.0/16",
                        "--authorization-mode=RBAC",
                        "--tls-cert-file",
                        serving.certificate(),
                        "--tls-private-key-file",
                        serving.key(),
                        "--client-ca-file",
                        Pki.SHARED.ca(),
                        "--service-account-issuer=test",
                        "--service-account-key-file",
                        serving.key(),
                        "--service-account-signing-key-file",
                        serving.key(),
                        "--audit-policy-file",
                        policy,
                        "--audit-log-path",
                        audit,
                        List.of(flags)));
        Programs.awaitServer(process, () -> kubectl("get", "--raw", "/readyz").exit() == 0);
    }

    /** The shared server, emptied of what earlier tests made. */
    public static ApiServer fresh() {
        ApiServer api = SHARED.get();
        // Behind the server's back, which no finalizer can hold up.
        for (String prefix : List.of(
                "k3s.cattle.io/",
                "minions/",
                "events/",
                "secrets/",
                "configmaps/kube-system/k3s",
                "configmaps/kube-system/rke2",
                "leases/kube-system/k3s")) {
            api.etcd.ctl("del", "--prefix", "/registry/" + prefix).succeeded();
        }
        return api;
    }

    public void installCrd() {
        kubectl(
                        "create",
                        "--filename",
                        Path.of("src/test/resources/etcdsnapshotfile-crd.yaml").toAbsolutePath())
                .succeeded();
        Programs.await("the CRD", () -> kubectl("get", CRD).exit() == 0);
    }

    public static String kubeconfigFor(String url, Pki.Identity user) {
        return """
                apiVersion: v1
                kind: Config
                current-context: Default
                clusters:
                - {name: local, cluster: {server: "%s", certificate-authority: %s}}
                contexts:
                - {name: Default, context: {cluster: local, user: user}}
                users:
                - {name: user, user: {client-certificate: %s, client-key: %s}}
                """.formatted(url, Pki.SHARED.ca(), user.certificate(), user.key());
    }

    public Path kubeconfig() {
        return kubeconfig;
    }

    /** The key with which it signs the tokens of service accounts. */
    Path signingKey() {
        return serving.key();
    }

    public String url() {
        return "https://127.0.0.1:" + port;
    }

    public Result kubectl(Object... arguments) {
        return startKubectl(arguments).finish();
    }

    private Programs.Running startKubectl(Object... arguments) {
        return Programs.start(
                Map.of(),
                Programs.words("kubectl", "--kubeconfig", kubeconfig, "--namespace=kube-system", List.of(arguments)));
    }

    /** Opens one watch on a core resource, which prints an event a line and is not resumed when it ends. */
    public Programs.Running watch(String resource, String resourceVersion) {
        return startKubectl(
                "get",
                "--raw",
                "/api/v1/namespaces/kube-system/%s?watch=true&resourceVersion=%s".formatted(resource, resourceVersion));
    }

    public JsonNode get(Object... what) {
        return kubectl("get", List.of(what), "--output=json").succeeded().json();
    }

    public void create(String... documents) {
        kubectl(
                        "create",
                        "--validate=false",
                        "--filename",
                        Programs.write(
                                Programs.newDirectory().resolve("objects.yaml"),
                                "---\n" + String.join("\n---\n", documents)))
                .succeeded();
    }

    public ApiServer withNode(String name, String member) {
        return withNode("k3s", name, member, "127.0.0.1");
    }

    public ApiServer withNode(String program, String name, String member, String address) {
        create("""
                {apiVersion: v1, kind: Node, status: {addresses: [{type: InternalIP, address: %s}]},
                 metadata: {name: %s, labels: {node-role.kubernetes.io/etcd: "true"}, annotations: {etcd.%s.cattle.io/node-name: "%s"}}}
                """.formatted(address, name, program, member));
        return this;
    }

    public ApiServer withExtraMetadata(String program) {
        kubectl("create", "configmap", program + "-etcd-snapshot-extra-metadata", "--from-literal=foo=bar")
                .succeeded();
        return this;
    }

    public void withLease(String name, String holder) {
        create("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s}, spec: {holderIdentity: %s}}"
                .formatted(name, holder));
    }

    /** A k3s record, as a document for {@link #create}. */
    public static String record(
            String name, String label, String node, String location, String status, String... finalizers) {
        return """
                {apiVersion: k3s.cattle.io/v1, kind: ETCDSnapshotFile, status: {%s},
                 metadata: {name: %s, labels: {etcd.k3s.cattle.io/snapshot-storage-node: %s}, finalizers: %s},
                 spec: {snapshotName: "%s", nodeName: %s, location: "%s"%s}}
                """.formatted(
                        status,
                        name,
                        label,
                        List.of(finalizers),
                        location.isEmpty() ? name : location.replaceFirst(".*/", ""),
                        node,
                        location,
                        label.equals("s3") ? ", s3: {bucket: b}" : "");
    }

    /** Moves a record's creation or deletion five minutes back. The API allows that to nobody, so it is done in etcd. */
    public void age(String record, String field) {
        String key = "/registry/k3s.cattle.io/etcdsnapshotfiles/" + record;
        var object = (ObjectNode)
                etcd.ctl("get", "--print-value-only", key).succeeded().json();
        object.withObjectProperty("metadata")
                .put(
                        field,
                        Instant.now()
                                .minusSeconds(300)
                                .truncatedTo(ChronoUnit.SECONDS)
                                .toString());
        etcd.put(key, object.toString());
    }

    public List<JsonNode> records() {
        return get(CRD).path("items").valueStream().toList();
    }

    /** One field of each record, by JSON pointer. */
    public List<String> records(String pointer) {
        return records().stream().map(record -> record.at(pointer).asText()).toList();
    }

    public Map<String, String> entries(String program) {
        Result found = kubectl("get", "configmap", program + "-etcd-snapshots", "--ignore-not-found", "--output=json")
                .succeeded();
        return Json.strings(found.json().path("data"));
    }

    /** The paths of the write requests that our program makes during {@code work}, from the server's audit log. */
    public List<String> writesDuring(Runnable work) {
        int before = Programs.read(audit).length();
        work.run();
        return Programs.read(audit)
                .substring(before)
                .lines()
                .map(line -> Json.parse(line.getBytes(UTF_8)))
                .filter(event -> event.path("userAgent").asText().equals("etcd-snapshot"))
                .map(event -> event.path("requestURI").asText())
                .filter(uri -> !uri.contains("dryRun=All"))
                .toList();
    }

    @Override
    public void close() {
        process.close();
    }
}
