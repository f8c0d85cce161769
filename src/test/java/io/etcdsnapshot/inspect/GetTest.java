package io.etcdsnapshot.inspect;

import static io.etcdsnapshot.testbed.Desk.with;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Desk;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.Stored;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GetTest {
    private final Desk desk = new Desk();

    private String shop() {
        BoltFile file = Desk.cluster().put(Desk.SECRET, Stored.secret("db", "hunter2"));
        with(
                file,
                "ConfigMap",
                "configmaps/shop/a",
                "'creationTimestamp':'2023-11-14T20:13:20Z','labels':{'app':'web'}",
                "'data':{'x':'1'}");
        with(file, "ConfigMap", "configmaps/shop/gone", "", "").delete("/registry/configmaps/shop/gone");
        with(file, "ConfigMap", "configmaps/shop-2/a", "", "");
        with(file, "Thing", "example.org/things/shop/orphan", "", "");
        return desk.store(file.put("/registry/ranges/serviceips", new byte[] {1}));
    }

    @Test
    void aTableShowsAgesAsOfTheSnapshot() {
        assertThat(desk.run("get", shop(), "cm", "-A").succeededCleanly().out()).isEqualTo("""
                NAMESPACE   NAME   DATA   AGE
                shop-2      a      0      <unknown>
                shop        a      1      120m
                """);
    }

    @Test
    void allIsEveryKindEvenOneWithNoDefinition() {
        String name = shop();

        assertThat(desk.run("get", name, "all", "-n=shop", "-o=name")
                        .succeededCleanly()
                        .out()
                        .lines())
                .containsExactly("configmap/a", "things.example.org/orphan");
        assertThat(desk.run("get", name, "all", "-A", "-o=name")
                        .succeededCleanly()
                        .out()
                        .lines())
                .contains("namespace/kube-system", "secret/db")
                .hasSize(5);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cm a                       | 1 | there is one in shop-2, shop, which -n can name
            cm gone -n shop            | 1 | has no cm/gone in the namespace shop
            cm a gone -n shop          | 3 | has no cm/gone
            configmpas                 | 2 | did you mean configmaps?
            cm a --selector app=web    | 2 | a name and --selector cannot
            cm --selector a=b=c        | 2 | is not a label selector
            cm --selector=             | 2 | is not a label selector
            cm -l app=web              | 2 | -l is ambiguous here
            cm -n= -o name             | 2 | a namespace's name
            cm -n shop -A              | 2 | -n and -A cannot
            cm shop/a                  | 2 | give the namespace with -n
            /registry/configmaps       | 1 | --prefix finds
            cm --encryption-config no  | 1 | no such file
            """)
    void aMistakeIsNamed(String words, int exit, String said) {
        desk.run("get", shop(), List.of(words.split(" "))).failed(exit, said);
    }

    @Test
    void anEmptyResultIsNoFailure() {
        Result result =
                desk.run("get", shop(), "pods", "-o=json").succeeded().said("No resources found in default namespace");

        assertThat(result.json().path("items").toString()).isEqualTo("[]");
    }

    @Test
    void aSecretsValuesAppearOnlyWhenAskedFor() {
        BoltFile file = Desk.cluster().put(Desk.SECRET, Stored.secret("db", "hunter2"));
        file.put(
                "/elsewhere/a",
                "{\"kind\":\"Secret\",\"apiVersion\":\"v1\",\"metadata\":{},\"data\":{\"a\":\"hunter2\"}}"
                        .getBytes(UTF_8));
        String name = desk.store(
                with(file, "Secret", "secrets/default/applied", "'annotations':{'last-applied':'hunter2'}", ""));
        String value = Desk.base64("hunter2");

        for (String words :
                List.of("secrets", "all -o yaml", "all -A -o json", Desk.SECRET, "/ --prefix", "/ --prefix -o json")) {
            desk.run("get", name, List.of(words.split(" ")), "--debug")
                    .succeeded()
                    .neverSaid(value, "hunter2");
        }
        for (String words : List.of(
                "secret db -o yaml",
                "cm,secrets -o json",
                "all -o yaml --show-secrets",
                Desk.SECRET + " --show-secrets")) {
            assertThat(desk.run("get", name, List.of(words.split(" ")))
                            .succeededCleanly()
                            .out())
                    .contains(value);
        }
    }

    @Test
    void noResultGoesToTheLogFile() {
        String name = shop();
        Path log = desk.machine.root.resolve("log");

        for (List<String> command : List.of(
                List.of("get", name, "secret", "db", "-o=yaml"),
                List.of("inspect", name),
                List.of("diff", name, name, "-o=json"),
                List.of("history", "secret", "db"))) {
            String out = desk.run(command, "--log", log).succeeded().out();
            assertThat(out).isNotEmpty();
            assertThat(Programs.read(log).lines()).allMatch(line -> line.startsWith("time="));
        }
    }

    @Test
    void eachValueThatCannotBeReadIsNamedWithItsReason() {
        String name = desk.store(Desk.cluster()
                .put(Desk.SECRET, Desk.encrypted("hunter2", 1))
                .put("/registry/secrets/default/kms", "k8s:enc:kms:v2:vault:noise".getBytes(UTF_8))
                .put("/registry/secrets/default/cut", Arrays.copyOf(Stored.secret("cut", "hunter2"), 30))
                .put("/registry/secrets/default/moved", Stored.secret("other", "hunter2"))
                .put("/registry/secrets/default/next", Stored.protobuf("v2", "Secret", Stored.message()))
                .put("/registry/secrets/default/plain", Stored.secret("plain", "hunter2")));

        Result result = desk.run("get", name, "secrets").exited(3).neverSaid("hunter2");

        assertThat(result.out().lines().filter(line -> line.endsWith("<cannot be read>")))
                .hasSize(5);
        result.said(
                "default/db cannot be read, because it is encrypted with the aescbc key key1, and there is no encryption config here",
                "default/kms cannot be read, because it is encrypted by the KMS plugin vault",
                "default/cut cannot be read, because its protobuf is garbled",
                "default/moved cannot be read, because the name in it is not that of its key",
                "default/next cannot be read, because it is a Secret of v2, which the schema");
    }

    @Test
    void anUnknownFieldIsReportedAndARetiredZeroIsNot() {
        byte[] metadata = Stored.message().text(1, "a").text(15, "").build();
        String name = desk.store(Desk.cluster()
                .put(
                        "/registry/configmaps/old/a",
                        Stored.protobuf("v1", "ConfigMap", Stored.message().bytes(1, metadata)))
                .put(
                        "/registry/configmaps/new/a",
                        Stored.protobuf(
                                "v1",
                                "ConfigMap",
                                Stored.message().bytes(1, metadata).number(77, 0))));

        desk.run("get", name, "cm", "-n=old").succeededCleanly();
        desk.run("get", name, "cm", "-n=new").succeeded().said("level=warning", "has field 77 of the object");
    }

    @Test
    void theTokenOpensTheKeysInsideEvenAfterTheNodesOwnWereReplaced() {
        Path file = desk.directory.resolve(desk.store(Desk.cluster()
                .put(Desk.SECRET, Desk.encrypted("hunter2", 1))
                .put(
                        "/bootstrap/" + TestNode.TOKEN_HASH,
                        Stored.bootstrap("secret", Map.of("EncryptionConfig", Stored.config("aescbc", Stored.KEY)))
                                .getBytes(UTF_8))));
        List<Object> command = List.of("get", file, "secret", "db", "-o=yaml");
        TestNode node = new TestNode("n1", "k3s");
        Programs.write(node.server.resolve("cred/encryption-config.json"), Stored.config("aescbc", new byte[32]));

        desk.machine
                .run(command, "--distro=k3s", "--config", node.config)
                .failed(
                        1,
                        "the key of that name in this node's encryption config does not open it",
                        "the hash " + TestNode.TOKEN_HASH);
        assertThat(desk.run(command, "--etcd-token", TestNode.TOKEN)
                        .succeededCleanly()
                        .out())
                .contains(Desk.base64("hunter2"));
        Programs.write(node.server.resolve("token"), TestNode.TOKEN + "\n");
        assertThat(desk.machine
                        .run(command, "--distro=k3s", "--config", node.config)
                        .succeededCleanly()
                        .out())
                .contains(Desk.base64("hunter2"));
    }

    @Test
    void aConfigAsPeopleSaveItOpensTheSame() {
        String name = desk.store(Desk.cluster().put(Desk.SECRET, Desk.encrypted("hunter2", 1)));
        String clean = Stored.config("aescbc", Stored.KEY);

        for (byte[] saved : List.of(
                ("\ufeff" + clean.replace("\n", " \r\n")).getBytes(UTF_8),
                ("---\n# keys\n" + clean.strip()).getBytes(UTF_16))) {
            Path file = Programs.write(desk.machine.root.resolve("saved.yaml"), saved);
            assertThat(desk.run("get", name, "secret/db", "-o=json", "--encryption-config", file)
                            .succeededCleanly()
                            .out())
                    .contains(Desk.base64("hunter2"));
        }
        desk.run("get", name, "secrets", "--encryption-config", desk.machine.write("other.yaml", "token: hunter2"))
                .failed(2, "lists no providers")
                .neverSaid("hunter2");
    }

    @Test
    void rawKeysServeAPlainEtcdInAnyFormat() {
        byte[] snapshot = new BoltFile()
                .put("/app/a", "one\ntwo".getBytes(UTF_8))
                .put("/app/b", new byte[] {(byte) 0xff})
                .put("bare", new byte[0])
                .put("/registry/things/a", "k8s:prod".getBytes(UTF_8))
                .snapshot();
        String name = desk.store(Samples.zipped(snapshot, "db"), ".zip");

        assertThat(desk.run("get", name, "/app/a", "/registry/things/a")
                        .succeededCleanly()
                        .out())
                .isEqualTo("/app/a\none\ntwo\n/registry/things/a\nk8s:prod\n");
        assertThat(desk.run("get", "latest", "", "--prefix", "-o=name")
                        .succeededCleanly()
                        .out()
                        .lines())
                .hasSize(4)
                .contains("bare");
        JsonNode items = desk.run("get", name, "/app/", "--prefix", "-o=json")
                .succeededCleanly()
                .json()
                .path("items");
        assertThat(List.of(
                        items.at("/0/value").asText(),
                        items.at("/1/valueBase64").asText()))
                .containsExactly("one\ntwo", "/w==");
    }

    @Test
    void aDamagedSnapshotIsNeverReadAndLatestPassesOverIt() {
        String good = shop();
        String bad = desk.store(Samples.flipped(Desk.cluster().snapshot(), 2500), "");

        desk.run("get", desk.directory.resolve(bad), "ns").exited(1).said("checksum");
        desk.run("get", "latest", "ns").succeeded().said(bad, "Reading file://" + desk.directory.resolve(good));
    }

    @Test
    void aMembersOwnFileCanBeRead() {
        Path file = Programs.write(
                desk.machine.root.resolve("member/snap/db"), Desk.cluster().database());

        assertThat(desk.run("get", file, "ns", "-o=name").succeeded().out()).isEqualTo("namespace/kube-system\n");
    }

    @Test
    void onlyGetPrintsNames() {
        desk.run("inspect", shop(), "-o=name").failed(2, "invalid output format: name");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --dry-run          | 2 | what to recover from it
            -A                 | 2 | `all -A` is everything
            -n none            | 1 | matches all in the namespace none
            pods -n shop       | 1 | matches pods in the namespace shop
            cm a gone -n shop  | 1 | has no cm/gone
            /registry/a        | 2 | takes no raw key
            cm a -n shop       | 1 | name one with --kubeconfig
            """)
    void recoverRefusesAnEmptySelectionBeforeItAsksAnyServer(String words, int exit, String said) {
        desk.run("recover", shop(), List.of(words.split(" "))).failed(exit, said);
    }

    @Test
    void rawGivesTheBytesOfAKindThatCannotBeDecodedButNoSecretUnasked() {
        byte[] future = Stored.protobuf("v9", "Pod", Stored.message().text(1, "text"));
        String name = desk.store(Desk.cluster()
                .put("/registry/pods/default/next", future)
                .put(Desk.SECRET, Desk.encrypted("hunter2", 1)));
        desk.run("get", name, "/registry/pods/default/next").failed(1, "get --raw");
        for (String what : List.of("/registry/pods/default/next", "pod/next")) {
            assertThat(desk.run("get", name, what, "--raw").succeededCleanly().out())
                    .isEqualTo(new String(future, UTF_8));
        }
        desk.run("get", name, Desk.SECRET, "--raw").failed(2, "--show-secrets");
        List<Object> secret = List.of("get", name, Desk.SECRET, "--raw", "--show-secrets");
        assertThat(desk.run(secret, "--encryption-config", desk.keys())
                        .succeededCleanly()
                        .out())
                .startsWith("k8s\0")
                .contains("hunter2");
        assertThat(desk.run(secret).failed(3, "aescbc key key1").out()).startsWith("k8s:enc:aescbc");
        desk.run("get", name, "pods", "--raw").failed(2, "name one object");
        desk.run("get", name, "pod/next", "secret/db", "--raw").failed(2, "name one object");
    }

    @Test
    void aNameCannotTurnItsLineRound() {
        String name = desk.store(with(Desk.cluster(), "Role", "roles/default/a\u202eb\u200bc", "", ""));
        assertThat(desk.run("get", name, "roles").succeededCleanly().out()).contains("a\\u202eb\\u200bc");
    }
}
