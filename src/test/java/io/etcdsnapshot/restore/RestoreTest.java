package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code restore} decides and writes for plain etcd and kubeadm. */
class RestoreTest {
    private final Scene scene = new Scene();
    private final Machine machine = scene.machine;

    private static void summarise(Path snapshot, String cluster, long revision) {
        byte[] content = Programs.unchecked(() -> Files.readAllBytes(snapshot));
        var summary = new Summary(
                Samples.origin("cp1", cluster, ""),
                "",
                "",
                Optional.of(new Summary.State(revision, 1)),
                true,
                true,
                Samples.fingerprint(content, content),
                List.of());
        Programs.write(
                snapshot.resolveSibling("." + snapshot.getFileName() + ".summary"),
                Json.compact(SummaryJson.of(summary)));
    }

    @Test
    void itKeepsTheOldDataAndItsLastLineGoesBack() {
        String old = Scene.filesIn(scene.data);

        Result restored = scene.restore().succeededCleanly();

        assertThat(List.of(scene.contents().keys(), scene.contents().revision()))
                .containsExactly(10L, 1_000_000_011L);
        assertThat(restored.out()).contains("10 keys at revision 11", "this member is at revision 41, 30 ahead");
        String restoredData = Scene.filesIn(scene.data.resolve("member"));

        JsonNode undone = machine.run(
                        Scene.wordsOf(restored.out().lines().toList().getLast()), "--yes", "-o=json")
                .succeededCleanly()
                .json();

        assertThat(undone.path("undone").asBoolean()).isTrue();
        assertThat(Scene.filesIn(scene.data)).isEqualTo(old);
        List<String> left = TestNode.namesIn(scene.data.getParent());
        assertThat(left).hasSize(2).last().asString().startsWith("etcd-undone-");
        assertThat(Scene.filesIn(scene.data.resolveSibling(left.getLast()).resolve("restore.new/member")))
                .isEqualTo(restoredData);
    }

    @Test
    void nothingChangesWithoutAYes() {
        String before = TestNode.fingerprint(machine.root);

        assertThat(machine.run(scene.command("--dry-run", "--yes"))
                        .succeededCleanly()
                        .out())
                .contains("Steps", "Nothing was changed.");
        machine.run(scene.command()).failed(2, "no terminal", "--yes");
        machine.runTyping("no\n", scene.command()).exited(1).said("Type yes to go on", "nothing was changed");
        machine.runTyping("", scene.command()).exited(1);

        assertThat(TestNode.fingerprint(machine.root)).isEqualTo(before);
        machine.runTyping("yes\n", scene.command()).succeeded();
        assertThat(scene.contents().keys()).isEqualTo(10);
    }

    @Test
    void anUndoWithNothingLeftToGoBackToIsRefused() throws IOException {
        JsonNode restored = scene.restore("-o=json").succeeded().json();
        Trees.remove(Path.of(restored.at("/oldData/0").asText()));

        scene.refuses(
                Programs.words(Scene.wordsOf(restored.path("undoCommand").asText()), "--yes"),
                1,
                "the old data is no longer in");
    }

    @Test
    void aDirectoryOfOurNameThatIsNotOursIsLeftAlone() {
        Path theirs = Programs.write(
                Path.of(scene.data + "-restoring/snapshot.db"), Scene.alone().snapshot());

        machine.run("restore", theirs, "--data-dir", scene.data, "--yes")
                .failed(1, "holds files that no restore has noted");

        assertThat(theirs).exists();
    }

    @Test
    void aMachineWithNoDataGetsADataDirectory() {
        Path fresh = machine.root.resolve("srv/new/etcd");

        assertThat(scene.restore("--data-dir", fresh).succeededCleanly().out())
                .contains("will belong to you", "nothing to go back to");

        assertThat(Scene.contentsOf(fresh.resolve("member/snap/db")).keys()).isEqualTo(10);
        assertThat(TestNode.namesIn(fresh.getParent())).containsExactly("etcd");
    }

    @Test
    void whatElseLiesInTheDataDirectoryStays() {
        Path stored = Programs.write(
                scene.data.resolve("backups/snapshot.db"), Scene.alone().snapshot());

        machine.run("restore", stored, "--data-dir", scene.data, "--yes").succeeded();

        assertThat(stored).hasBinaryContent(Scene.alone().snapshot());
    }

