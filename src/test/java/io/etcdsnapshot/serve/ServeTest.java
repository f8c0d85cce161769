package io.etcdsnapshot.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Desk;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Stored;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Yaml;
import io.etcdsnapshot.tls.Pem;
import io.etcdsnapshot.tls.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The server alone, through a client that is not as well-behaved as kubectl. */
class ServeTest {
    private static final String MAPS = "/api/v1/namespaces/shop/configmaps";
    private static final int MANY = 300;
    private static final Desk DESK = new Desk();
    private static final Path KUBECONFIG = DESK.machine.root.resolve("past");

    private static Machine.Running server;
    private static String url;
    private static String token;

    @AutoClose
    private static HttpClient client;

    @BeforeAll
    static void serve() {
        BoltFile file = Desk.cluster().put(Desk.SECRET, Desk.encrypted("hunter2", 1));
        IntStream.range(0, MANY)
                .forEach(i -> Desk.with(
                        file,
                        "ConfigMap",
                        "configmaps/shop/m" + (1000 + i),
                        "",
                        "'data':{'a':'" + "x".repeat(30_000) + "'}"));
        Desk.with(file, "ConfigMap", "configmaps/shop-2/other", "", "");
        for (String version : List.of("v1", "v2")) {
            file.put(
                    "/registry/horizontalpodautoscalers/shop/" + version,
                    Stored.protobuf(
                            "autoscaling/" + version,
                            "HorizontalPodAutoscaler",
                            Stored.message().bytes(1, Stored.metadata("shop", version))));
        }
        Desk.with(file, "Thing", "example.org/things/shop/orphan", "", "");
        String snapshot = DESK.store(file.put("/registry/configmaps/shop/z\u010d\u010aBad: 1", new byte[] {1}));
        server = DESK.start("serve", snapshot, "--write-kubeconfig", KUBECONFIG).awaitWords("Ctrl-C");
        Yaml config = Yaml.read(KUBECONFIG).orElseThrow();
        Yaml cluster = config.get("clusters").items().getFirst().get("cluster");
        url = cluster.get("server").text();
        token = config.get("users").items().getFirst().get("user").get("token").text();
        byte[] authority = Base64.getDecoder()
                .decode(cluster.get("certificate-authority-data").text());
        client = HttpClient.newBuilder()
                .sslContext(Trust.contextOf(Trust.only(Pem.certificates(authority))))
                .build();
    }

    @AfterAll
    static void itLeavesNothing() {
        server.task().close();
        server.finish().exited(130).said("things.example.org are not served").neverSaid(token);
        assertThat(KUBECONFIG).doesNotExist();
    }

