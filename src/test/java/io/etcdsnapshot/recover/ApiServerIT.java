package io.etcdsnapshot.recover;

import static io.etcdsnapshot.recover.Fates.fates;
import static io.etcdsnapshot.recover.Manifests.OPEN_SCHEMA;
import static io.etcdsnapshot.recover.Manifests.definition;
import static io.etcdsnapshot.recover.Manifests.deployment;
import static io.etcdsnapshot.recover.Manifests.job;
import static io.etcdsnapshot.recover.Manifests.ownedBy;
import static io.etcdsnapshot.recover.Manifests.secret;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.LiveCluster;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Stored;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.testbed.Webhook;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What an API server can put in a recovery's way: versions, schemas, webhooks, delays and lost answers. */
class ApiServerIT {
    @AutoClose
    private static final LiveCluster CLUSTER = new LiveCluster();

    private static void define(String definition) {
        CLUSTER.create("default", definition);
        CLUSTER.api
                .kubectl("wait", "--for=condition=Established", "crd", "--all")
                .succeeded();
    }

    private static Result apply(String namespace, String manager, String manifest, Object... flags) {
        Path file = Programs.write(Programs.newDirectory().resolve("object.yaml"), "---\n" + manifest);
        return CLUSTER.kubectl(
                namespace, "apply", "--server-side", "--field-manager", manager, "--filename", file, List.of(flags));
    }

    private static List<String> managersOf(String namespace, String object) {
        return CLUSTER.get(namespace, object, "--show-managed-fields")
                .at("/metadata/managedFields")
                .findValuesAsText("manager");
    }

    /** Runs the tool behind a proxy that plays a script. */
    private static Result through(HttpProxy.Script script, Object... arguments) {
        int port = Programs.freePort();
        try (var plain = Programs.start(
                        Map.of(),
                        Programs.words("kubectl", "--kubeconfig", CLUSTER.api.kubeconfig(), "proxy", "--port", port));
                var proxy = new HttpProxy("http://127.0.0.1:" + port, script)) {
            Programs.await("the proxy", () -> Programs.read(plain.out()).contains("Starting to serve"));
            Path kubeconfig = Programs.write(
                    Programs.newDirectory().resolve("kubeconfig"),
                    ApiServer.kubeconfigFor(proxy.url(), Pki.SHARED.identity("/CN=nobody")));
            return CLUSTER.tool.run("recover", "--kubeconfig", kubeconfig, "-o=json", List.of(arguments));
        }
    }