    @Test
    void alarmsAreCleared() {
        scene.snapshotOf(Scene.alone().withKeys(1).withAlarm(1));

        assertThat(scene.restore().succeeded().out()).contains("NOSPACE will be cleared");
        assertThat(scene.contents().alarms()).isEmpty();
    }

    @Test
    void aSecondRestoreLandsAboveTheFirst() {
        scene.restore().succeeded();
        scene.restore().succeeded();

        assertThat(scene.contents().revision()).isEqualTo(2_000_000_011L);
    }

    @Test
    void theRevisionsOfStoredSnapshotsCountToo() {
        byte[] content = Scene.alone().snapshot();
        Path directory = Programs.write(machine.root.resolve("snapshots/on-demand-cp1-1700000000"), content)
                .getParent();
        summarise(directory.resolve("on-demand-cp1-1700000000"), "", 4_700_000_000L);

        assertThat(scene.restore("--dir", directory, "-o=json")
                        .succeeded()
                        .json()
                        .path("bump")
                        .asLong())
                .isEqualTo(6_000_000_000L);
    }

    @Test
    void aBumpOfZeroLeavesTheHistoryAndWarnsOfTheClients() {
        assertThat(scene.restore("--bump-revision=0").succeeded().out()).contains("goes back from 41 to 11");

        assertThat(List.of(scene.contents().revision(), scene.contents().compacted()))
                .containsExactly(11L, 0L);
    }

    @Test
    void oldDataThatIsGarbageIsNoObstacle() {
        Programs.write(scene.data.resolve("member/snap/db"), "garbage");

        scene.restore().succeededCleanly();

        assertThat(scene.contents().keys()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--bump-revision=-1|a whole number from 0",
                "--bump-revision=4611686018427387904|cannot be raised",
                "--member=cp9|cp9 is not among the members, which are cp1",
                "--initial-cluster=cp1|is no name and peer URL",
                "--initial-cluster=a=http://h:1,b=http://h:1|has the peer URL http://h:1 twice",
                "--etcd-version=new|a version such as 3.5",
                "--service=etcd|apply only to k3s and RKE2",
                "--wal-dir=var/lib|overlaps",
                "--data-dir=var/lib/etcd/member --distro=etcd|give the one above it",
                "--data-dir=var/lib|but in",
                "--data-dir=root/snapshot.db --distro=etcd|is not a directory"
            })
    void aMistakeIsNamed(String flags, String words) {
        scene.refuses(scene.command("--yes", List.of(flags.split(" "))), 2, words);
    }

    @Test
    void aDamagedCopyIsNeverRestored() {
        Programs.write(
                scene.snapshot, Samples.flipped(Scene.alone().withKeys(10).snapshot(), 3000));

        scene.refuses(scene.command("--yes"), 1, "cannot be restored, because");
    }

    @Test
    void aSuspectCopyIsRestoredOnlyByItsName() {
        String name = "on-demand-cp1-1700000000";
        Path directory = Programs.write(
                        machine.root.resolve("snapshots/" + name),
                        Scene.alone().withKeys(3).withAlarm(2).snapshot())
                .getParent();
        List<Object> flags = List.of("--dir", directory, "--data-dir", scene.data, "--yes");

        scene.machine
                .run("verify", "--distro=etcd", "--dir", scene.machine.root.resolve("snapshots"))
                .exited(1);
        scene.refuses(Programs.words("restore", "latest", flags), 1, "none of the stored snapshots is sound");

        assertThat(machine.run("restore", name, flags).succeeded().out())
                .contains("SUSPECT", "CORRUPT will be cleared");
    }

    @Test
    void ofSeveralClustersNoneIsChosenUnasked() {
        Path directory = machine.root.resolve("snapshots");
        for (String cluster : List.of("1", "2")) {
            byte[] content = Scene.alone().ofCluster("id-" + cluster).snapshot();
            String name = "on-demand-cp1-170000000" + cluster;
            Programs.write(directory.resolve(name), content);
            summarise(directory.resolve(name), "id-" + cluster, 2);
        }
        List<Object> command =
                Programs.words("restore", "latest", "--dir", directory, "--data-dir", scene.data, "--yes");

        scene.refuses(command, 2, "several clusters", "id-1", "id-2", "--cluster ID");

        machine.run(command, "--cluster=id-1").succeeded();
        assertThat(scene.contents().clusterId()).isEqualTo("id-1");
    }

