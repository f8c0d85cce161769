package io.etcdsnapshot.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Desk;
import io.etcdsnapshot.testbed.Stored;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clusters whose API server has an {@code --etcd-prefix} of its own. */
class KeyPrefixTest {
    private static final String OPENSHIFT = "/kubernetes.io/";
    private static final String TENANT = "/tenants/a/";
    private static final String DEFINITION = "apiextensions.k8s.io/customresourcedefinitions/tills.example.com";
    private static final String TILLS =
            "{'metadata':{},'spec':{'group':'example.com','scope':'Namespaced','names':{'kind':'Till','plural':'tills'}}}";

    private final Desk desk = new Desk();

    private static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    private static BoltFile cluster(String prefix) {
        return new BoltFile()
                .ofVersion("3.5.0")
                .put(prefix + "namespaces/kube-system", json(BoltFile.namespace("the-id")));
    }

    private static BoltFile shop(String prefix, int n) {
        return cluster(prefix)
                .put(prefix + DEFINITION, json(TILLS))
                .put(prefix + "example.com/tills/shop/t", json("{'metadata':{}}"))
                .put(prefix + "configmaps/shop/a", json("{'metadata':{},'data':{'x':'" + n + "'}}"))
                .put(prefix + "configmaps/shop/only-" + n, json("{'metadata':{}}"))
                .put(prefix + "ranges/serviceips", new byte[] {(byte) n});
    }

    private List<String> lines(Object... arguments) {
        return desk.run(arguments)
                .succeededCleanly()
                .out()
                .lines()
                .map(line -> line.replaceAll(" +", " "))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {OPENSHIFT, TENANT, "/", "/secrets/"})
    void objectsAreFoundByKindAndCounted(String prefix) {
        String name = desk.store(shop(prefix, 1));

        assertThat(lines("get", name, "all", "-n=shop", "-o=name"))
                .containsExactly("configmap/a", "configmap/only-1", "till.example.com/t");
        assertThat(lines("get", name, "cm", "a", "-n=shop", "-o=yaml")).contains(" x: \"1\"");
        desk.run("get", name, "till", "t").failed(1, "there is one in shop");
        JsonNode overview = desk.run("inspect", name, "-o=json").succeeded().json();
        assertThat(overview.path("clusterId").asText()).isEqualTo("the-id");
        assertThat(overview.path("kinds").findValuesAsText("name"))
                .contains("configmaps", "tills.example.com", prefix + "ranges/");
    }

    @Test
    void ofSeveralClustersTheUsualOneIsMeantAndThenTheShortest() {
        BoltFile file = shop(TENANT, 1)
                .put(TENANT + "configmaps/namespaces/kube-system", json(BoltFile.namespace("a-decoy")))
                .put("/registry/configmaps/shop/usual", json("{'metadata':{}}"));

        assertThat(lines("get", desk.store(file), "cm", "-n=shop", "-o=name"))
                .containsExactly("configmap/a", "configmap/only-1");
        assertThat(lines("get", desk.store(file.ofCluster("other")), "cm", "-n=shop", "-o=name"))
                .containsExactly("configmap/usual");
    }