    @Test
    void afterAnOverwriteOrACreateTheEarlierManagersOwnTheFields() {
        String map =
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {argocd.argoproj.io/tracking-id: x}}, data: {mode: %s}}";
        CLUSTER.create("applied", secret("plain"));
        apply("applied", "gitops", map.formatted("one")).succeeded();
        String snapshot = CLUSTER.save();
        apply("applied", "intruder", map.formatted("two"), "--force-conflicts").succeeded();
        CLUSTER.delete("applied", "secret/plain");

        assertThat(
                        CLUSTER.api.writesDuring(
                                () -> assertThat(fates(CLUSTER.recover(snapshot, "-n=applied", "--overwrite")
                                                .succeededCleanly()
                                                .said("Argo CD will change or prune what it tracks")))
                                        .containsEntry(
                                                "ConfigMap/a",
                                                "overwritten; it differed in data.mode; if intruder is to go on applying it, that has to force conflicts once; Argo CD tracks it")))
                .filteredOn(uri -> uri.contains("secrets"))
                .hasSize(1);

        assertThat(managersOf("applied", "cm/a")).containsExactly("gitops");
        assertThat(managersOf("applied", "secret/plain")).containsExactly("kubectl-client-side-apply");
        apply("applied", "gitops", map.formatted("three")).succeeded();
    }

    @Test
    void aPodWaitsUntilTheServersCacheHasTheClassThatWasJustCreated() {
        CLUSTER.create(
                "lagging",
                "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: late}, value: 9}",
                "{apiVersion: v1, kind: ServiceAccount, metadata: {name: own}}");
        Programs.await(
                "the class",
                () -> apply(
                                        "lagging",
                                        "test",
                                        "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: own, priorityClassName: late, containers: [{name: a, image: a}]}}")
                                .exit()
                        == 0);
        String snapshot = CLUSTER.save();
        CLUSTER.delete("lagging", "pod/a", "pc/late");
        var attempts = new AtomicInteger();
        HttpProxy.Reply refusal = HttpProxy.Reply.of(403, """
                {"apiVersion":"v1","kind":"Status","status":"Failure","reason":"Forbidden","code":403,
                 "message":"pods \\"a\\" is forbidden: no PriorityClass with name late was found"}""");
        HttpProxy.Script lagging = (request, server) -> request.method().equals("POST")
                        && request.uri().getPath().endsWith("/pods")
                        && attempts.incrementAndGet() <= 3
                ? refusal
                : server.get();

        assertThat(fates(through(lagging, snapshot, "-n=lagging").succeededCleanly()))
                .containsEntry("PriorityClass/late", "created")
                .containsEntry("Pod/a", "created");

        // A class that was there before is no reason to wait.
        CLUSTER.delete("lagging", "pod/a");
        attempts.set(0);
        through(lagging, snapshot, "-n=lagging").failed(3, "no PriorityClass with name late");
        assertThat(attempts).hasValue(1);
    }

    @Test
    void aCreateWhoseAnswerIsLostIsKnownForOurs() {
        CLUSTER.create("lost", secret("owner"));
        apply(
                        "lost",
                        "gitops",
                        ownedBy(
                                "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}",
                                CLUSTER.get("lost", "secret/owner")))
                .succeeded();
        String snapshot = CLUSTER.save();
        CLUSTER.delete("lost", "cm/a", "secret/owner");
        var answered = Collections.synchronizedSet(new HashSet<String>());

        Result result = through(
                (request, server) -> {
                    HttpProxy.Reply reply = server.get();
                    if (request.method().equals("POST")
                            && answered.add(request.uri().getPath())) {
                        throw new IllegalStateException("the connection breaks");
                    }
                    return reply;
                },
                snapshot,
                "-n=lost");

        assertThat(answered).hasSize(2);
        assertThat(fates(result.succeededCleanly()))
                .containsEntry("ConfigMap/a", "created")
                .containsEntry("Secret/owner", "created");
        assertThat(managersOf("lost", "cm/a")).containsExactly("gitops");
        assertThat(CLUSTER.get("lost", "cm/a").at("/metadata/ownerReferences/0/uid"))
                .isEqualTo(CLUSTER.get("lost", "secret/owner").at("/metadata/uid"));
    }

    @Test
    void aClaimThatAControllerMakesFirstIsNotTakenForTheOldOne() {
        CLUSTER.create("raced", Manifests.volume("raced", "Retain"), Manifests.claim("data", "raced"));
        CLUSTER.await("raced", "pvc/data", "/status/phase", "Bound");
        String snapshot = CLUSTER.save();
        CLUSTER.delete("raced", "pvc/data");

        through(
                        (request, server) -> {
                            if (request.method().equals("POST")
                                    && !request.uri().getQuery().contains("dryRun")) {
                                CLUSTER.create(
                                        "raced",
                                        Manifests.claim("data", "other")
                                                .replace("spec: {", "spec: {volumeName: other, "));
                            }
                            return server.get();
                        },
                        snapshot,
                        "-n=raced")
                .failed(3, "it has been made anew, without the volume raced");
    }

    @Test
    void aSecondRunHandsOverWhatTheFirstCouldNot() {
        CLUSTER.create("unfinished");
        apply("unfinished", "gitops", secret("a")).succeeded();
        String snapshot = CLUSTER.save();
        CLUSTER.delete("unfinished", "secret/a");

        through(
                        (request, server) ->
                                request.method().equals("PATCH") ? HttpProxy.Reply.of(403, "") : server.get(),
                        snapshot,
                        "-n=unfinished")
                .failed(3, "it lacks its owners or its field managers", "run this again");
        CLUSTER.recover(snapshot, "-n=unfinished").succeededCleanly();

        assertThat(managersOf("unfinished", "secret/a")).containsExactly("gitops");
    }

    @Test
    void aSlowServerIsWaitedForAsLongAsTheFlagSays() {
        define(definition("Snail", "slow.example.com"));
        CLUSTER.create("slow", "{apiVersion: slow.example.com/v1, kind: Snail, metadata: {name: a}}");
        String snapshot = CLUSTER.save();
        CLUSTER.delete("slow", "crd/snails.slow.example.com");
        var served = new AtomicLong(Long.MAX_VALUE);
        HttpProxy.Script slow = (request, server) -> {
            String path = request.uri().getPath();
            if (path.equals("/api/v1/namespaces/kube-system")) {
                Interrupted.sleep(Duration.ofSeconds(6));
            } else if (request.method().equals("POST") && path.endsWith("/customresourcedefinitions")) {
                served.set(System.nanoTime() + Duration.ofSeconds(20).toNanos());
            }
            return path.startsWith("/apis/slow.example.com") && System.nanoTime() < served.get()
                    ? HttpProxy.Reply.of(404, "")
                    : server.get();
        };

        through(slow, snapshot, "-n=slow", "--api-timeout=1s").failed(1, "did not answer within 1s");
        assertThat(fates(through(slow, snapshot, "-n=slow").succeededCleanly())).containsEntry("Snail/a", "created");
        CLUSTER.recover(snapshot, "-n=slow", "--api-timeout=0").failed(2, "must be more than 0");
    }

    @Test
    void aWebhookThatComesBackInTheSameRunIsWaitedForAndThenNamed() {
        int port = Programs.freePort();
        define(definition("Issuer", "certs.example.com"));
        String issuer = "{apiVersion: certs.example.com/v1, kind: Issuer, metadata: {name: %s}}";
        CLUSTER.create("certs", deployment("webhook", ""), issuer.formatted("a"), issuer.formatted("b"));
        String snapshot = CLUSTER.save();
        CLUSTER.delete("certs", "issuers,deployments", "--all");
        CLUSTER.create("certs", """
                {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: certs},
                  webhooks: [{name: webhook.certs.example.com, sideEffects: None, admissionReviewVersions: [v1],
                    clientConfig: {url: "https://127.0.0.1:%d", caBundle: %s},
                    rules: [{apiGroups: [certs.example.com], apiVersions: [v1], resources: [issuers], operations: [CREATE]}]}]}
                """.formatted(port, Fates.base64(Programs.read(Pki.SHARED.ca()))));
        Programs.await(
                "the webhook's config",
                () -> apply("certs", "test", issuer.formatted("c"), "--dry-run=server")
                                .exit()
                        != 0);

        CLUSTER.recover(snapshot, "-n=certs", "--dry-run").succeededCleanly().said("could not try");
        CLUSTER.recover(snapshot, "-n=certs", "--api-timeout=5s")
                .failed(3, "webhook.certs.example.com")
                .said("A webhook has not answered within 5s");
        CLUSTER.recover(snapshot, "-n=certs")
                .failed(3, "webhook.certs.example.com")
                .neverSaid("Waiting");

        CLUSTER.delete("certs", "deployments", "--all");
        try (Programs.Running recovery = CLUSTER.tool.start("recover", snapshot, "-n=certs", "-o=json")) {
            Programs.await("the wait", () -> recovery.errors().contains("for a webhook to start"));
            try (var _ = new Webhook(port)) {
                assertThat(fates(recovery.finish().succeededCleanly()))
                        .containsEntry("Issuer/a", "created")
                        .containsEntry("Issuer/b", "created");
            }
        }
    }

    @Test
    void theStoredVersionIsTriedFirstAndThenOneThatIsServed() {
        String old = "{name: v1beta1, served: %s, storage: %s, " + OPEN_SCHEMA + "}";
        String strict =
                "{name: v1, served: true, storage: %s, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {port: {type: integer}}}}}}}";
        define(definition(
                "Route",
                "gateway.example.com",
                "Namespaced",
                old.formatted(true, true) + "," + strict.formatted(false)));
        String route =
                "{apiVersion: gateway.example.com/v1beta1, kind: Route, metadata: {name: %s}, spec: {port: 80, %s}}";
        CLUSTER.create("versions", route.formatted("old", "legacy: kept"), route.formatted("idle", "legacy: false"));
        String snapshot = CLUSTER.save();
        CLUSTER.delete("versions", "routes", "--all");

        assertThat(fates(CLUSTER.recover(snapshot, "route/old", "-n=versions").succeededCleanly()))
                .containsEntry("Route/old", "created");

        CLUSTER.delete("versions", "routes", "--all");
        define(definition(
                "Route",
                "gateway.example.com",
                "Namespaced",
                old.formatted(false, false) + "," + strict.formatted(true)));
        Programs.await(
                "its retirement",
                () -> !CLUSTER.api
                                .kubectl("get", "--raw", "/apis/gateway.example.com")
                                .out()
                                .contains("v1beta1")
                        && !CLUSTER.api
                                .kubectl("get", "--raw", "/apis/gateway.example.com/v1beta1")
                                .out()
                                .contains("routes"));
        Map<String, String> fates =
                fates(CLUSTER.recover(snapshot, "-n=versions").exited(3));
        assertThat(fates.get("Route/idle")).isEqualTo("created; it differs from the snapshot in spec.legacy");
        assertThat(fates.get("Route/old")).startsWith("failed").contains("unknown field \"spec.legacy\"");
    }

    @Test
    void aDefinitionFromTheDaysOfV1beta1IsRewrittenSoThatItsObjectsKeepEveryField() {
        var old = new OtherCluster();
        Map.of(
                        "bare", "",
                        "typed",
                                "'validation':{'openAPIV3Schema':{'type':'object','properties':{'spec':{'type':'object','properties':{'a':{'type':'integer'}}}}}},",
                        "loose",
                                "'validation':{'openAPIV3Schema':{'properties':{'spec':{'properties':{'a':{'minimum':1}}}}}},")
                .forEach((name, schema) -> old.with(
                                "apiextensions.k8s.io/customresourcedefinitions/" + name + "s.old.k8s.io",
                                """
                                {'apiVersion':'apiextensions.k8s.io/v1beta1','kind':'CustomResourceDefinition','metadata':{'name':'%1$ss.old.k8s.io'},
                                'spec':{%2$s'group':'old.k8s.io','scope':'Namespaced','names':{'kind':'K%1$s','plural':'%1$ss'},'version':'v1',
                                'versions':[{'name':'v1','served':true,'storage':true}],'preserveUnknownFields':true}}""".formatted(name, schema))
                        .with(
                                "old.k8s.io/" + name + "s/default/x",
                                "{'apiVersion':'old.k8s.io/v1','kind':'K%s','metadata':{'name':'x','namespace':'default'},'spec':{'a':1,'b':{'c':2}}}"
                                        .formatted(name)));

        old.recoverInto(CLUSTER, "-n=default").succeededCleanly();

        assertThat(CLUSTER.get("default", "bares,typeds,looses").findValues("spec"))
                .map(JsonNode::toString)
                .hasSize(3)
                .containsOnly("{\"a\":1,\"b\":{\"c\":2}}");
        assertThat(CLUSTER.get("default", "crd/typeds.old.k8s.io").toString()).contains("integer");
    }

    @Test
    void anUnknownFieldInAStatusOrOfZeroNeverBlocksNorDoesAGarbledEvent() {
        byte[] spec = Stored.message()
                .bytes(
                        1,
                        Stored.message()
                                .text(1, "Deployment")
                                .text(2, "web")
                                .text(3, "apps/v1")
                                .build())
                .number(3, 2)
                .number(98, 0)
                .bytes(99, Stored.message().text(1, "").number(2, 0).build())
                .build();
        byte[] scaler = Stored.protobuf(
                "autoscaling/v2",
                "HorizontalPodAutoscaler",
                Stored.message()
                        .bytes(1, Stored.metadata("kube-public", "web"))
                        .bytes(2, spec)
                        .bytes(3, Stored.message().number(99, 7).build()));

        Map<String, String> fates = fates(new OtherCluster()
                .with("horizontalpodautoscalers/kube-public/web", scaler)
                .with("events/kube-public/noise", "garbled")
                .recoverInto(CLUSTER, "-n=kube-public")
                .succeededCleanly());

        assertThat(fates.get("HorizontalPodAutoscaler/web")).startsWith("created; it is made without field 98 of spec");
        assertThat(fates.get("Event/noise")).startsWith("skipped");
    }

    @Test
    void whateverTheApiServerAcceptsIsReadAndPutBack() {
        define(definition("Oddity", "odd.example.com"));
        CLUSTER.create("odd");
        String spec = "{\"deep\":" + "[".repeat(9_900) + "]".repeat(9_900) + ",\"" + "k".repeat(60_000)
                + "\":1,\"managedFields\":[1]}";
        String path = "/apis/odd.example.com/v1/namespaces/odd/odditys";
        Path file = Programs.write(
                Programs.newDirectory().resolve("odd.json"),
                "{\"apiVersion\":\"odd.example.com/v1\",\"kind\":\"Oddity\",\"metadata\":{\"name\":\"a\"},\"spec\":"
                        + spec + "}");
        CLUSTER.api.kubectl("create", "--raw", path, "--filename", file).succeeded();
        String snapshot = CLUSTER.save();
        Tool tool = CLUSTER.tool.asProcess();

        assertThat(fates(tool.run("recover", snapshot, "-n=odd", "-o=json").succeededCleanly()))
                .containsEntry("Oddity/a", "exists");
        CLUSTER.api.kubectl("delete", "--raw", path + "/a").succeeded();
        assertThat(fates(tool.run("recover", snapshot, "-n=odd", "-o=json").succeededCleanly()))
                .containsEntry("Oddity/a", "created");

        assertThat(CLUSTER.api.kubectl("get", "--raw", path + "/a").out()).contains(spec);
        tool.run("diff", snapshot, "live", "-n=odd", "--exit-code").succeededCleanly();
        assertThat(tool.run("get", snapshot, "oddity/a", "-n=odd", "-o=yaml")
                        .succeededCleanly()
                        .out())
                .contains("managedFields");
    }

    @Test
    void theTableHasWhatNeedsAttentionFirstAndTheRoutineOnlyIfAsked() {
        CLUSTER.create(
                "table",
                Stream.concat(IntStream.range(0, 30).mapToObj(i -> secret("s" + i)), Stream.of(job("import")))
                        .toArray(String[]::new));
        CLUSTER.await("table", "sa/default", "/kind", "ServiceAccount");
        String snapshot = CLUSTER.save();
        CLUSTER.delete("table", "secret/s1", "job/import");
        CLUSTER.patch("table", "secret/s2", "{'stringData':{'word':'other'}}");

        Result result = CLUSTER.tool
                .run("recover", snapshot, "-n=table")
                .exited(3)
                .said("1 created, 30 there already", "1 held back");

        assertThat(result.out().lines().map(line -> line.replaceAll("^(\\S+) +\\S+ +(\\S+).*", "$1 $2")))
                .containsExactly("RESULT OBJECT", "held job.batch/import", "exists secret/s2", "created secret/s1");
        assertThat(CLUSTER.tool
                        .run("recover", snapshot, "-n=table", "--show-all")
                        .out())
                .contains("secret/s29", "serviceaccount/default");
    }

    @Test
    void onKubeadmItUsesTheAdministratorsKubeconfig() {
        CLUSTER.create("kubeadm", secret("a"));
        Path snapshot = CLUSTER.node.snapshots.resolve(CLUSTER.save());
        CLUSTER.delete("kubeadm", "secret/a");
        var machine = new Machine();
        machine.environment.put("TMPDIR", Programs.newDirectory().toString());
        List<Object> command =
                List.of("recover", snapshot, "-n=kubeadm", "--distro=kubeadm", "--encryption-config", CLUSTER.keys);

        machine.run(command).failed(1, "there is no kubeconfig at", "/etc/kubernetes/admin.conf");
        machine.write("etc/kubernetes/admin.conf", Programs.read(CLUSTER.api.kubeconfig()));
        machine.run(command).succeededCleanly();

        assertThat(CLUSTER.has("kubeadm", "secret/a")).isTrue();
    }
}