    @Test
    void aSnapshotOfANewerEtcdIsRefused() {
        scene.underKubeadm("cp1", Scene.URL).snapshotOf(Scene.alone().ofVersion("3.6.0"));

        scene.refuses(scene.command("--yes"), 1, "of etcd 3.6, and this node has 3.5 (by its manifest)");
    }

    @Test
    void forAnUnknownEtcdTheFileIsPreparedAndTheCommandPrinted() {
        String old = Scene.filesIn(scene.data);

        JsonNode result = scene.restore("--etcd-version=3.8", "-o=json")
                .failed(3, "prepared, but not restored")
                .json();

        String file = result.path("path").asText();
        assertThat(result.path("restoreCommand").asText())
                .startsWith("etcdutl snapshot restore " + file)
                .contains("--initial-cluster=cp1=" + Scene.URL)
                .doesNotContain("--bump-revision");
        assertThat(machine.run("verify", file, "-o=json")
                        .succeeded()
                        .json()
                        .findPath("revision")
                        .asLong())
                .isEqualTo(1_000_000_011L);
        assertThat(Scene.filesIn(scene.data)).isEqualTo(old);
    }

    @Test
    void withoutRoomNothingIsBegun() {
        scene.refuses(scene.command("--yes", "--min-free-space=1000Ti"), 1, "not enough space");
    }

    /** etcd#9109 */
    @Test
    void aSeparateLogIsReplacedTooAndNeverOverlooked() {
        Path wal = scene.withWalDir();
        Programs.write(wal.resolve("lost+found/kept"), "");

        scene.refuses(scene.command("--yes"), 2, "no WAL", "--wal-dir");
        JsonNode result =
                scene.restore("--wal-dir", wal, "-o=json").succeededCleanly().json();

        assertThat(TestNode.namesIn(wal)).containsExactly(RaftStart.LOG_NAME, "lost+found");
        assertThat(Path.of(result.at("/oldData/1").asText(), "7-7.wal")).hasContent("old log");
        assertThat(scene.data.resolve("member/wal")).doesNotExist();
    }

    @Test
    void aLogThatWouldChangePlacesIsPointedOut() {
        assertThat(scene.restore("--wal-dir=elsewhere", "--dry-run").succeeded().out())
                .contains("From now on it must run with --wal-dir");
    }

    /** kubernetes/kubeadm#2071 */
    @Test
    void aLoneMemberTakesItsManifestsAddress() {
        scene.underKubeadm("cp1", Scene.URL).snapshotOf(new BoltFile().withMember("cp1", "http://localhost:2380"));
        String manifests = Scene.filesIn(scene.manifests.getParent());

        scene.restore().succeeded();

        assertThat(scene.contents().members())
                .singleElement()
                .extracting(Member::peerUrls)
                .isEqualTo(List.of(Scene.URL));
        assertThat(Scene.filesIn(scene.manifests.getParent())).isEqualTo(manifests);
    }

    @Test
    void anotherDataDirectoryLeavesThePodsAlone() {
        scene.underKubeadm("cp1", Scene.URL);
        String before = TestNode.fingerprint(machine.root.resolve("etc")) + TestNode.fingerprint(scene.data);

        assertThat(scene.restore("--data-dir=elsewhere").succeeded().out()).contains("so it is left as it is");

        assertThat(TestNode.fingerprint(machine.root.resolve("etc")) + TestNode.fingerprint(scene.data))
                .isEqualTo(before);
    }