    @Test
    void aPlainEtcdIsNoClusterForHavingAKeyOfThatName() {
        String name = desk.store(
                new BoltFile().put("/app/namespaces/kube-system", json("ours")).put("/app/pods/a", json("text")));

        assertThat(lines("get", name, "/app/pods/a")).containsExactly("/app/pods/a", "text");
        desk.run("get", name, "pods", "-A").failed(1, "no kube-system namespace");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/registry/", OPENSHIFT, TENANT, "/"})
    void secretsStayMaskedEvenWithoutTheirTypeOrKubeSystem(String prefix) {
        String key = prefix + "secrets/default/db";
        String untyped = prefix + "secrets/default/untyped";
        byte[] plain = json("{'metadata':{},'data':{'password':'hunter2'}}");
        String empty = desk.store(cluster(prefix));
        BoltFile file = cluster(prefix)
                .put(key, Stored.secret("db", "hunter2"))
                .put(untyped, Stored.encrypted("aescbc", "key1", untyped, plain, 1));
        String whole = desk.store(file);
        String headless = desk.store(file.delete(prefix + "namespaces/kube-system"));

        for (String name : List.of(whole, headless)) {
            for (List<String> command : List.of(
                    List.of("get", name, key),
                    List.of("get", name, untyped, "-o=json"),
                    List.of("get", name, "/", "--prefix"),
                    List.of("diff", empty, name, untyped),
                    List.of("diff", name, empty, "secret", "untyped"))) {
                assertThat(desk.run(command, "--encryption-config", desk.keys())
                                .succeeded()
                                .neverSaid("hunter2", Desk.base64("hunter2"))
                                .out())
                        .contains("***");
            }
        }
        desk.run("get", desk.store(cluster(prefix).put(untyped, plain)), untyped)
                .said("are masked")
                .neverSaid("hunter2");
        desk.run("get", whole, "all", "-o=yaml", "--encryption-config", desk.keys())
                .said("are masked")
                .neverSaid("hunter2", Desk.base64("hunter2"));
    }

    @Test
    void aesgcmIsGivenTheKeyAsItIsStored() {
        String key = TENANT + "secrets/default/db";
        String name = desk.store(
                cluster(TENANT).put(key, Stored.encrypted("aesgcm", "key1", key, Stored.secret("db", "hunter2"), 1)));
        Path keys = desk.machine.write("gcm.yaml", Stored.config("aesgcm", Stored.KEY));

        assertThat(lines("get", name, "secret", "db", "-o=yaml", "--encryption-config", keys))
                .contains(" password: " + Desk.base64("hunter2"));
    }

    @Test
    void aDrillChecksTheSecretsAndDecodesTheObjects() {
        String name = desk.store(cluster(TENANT)
                .put(TENANT + "secrets/default/db", Desk.encrypted("hunter2", 1))
                .put(TENANT + "pods/a/b", json("garbled")));

        assertThat(desk.run("drill", name, "--encryption-config", desk.keys())
                        .exited(1)
                        .out())
                .containsPattern("secrets .*they are encrypted")
                .containsPattern("objects +failed .*/tenants/a/pods/a/b cannot be read");
    }

    @ParameterizedTest
    @ValueSource(strings = {TENANT, "/registry/", "/"})
    void diffAndHistoryPairObjectsWhateverTheOlderPrefix(String older) {
        String a = desk.store(shop(older, 1));
        String b = desk.store(shop(TENANT, 2));

        assertThat(lines("diff", a, b).stream().skip(1))
                .containsExactlyInAnyOrder(
                        "changed ConfigMap shop a data.x",
                        "removed ConfigMap shop only-1",
                        "added ConfigMap shop only-2");
        assertThat(lines("diff", a, b, "cm", "a", "-n=shop")).contains("+ x: \"2\"");
        assertThat(lines("diff", a, b, "till", "t", "-n=shop", "--exit-code")).isEmpty();
        JsonNode history = desk.run("history", "cm", "a", "-n=shop", "-o=json")
                .succeededCleanly()
                .json();
        assertThat(history.path("key").asText()).isEqualTo(TENANT + "configmaps/shop/a");
        assertThat(history.path("snapshots").findValuesAsText("state")).containsExactly("changed", "present");
    }

    @Test
    void theJournalIsSearchedUnderThePrefixOfItsBase() {
        String till = TENANT + "example.com/tills/shop/t";
        Script script = new Script()
                .ofCluster("the-id")
                .begin(0, "")
                .delete(0, "/registry/namespaces/kube-system")
                .put(0, TENANT + "namespaces/kube-system", BoltFile.namespace("the-id"))
                .rotate(1)
                .put(2, TENANT + DEFINITION, TILLS.replace('\'', '"'))
                .put(2, till, "{\"metadata\":{}}")
                .delete(3, till)
                .mark(4)
                .seal();

        assertThat(script.run("history", "till", "t", "-n=shop", "-o=json")
                        .succeededCleanly()
                        .json()
                        .path("changes")
                        .findValuesAsText("state"))
                .containsExactly("deleted", "created");
        script.run("recover", "latest", "--before-deletion", "till", "t", "-n=shop")
                .said("The deletion of " + till, "Using revision 6 ", "--kubeconfig");
    }
}
