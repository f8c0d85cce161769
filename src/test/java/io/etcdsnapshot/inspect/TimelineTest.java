package io.etcdsnapshot.inspect;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private static final String A = "/registry/configmaps/shop/a";
    private static final String B = "/registry/configmaps/shop/b";

    private Script script =
            new Script().ofCluster("the-id").unseen(A, map("a", "0")).begin(0, "");

    private static String object(String name, String metadata, String rest) {
        return "{'apiVersion':'v1','metadata':{'name':'%s'%s},%s}"
                .formatted(name, metadata, rest)
                .replace('\'', '"');
    }

    private static String map(String name, String value) {
        return object(name, "", "'data':{'x':'" + value + "'}");
    }

    private Result history(double from, double to, Object... more) {
        return script.run("history", List.of(more), "--from", Script.at(from), "--to", Script.at(to));
    }

    private static List<String> changes(Result result) {
        return result.json()
                .path("changes")
                .valueStream()
                .map(change -> Stream.concat(
                                Stream.of(change.path("state"), change.path("name")),
                                Stream.of("fields", "managers")
                                        .flatMap(list -> change.path(list).valueStream()))
                        .map(JsonNode::asText)
                        .collect(joining(" ")))
                .toList();
    }

    private static List<String> sources(Result result) {
        return result.json().path("parts").findValuesAsText("source");
    }

    @Test
    void everyChangeIsListedOldestFirstAndNoHeartbeat() {
        script.put(1, A, map("a", "1"))
                .put(2, A, map("a", "2"))
                .put(2.5, B, map("b", "1"))
                .put(2.5, "/registry/leases/shop/l", map("l", "1"))
                .put(2.5, "/registry/configmaps/other/c", map("c", "1"))
                .mark(2.6)
                .rotate(3)
                .put(3.5, A, object("a", "", "'data':{'x':'2'},'status':{}"))
                .delete(4, B)
                .put(5, A, map("a", "3"))
                .mark(6)
                .seal();
        assertThat(history(2, 4, "-n=shop")
                        .succeededCleanly()
                        .said("3 changes.")
                        .out())
                .isEqualTo("""
                TIME                       REVISION   CHANGE    KIND        NAMESPACE   NAME   MANAGER   FIELDS
                2026-03-01T14:00:02.000Z   5          changed   ConfigMap   shop        a      -         data.x
                2026-03-01T14:00:02.500Z   6          created   ConfigMap   shop        b      -
                2026-03-01T14:00:04.000Z   10         deleted   ConfigMap   shop        b      -
                """);
        assertThat(changes(history(2, 4, "-A", "-o=json")))
                .contains("created c")
                .hasSize(4);
        assertThat(changes(history(2, 4, "-n=shop", "--full", "-o=json")))
                .contains("created l", "changed a metadata.resourceVersion status");
        assertThat(changes(history(2, 4, "leases", "-o=json"))).containsExactly("created l");
        assertThat(changes(history(2, 4, "cm", "b", "-o=json"))).containsExactly("created b", "deleted b");
        assertThat(history(2, 2.1, "--patch").succeededCleanly().out())
                .contains("--- revision-4:" + A, "-  x: \"1\"\n+  x: \"2\"\n");
        history(2, 4, "cm", "bb").failed(1, "cm/bb did not exist");
        history(2, 4, "cm", "a", "bb").failed(3, "cm/bb did not exist");
        assertThat(history(2, 4, "cm,typo", "-o=json").exited(3).json().path("errors"))
                .hasSize(1);
        history(2, 4, "cmm").failed(2, "has no kind called");
        history(2, 4, "-n=shoop").succeeded().said("There was nothing of what was asked for");
        history(4, 2).failed(2, "is empty");
    }

    @Test
    void aSelectorFindsWhatWasDeletedOrLostItsLabelAndSecretsAreMasked() {
        String secret = "/registry/secrets/shop/s";
        String labelled = ",'labels':{'app':'web'}";
        script.put(1, B, object("b", labelled, "'data':{}"))
                .put(1, secret, object("s", labelled, "'data':{'p':'aHVudGVyMg=='}"))
                .delete(2, B)
                .put(2, secret, object("s", "", "'data':{'p':'aHVudGVyMw=='}"))
                .put(2, A, map("a", "1"))
                .mark(3)
                .seal();
        assertThat(changes(history(2, 3, "--selector=app=web", "-o=json")))
                .containsExactly("deleted b", "changed s data.p metadata.labels");
        history(0, 3, "--patch").succeededCleanly().neverSaid("aHVudGVy");
        assertThat(history(0, 3, "--patch", "--show-secrets").out()).contains("aHVudGVyMw==");
    }

    @Test
    void aGapIsFilledByComparingItsEndsAndWhatNothingCoversFails() {
        script.put(1, A, map("a", "1"))
                .mark(2)
                .unseen(B, map("b", "1"))
                .begin(100, "compacted")
                .put(101, B, map("b", "2"))
                .mark(102)
                .seal();
        Result across = history(0, 102, "-o=json").succeeded().said("up to 1m38s apart");
        assertThat(changes(across)).containsExactly("changed a data.x", "created b", "changed b data.x");
        assertThat(sources(across)).containsExactly("journal", "snapshots", "journal");
        assertThat(history(40, 50).succeeded().out()).contains("<=2026-03-01T14:01:40.000Z");
        assertThat(sources(history(-9, 200, "-o=json")
                        .exited(3)
                        .said("nothing tells what changed between " + Script.at(102))))
                .startsWith("none")
                .endsWith("none");
        history(150, 200).failed(1, "nothing tells");
    }

    @Test
    void whatArrivedLateMayBelongToAnyWindowSinceTheLastMark() {
        script.mark(1)
                .seal()
                .put(60, A, map("a", "1"))
                .mark(61)
                .seal()
                .put(62, B, map("b", "1"))
                .mark(63)
                .seal();
        JsonNode changes = history(20, 30, "-o=json")
                .succeeded()
                .said("which was late")
                .json()
                .path("changes");
        assertThat(changes)
                .singleElement()
                .satisfies(change -> assertThat(change.path("earliest").asText() + change.path("fields"))
                        .isEqualTo("2026-03-01T14:00:01.000Z[\"data.x\"]"));
    }

    @Test
    void withNoJournalTheSnapshotsAroundTheWindowAreCompared() {
        script = new Script().ofCluster("the-id");
        for (int second : List.of(0, 100, 200, 300)) {
            script.unseen(A, map("a", "at " + second)).save(second);
        }
        Result result = history(110, 250, "-o=json").succeeded().said("up to 1m40s apart", "What came and went");
        assertThat(result.json().path("changes").findValuesAsText("earliest"))
                .containsExactly("2026-03-01T14:01:40.000Z", "2026-03-01T14:03:20.000Z");
        history(250, 400).failed(3, "`--to " + Script.at(300) + "` ends the window");
        history(250, 300).succeeded();
        script.run("diff", "latest@" + Script.at(110), "latest@" + Script.at(120))
                .exited(1)
                .said("is not known");
        script.run("diff", "latest@" + Script.at(100), "latest@" + Script.at(210), "--exit-code")
                .failed(2, "is not known");
    }

    @Test
    void eachSideOfADiffMayHaveItsOwnTime() {
        script.put(1, A, map("a", "1"))
                .put(2, B, map("b", "1"))
                .put(3, A, map("a", "2"))
                .mark(4)
                .seal();
        String first = "latest@" + Script.at(1);
        assertThat(script.run("diff", first, "latest@" + Script.at(3), "--patch")
                        .succeededCleanly()
                        .out())
                .contains("-  x: \"1\"\n+  x: \"2\"\n", "--- /dev/null");
        script.run("diff", "latest@" + Script.at(3.1), "latest@" + Script.at(3.9))
                .succeededCleanly()
                .said("no differences");
        script.run("diff", "latest@" + Script.at(3), first).succeeded().said("the way back");
        script.run("diff", "latest", "latest", "--at", Script.at(1), "--at", Script.at(3))
                .failed(2, "diff latest@14:00 latest@14:10");
        assertThat(script.run("get", first, "cm", "-n=shop", "-o=name")
                        .succeededCleanly()
                        .out())
                .isEqualTo("configmap/a\n");
        script.save(2);
        script.run("diff", "latest@" + Script.at(3), "latest").failed(2, "latest@now or live");
        script.run("get", "latest@noon", "cm").failed(2, "takes a time", "noon");
    }

    @Property(seed = "30", tries = 12)
    void aWindowHasWhatWasDoneInItAndNothingElse(@ForAll long seed) {
        var random = new Random(seed);
        script = new Script().ofCluster("the-id").begin(0, "");
        int from = random.nextInt(1, 30);
        int to = from + random.nextInt(1, 20);
        var live = new HashMap<String, Integer>();
        var expected = new ArrayList<String>();
        for (int second = 1; second <= 50; second++) {
            String name = "m" + random.nextInt(5);
            Integer old = live.remove(name);
            String change = "deleted " + name;
            if (old != null && random.nextInt(3) == 0) {
                script.delete(second, "/registry/configmaps/shop/" + name);
            } else {
                live.put(name, random.nextInt(2));
                script.put(second, "/registry/configmaps/shop/" + name, map(name, "" + live.get(name)));
                change = old == null
                        ? "created " + name
                        : old.equals(live.get(name)) ? "" : "changed " + name + " data.x";
            }
            if (from <= second && second <= to && !change.isEmpty()) {
                expected.add(change);
            }
            script.mark(second);
            switch (random.nextInt(10)) {
                case 0 -> script.rotate(second);
                case 1, 2 -> script.seal();
                default -> {}
            }
        }
        script.seal();
        assertThat(changes(history(from, to, "-o=json").succeededCleanly())).isEqualTo(expected);
    }

    @Test
    void aJournalThatWasHeardFromJustNowHidesNeitherAGapNorItsOwnEnd() {
        script.put(1, A, map("a", "1"))
                .mark(2)
                .unseen(B, map("b", "1"))
                .begin(10, "restored")
                .mark(12)
                .seal();
        script.machine.setClock(Script.at(40));
        Result open = script.run("history", "--from", Script.at(0), "--store=nas", "-o=json")
                .succeeded()
                .said("last heard from at " + Script.at(12));
        assertThat(changes(open)).containsExactly("changed a data.x", "created b");
        history(20, 30, "--store=nas").failed(1, "nothing tells");
        history(11, 30, "--store=nas").failed(3, "nothing tells");

        script.wiped().begin(20, "wiped").mark(21).seal();
        script.run("history", "--from", Script.at(11), "--store=nas", "--cluster=the-id")
                .exited(3)
                .said("nothing tells");
    }

    @Test
    void aDamagedBaseDoesNotLetAnOlderStateSpeakForItsTime() {
        script.mark(2)
                .unseen(B, map("b", "1"))
                .begin(100, "compacted")
                .mark(102)
                .seal();
        Stream.of(script.snapshots, script.share)
                .flatMap(store -> Script.files(store, "r4-").stream())
                .forEach(base -> Programs.write(
                        base, Samples.flipped(Programs.unchecked(() -> Files.readAllBytes(base)), 2500)));
        history(40, 50).exited(1).said("nothing tells");
    }

    @Test
    void aChangeBehindTheLastMarkIsListedOnce() {
        script.mark(2).put(2.5, B, map("b", "1")).seal();
        script.machine.setClock(Script.at(40));
        assertThat(changes(script.run("history", "--from", Script.at(1), "--store=nas", "-o=json")
                        .succeeded()))
                .containsExactly("created b");
        script.run("diff", "latest@" + Script.at(1), "latest@now", "--store=nas")
                .succeeded()
                .said("1 added");

        script.unseen(A, map("a", "1")).save(30);
        assertThat(changes(history(1, 30, "-o=json").succeeded())).containsExactly("created b", "changed a data.x");
        script.run("diff", "latest@" + Script.at(20), "latest", "--exit-code").failed(2, "is not known");
    }
}