    private static HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url + path)).header("Authorization", "Bearer " + token);
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        return Programs.unchecked(() -> client.send(request.build(), BodyHandlers.ofString()));
    }

    private static HttpResponse<InputStream> begin(String path) {
        return Programs.unchecked(() -> client.send(request(path).build(), BodyHandlers.ofInputStream()));
    }

    private static JsonNode json(String text) {
        return Json.parseWhole(text.getBytes(UTF_8));
    }

    @Test
    void itListensOnLoopbackAndKeepsItsTokenPrivate() throws IOException {
        assertThat(url).startsWith("https://127.0.0.1:");
        assertThat(token).hasSize(64);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(KUBECONFIG)))
                .isEqualTo("rw-------");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/version", "/api", MAPS, MAPS + "/m1000", MAPS + "/absent", MAPS + "?watch=true"})
    void withNoTokenOrAWrongOneThereIsNothing(String path) {
        for (HttpRequest.Builder request : List.of(
                HttpRequest.newBuilder(URI.create(url + path)),
                request(path).setHeader("Authorization", "Bearer "),
                request(path).setHeader("Authorization", "Bearer " + token.substring(1)),
                request(path)
                        .setHeader("Authorization", "Bearer " + token + "0")
                        .DELETE())) {
            HttpResponse<String> answer = send(request);
            assertThat(answer.statusCode()).isEqualTo(401);
            assertThat(answer.body()).isEqualTo("""
                    {"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","message":"Unauthorized","reason":"Unauthorized","code":401}
                    """);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"POST", "PUT", "PATCH", "DELETE"})
    void everyWriteIsRefused(String method) {
        for (String path : List.of(MAPS, MAPS + "/m1000", "/elsewhere")) {
            assertThat(send(request(path).method(method, BodyPublishers.ofString("{}")))
                            .statusCode())
                    .isEqualTo(405);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "?limit=-1,400",
        "?continue=!,400",
        "?resourceVersion=2&resourceVersionMatch=Exact,410",
        "?labelSelector=a=b=c,400",
        "?fieldSelector=a,400",
        "/absent,404",
        "/..%2F..%2F..%2Fsecrets,400"
    })
    void aBadRequestGetsAStatus(String rest, int code) {
        assertThat(json(send(request(MAPS + rest)).body()).path("code").asInt()).isEqualTo(code);
    }

    @Test
    void aReviewHasALimitAndAllowsOnlyReading() {
        Function<String, HttpResponse<String>> review =
                body -> send(request("/" + String.join("/", AccessReview.PATH)).POST(BodyPublishers.ofString(body)));
        assertThat(review.apply("{\"spec\":{\"resourceAttributes\":{\"verb\":\"list\"}}}")
                        .body())
                .contains("\"allowed\":true");
        assertThat(review.apply("{\"spec\":{\"resourceAttributes\":{\"verb\":\"patch\"}}}")
                        .body())
                .contains("\"allowed\":false");
        assertThat(review.apply(" ".repeat(70_000)).statusCode()).isEqualTo(413);
    }

    @Test
    void theLastOfALongListIsWarnedOfThoughItsNameTriesToEndTheHeader() {
        for (String query : List.of("", "?labelSelector=absent", "?watch=true&timeoutSeconds=1")) {
            HttpResponse<String> answer = send(request(MAPS + query));
            assertThat(answer.headers().allValues("Warning"))
                    .singleElement()
                    .asString()
                    .contains("u010aBad: 1 cannot be read");
            assertThat(answer.headers().firstValue("Bad")).isEmpty();
        }
    }

    @Test
    void aSecretWithNoKeyIsAWarningARowAndAnError() {
        String secrets = "/api/v1/namespaces/default/secrets";
        HttpResponse<String> table =
                send(request(secrets).header("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io"));
        assertThat(table.headers().allValues("Warning"))
                .singleElement()
                .asString()
                .contains("aescbc key key1");
        assertThat(json(table.body()).at("/rows/0/cells").toString())
                .isEqualTo("[\"db\",\"?\",\"?\",\"<cannot be read>\"]");
        HttpResponse<String> one = send(request(secrets + "/db"));
        assertThat(one.statusCode()).isEqualTo(500);
        assertThat(one.body()).contains("--encryption-config");
    }

    @Test
    void anOlderClientFindsEachKindGroupByGroup() {
        assertThat(json(send(request("/apis")).body()).findValuesAsText("groupVersion"))
                .contains("apps/v1");
        assertThat(json(send(request("/apis/apps/v1")).body()).findValuesAsText("name"))
                .contains("deployments");
        assertThat(json(send(request("/api/v1")).body()).findValuesAsText("name"))
                .contains("pods");
    }

    @Test
    void anObjectInAnotherVersionIsListedWithAWarningAndNeverPassedOffAsTheOneAskedFor() {
        String scalers = "/apis/autoscaling/%s/namespaces/shop/horizontalpodautoscalers";
        HttpResponse<String> list = send(request(scalers.formatted("v2")));
        assertThat(json(list.body()).path("items").findValuesAsText("apiVersion"))
                .containsExactly("autoscaling/v1", "autoscaling/v2");
        assertThat(list.headers().allValues("Warning"))
                .singleElement()
                .asString()
                .contains("stored as autoscaling/v1");
        assertThat(send(request(scalers.formatted("v2") + "/v1")).body())
                .contains("ask for horizontalpodautoscalers.v1.autoscaling");
        assertThat(send(request(scalers.formatted("v1") + "/v1")).statusCode()).isEqualTo(200);
    }

    @Test
    void pagesAddUpToTheList() {
        var names = new ArrayList<String>();
        String position = "";
        do {
            JsonNode page =
                    json(send(request(MAPS + "?limit=100&continue=" + position)).body());
            names.addAll(page.path("items").findValuesAsText("name"));
            position = page.at("/metadata/continue").asText();
        } while (!position.isEmpty());
        assertThat(names)
                .hasSize(MANY)
                .isSorted()
                .isEqualTo(json(send(request(MAPS)).body()).path("items").findValuesAsText("name"));
    }

    @Test
    void aWatchMarksTheEndOfItsObjectsAndOneThatResumesHasNone() {
        String watch = "/api/v1/namespaces/shop-2/configmaps?watch=true&timeoutSeconds=1";
        assertThat(send(request(watch + "&sendInitialEvents=true")).body().lines())
                .satisfiesExactly(
                        added -> assertThat(added).contains("ADDED", "other"),
                        end -> assertThat(end).contains("BOOKMARK", "k8s.io/initial-events-end"));
        assertThat(send(request(watch + "&resourceVersion=7")).body()).isBlank();
    }

    @Test
    void stalledAndCancelledRequestsHarmNoOther() throws IOException {
        List<HttpResponse<InputStream>> stalled =
                Task.map(IntStream.range(0, 8).boxed().toList(), 8, _ -> begin(MAPS));
        assertThat(json(send(request(MAPS)).body()).path("items")).hasSize(MANY);
        for (HttpResponse<InputStream> each : stalled) {
            each.body().close();
        }
        assertThat(json(send(request(MAPS)).body()).path("items")).hasSize(MANY);
    }

    @Test
    void tooManyAtOnceAreToldToWaitUntilSomeHaveLeft() throws IOException {
        var watches = new ArrayList<HttpResponse<InputStream>>();
        do {
            watches.add(begin(MAPS + "?watch=true&resourceVersion=7"));
        } while (watches.getLast().statusCode() == 200 && watches.size() < 1000);
        assertThat(watches.getLast().statusCode()).isEqualTo(429);
        assertThat(watches.getLast().headers().firstValue("Retry-After")).contains("1");
        for (HttpResponse<InputStream> each : watches) {
            each.body().close();
        }
        Programs.await(
                "room for many",
                () -> Task.map(
                                IntStream.range(0, 20).boxed().toList(),
                                20,
                                _ -> send(request(MAPS + "/m1000")).statusCode())
                        .stream()
                        .allMatch(code -> code == 200));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            serve                                        | serve takes one snapshot
            serve -- k9s                                 | serve takes one snapshot
            serve latest k9s                             | and then -- and a command
            serve latest --                              | and then -- and a command
            serve latest                                 | there is no terminal
            serve latest -- no-such-program -n x         | there is no program no-such-program
            serve latest --write-kubeconfig past         | already exists
            serve latest --write-kubeconfig no/where     | there is no directory
            serve latest@1h --at 2h -- true              | takes only one
            """)
    void aMistakeIsNamedBeforeAnythingIsOpened(String line, String said) {
        DESK.run(List.of(line.split(" "))).failed(2, said);
    }

    @Test
    void aPlainEtcdIsRefused() {
        var desk = new Desk();
        desk.run("serve", desk.store(new BoltFile().withKeys(1)), "--write-kubeconfig=past")
                .failed(1, "of no Kubernetes cluster");
    }
}