    @Test
    void theOtherMembersCommandsMakeTheSameClusterWhateverThoseKnow() {
        scene.snapshotOf(Scene.three().withKeys(10))
                .holding(Scene.three()
                        .row("meta", "finishedCompactRev".getBytes(UTF_8), BoltFile.revisionKey(3_000_000_000L, "")));
        scene.refuses(scene.command("--yes"), 2, "which member this node is: cp1, cp2, cp3", "--member");

        List<String> commands = scene.restore("--member=cp1")
                .succeeded()
                .out()
                .lines()
                .filter(line -> line.startsWith("  sudo etcd-snapshot "))
                .toList();

        assertThat(commands).hasSize(2);
        for (String command : commands) {
            Path other = Programs.newDirectory().resolve("etcd");
            machine.run(Scene.wordsOf(command), "--data-dir", other).succeeded();
            assertThat(other.resolve("member/snap/db")).hasSameBinaryContentAs(scene.data.resolve("member/snap/db"));
        }
        assertThat(scene.contents().revision()).isEqualTo(4_000_000_011L);
    }

    @Test
    void aMemberThatHasGoneOnIsNotSetBackUnderTheSameClusterId() {
        scene.snapshotOf(Scene.three());
        scene.restore("--member=cp1", "--bump-revision=5").succeeded();
        BoltFile later = new BoltFile().withKeys(9);
        scene.contents().members().forEach(member -> later.row("members", Long.toHexString(member.id()), "{}"));
        scene.holding(later);

        scene.refuses(scene.command("--yes", "--member=cp1", "--bump-revision=5"), 1, "has taken writes since");
    }

    @Test
    void noMemberIsToldToCopyOverItsOwnDatabase() {
        scene.holding(Scene.three().withKeys(5));
        List<Object> command = List.of(
                "restore", scene.data.resolve("member/snap/db"), "--data-dir", scene.data, "--member=cp1", "--yes");

        scene.refuses(command, 2, "the other members need it too");

        scene.machine.run(command, "--single-member").succeeded();
        assertThat(scene.contents().keys()).isEqualTo(5);
    }

    @Test
    void noSecretIsRepeatedInAnotherMembersCommand() {
        scene.snapshotOf(Scene.three());

        Result result = scene.restore("--member=cp1", "--user=root:hunter22", "--etcd-token=tokentoken", "--wait=5s")
                .succeeded();

        assertThat(result.neverSaid("hunter22", "tokentoken").out()).contains("--wait=5s");
        assertThat(Programs.run("grep", "-r", "-e", "hunter22", "-e", "tokentoken", machine.root)
                        .exit())
                .isEqualTo(1);
    }

    /** kubernetes#129364 */
    @Test
    void aSpareManifestIsNamedAndMovedWithTheOthers() throws IOException {
        scene.underKubeadm("cp1", Scene.URL);
        Path spare = Files.copy(scene.manifests.resolve("etcd.yaml"), scene.manifests.resolve("etcd.yaml.old"));
        Files.copy(spare, scene.manifests.resolve(".etcd.yaml.swp"));
        var during = new ArrayList<String>();

        Result result = machine.runWatched(
                line -> during.addAll(line.contains("Done: SetAside") ? TestNode.namesIn(scene.manifests) : List.of()),
                scene.command("--yes"));

        assertThat(result.succeeded().out()).contains("each of etcd.yaml and etcd.yaml.old");
        assertThat(during).doesNotContain("etcd.yaml.old").contains("kube-vip.yaml");
        Files.writeString(spare, Programs.read(spare).replace("/var/lib/etcd", "/var/lib/other"));
        scene.refuses(scene.command("--yes"), 1, spare + " for a manifest too");
    }

    @Test
    void etcdsManifestIsFoundUnderAnyName() throws IOException {
        scene.underKubeadm("cp1", Scene.URL);
        Files.move(scene.manifests.resolve("etcd.yaml"), scene.manifests.resolve("10-store.manifest"));

        assertThat(scene.restore().succeededCleanly().out()).contains("Move the control plane's manifests");

        assertThat(scene.contents().keys()).isEqualTo(10);
        assertThat(scene.manifests.resolve("10-store.manifest")).exists();
    }

    @Test
    void aSecondRestoreLandsAboveTheFirstEvenIfItsDataIsGarbage() {
        scene.restore().succeeded();
        Programs.write(scene.data.resolve("member/snap/db"), "garbage");

        scene.restore().succeeded();

        assertThat(scene.contents().revision()).isEqualTo(2_000_000_011L);
    }
}
