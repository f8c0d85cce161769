package io.etcdsnapshot.inspect;

import static io.etcdsnapshot.testbed.Desk.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.patch.PatchFailedException;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Desk;
import io.etcdsnapshot.testbed.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class DiffTest {
    private final Desk desk = new Desk();

    private static BoltFile state(int n) {
        BoltFile file = Desk.cluster().put("compact_rev_key", new byte[] {(byte) n});
        with(file, "ConfigMap", "configmaps/shop/only-" + n, "'labels':{'n':'" + n + "'}", "");
        with(file, "ConfigMap", "configmaps/other/same", "", "");
        with(file, "Lease", "leases/shop/leader", "", "'spec':{'renewTime':'" + n + "'}");
        with(
                file,
                "Pod",
                "pods/shop/restless",
                "'uid':'" + n + "','generation':" + n,
                "'status':{'phase':'" + n + "'}");
        return with(file, "Deployment", "deployments/shop/web", "", "'spec':{'paused':false,'replicas':" + n + "}");
    }

    private List<String> changes(String a, String b, Object... more) {
        return desk.run("diff", a, b, List.of(more), "-o=json")
                .succeededCleanly()
                .json()
                .path("changes")
                .valueStream()
                .map(change -> Stream.of("change", "kind", "namespace", "name")
                        .map(field -> change.path(field).asText())
                        .collect(joining(" ")))
                .toList();
    }

    @Test
    void whatTheClusterKeepsUpByItselfIsLeftOutUnlessAskedFor() {
        String a = desk.store(state(1));
        String b = desk.store(state(2));

        assertThat(desk.run("diff", a, b)
                        .succeededCleanly()
                        .said("1 added, 1 removed, 1 changed")
                        .out())
                .isEqualTo("""
                CHANGE    KIND         NAMESPACE   NAME     FIELDS
                removed   ConfigMap    shop        only-1
                added     ConfigMap    shop        only-2
                changed   Deployment   shop        web      spec.replicas
                """);
        assertThat(changes(a, b, "leases")).containsExactly("changed Lease shop leader");
        assertThat(changes(a, b, "--full")).hasSize(6).contains("changed Pod shop restless");
        assertThat(changes(a, b, "--selector=n=2")).containsExactly("added ConfigMap shop only-2");
        assertThat(changes(a, b, "-n=other")).isEmpty();
        desk.run("diff", a, b, "-n=shoop").succeeded().said("Neither side has anything");
    }

    @Test
    void aNamedObjectIsShownLineByLine() {
        String a = desk.store(state(1));
        String b = desk.store(state(2));

        assertThat(desk.run("diff", a, b, "deploy", "web").succeededCleanly().out())
                .isEqualTo("""
                --- %s:/registry/deployments/shop/web
                +++ %s:/registry/deployments/shop/web
                @@ -4,4 +4,4 @@
                   name: web
                 spec:
                   paused: false
                -  replicas: 1
                +  replicas: 2
                """.formatted(a, b));
        assertThat(desk.run("diff", a, b, "cm/only-1").succeededCleanly().out())
                .contains("+++ /dev/null", "-kind: ConfigMap");
    }

    @Test
    void theExitCodeTellsDifferencesFromTrouble() {
        String a = desk.store(state(1));
        String b = desk.store(state(2));

        desk.run("diff", a, a, "--exit-code").succeededCleanly().said("no differences");
        assertThat(desk.run("diff", a, b, "--exit-code").exited(1).lines("error|fatal"))
                .isEmpty();
        desk.run("diff", a, "absent", "--exit-code").failed(2, "there is no snapshot absent");
        desk.run("diff", a, b, "deploy", "wbe", "--exit-code").failed(2, "neither", "has deploy/wbe");
    }

    @Test
    void secretsAreComparedInPlainTextAndShownMasked() {
        String a = desk.store(Desk.cluster().put(Desk.SECRET, Desk.encrypted("hunter2", 1)));
        String rewritten = desk.store(Desk.cluster().put(Desk.SECRET, Desk.encrypted("hunter2", 2)));
        String changed = desk.store(Desk.cluster().put(Desk.SECRET, Desk.encrypted("hunter3", 3)));
        List<Object> keys = List.of("--encryption-config", desk.keys());

        assertThat(changes(a, rewritten, keys)).isEmpty();
        for (String named : List.of("secret/db", Desk.SECRET)) {
            assertThat(desk.run("diff", a, changed, named, keys)
                            .succeededCleanly()
                            .neverSaid(Desk.base64("hunter"))
                            .out())
                    .contains("-  password: '*** (before)'", "+  password: '*** (after)'");
        }
        assertThat(desk.run("diff", a, changed, "secret/db", keys, "--show-secrets")
                        .out())
                .contains(Desk.base64("hunter3"));
        assertThat(desk.run("diff", a, rewritten).failed(3, "aescbc key key1").out())
                .contains("(cannot be read)");
    }

    @Test
    void aChangeToAFieldThatWeDoNotKnowIsAChange() {
        List<String> names = Stream.of("x", "y")
                .map(value -> Stored.protobuf(
                        "v1",
                        "ConfigMap",
                        Stored.message().bytes(1, Stored.metadata("a", "b")).text(99, value)))
                .map(value -> desk.store(Desk.cluster().put("/registry/configmaps/a/b", value)))
                .toList();

        assertThat(desk.run("diff", names, "--exit-code")
                        .exited(1)
                        .said("field 99")
                        .out())
                .contains("(unknown fields)");
    }

    @Test
    void nothingOfAPlainEtcdIsHiddenAndNoKindIsSaidToBeTheSame() {
        String a = desk.store(new BoltFile()
                .put("/registry/events/order", new byte[1])
                .put("/other/secrets/a/b", Stored.secret("b", "x")));
        String b = desk.store(new BoltFile().withKeys(1));

        assertThat(changes(a, b)).contains("removed Event  order");
        desk.run("diff", a, b, "secrets").failed(1, "no kube-system namespace");
        desk.run("get", a, "secrets", "-A").failed(1, "no kube-system namespace");
    }

    @Property(seed = "13", tries = 15)
    void aPlainEtcdsDiffIsThatOfTwoMaps(@ForAll long seed) {
        var random = new Random(seed);
        var file = new BoltFile();
        var live = new TreeMap<String, Integer>();
        var states = new ArrayList<Map<String, Integer>>();
        var names = new ArrayList<String>();
        for (int i = 1; i <= 200; i++) {
            String key = "/k" + random.nextInt(40);
            if (random.nextInt(3) == 0 && live.remove(key) != null) {
                file.delete(key);
            } else {
                live.put(key, random.nextInt(2));
                file.put(key, new byte[] {live.get(key).byteValue()});
            }
            if (i % 100 == 0) {
                states.add(Map.copyOf(live));
                names.add(desk.store(file));
            }
        }
        Map<String, Integer> old = states.getFirst();

        assertThat(desk.run("diff", names, "-o=json").succeededCleanly().json().path("changes"))
                .map(change ->
                        change.path("change").asText() + change.path("key").asText())
                .containsExactlyElementsOf(Stream.concat(old.keySet().stream(), live.keySet().stream())
                        .distinct()
                        .sorted()
                        .filter(key -> !Objects.equals(old.get(key), live.get(key)))
                        .map(key ->
                                (!old.containsKey(key) ? "added" : live.containsKey(key) ? "changed" : "removed") + key)
                        .toList());
    }

    @Test
    void aHugeValueThatShrinksOrIsShuffledGetsAPatchThatApplies() throws PatchFailedException {
        List<String> old =
                IntStream.range(0, 100_000).mapToObj(i -> "line " + i).toList();
        String a = desk.store(new BoltFile().put("/k", String.join("\n", old).getBytes(UTF_8)));
        for (List<String> now : List.of(List.of("line 0", "new", "line 99999"), old.reversed())) {
            String b =
                    desk.store(new BoltFile().put("/k", String.join("\n", now).getBytes(UTF_8)));
            List<String> patch = desk.run("diff", a, b, "--patch")
                    .succeededCleanly()
                    .out()
                    .lines()
                    .toList();
            assertThat(UnifiedDiffUtils.parseUnifiedDiff(patch).applyTo(old)).isEqualTo(now);
        }
    }
}
