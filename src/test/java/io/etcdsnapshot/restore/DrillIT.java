package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DrillIT {
    private final Machine machine = new Machine();
    private final Path directory = Programs.newDirectory();
    private final Path scratch = Programs.newDirectory();

    DrillIT() {
        machine.environment.put("TMPDIR", scratch.toString());
    }

    private Path save(EtcdServer etcd, Object... flags) {
        return directory.resolve(machine.run("save", etcd.flags(), "--dir", directory, List.of(flags))
                .succeeded()
                .saved());
    }

    private Result drill(Object... flags) {
        Result result = machine.run("drill", "--distro=etcd", "--dir", directory, List.of(flags));
        assertThat(TestNode.namesIn(scratch)).isEmpty();
        return result;
    }

    private void withEtcdOnThePath() {
        machine.environment.put("PATH", System.getenv("PATH"));
    }

    private static List<String> steps(JsonNode drill) {
        return drill.path("steps")
                .valueStream()
                .map(step ->
                        step.path("step").asText() + " " + step.path("result").asText())
                .toList();
    }

    /** Answers for its version as the real one does, and runs the rest of the script when it is started. */
    private Path etcdThat(String script) {
        String real = Programs.run("sh", "-c", "command -v etcd").out().strip();
        Path file = machine.write(
                "etcd", "#!/bin/sh\netcd=" + real + "\n[ \"$1\" = --version ] && exec $etcd \"$@\"\n" + script + "\n");
        Programs.run("chmod", "+x", file).succeeded();
        return file;
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void aRealEtcdServesTheFilesKeysDespiteLoginsAlarmsAndCompaction() {
        withEtcdOnThePath();
        Path file;
        try (var etcd = EtcdServer.start("a").withKeys().filledWith("/bulk/", 500, 100)) {
            etcd.ctl("del", "/registry/key-1").succeeded();
            etcd.ctl("compact", etcd.revision()).succeeded();
            etcd.raiseAlarm(Alarm.NOSPACE);
            etcd.ctl("user", "add", "root:password").succeeded();
            etcd.ctl("user", "grant-role", "root", "root");
            etcd.ctl("auth", "enable").succeeded();
            file = save(etcd, "--user=root:password");
        }
        String before = TestNode.fingerprint(directory);

        JsonNode result = drill("-o=json").succeededCleanly().json();

        JsonNode verified = machine.run("verify", file, "-o=json").json();
        assertThat(steps(result.at("/drills/0")))
                .containsExactly("fetch ok", "version ok", "build ok", "boot ok", "compare ok");
        assertThat(result.path("booted").asBoolean()).isTrue();
        assertThat(List.of(result.path("keys").asLong(), result.path("revision").asLong()))
                .containsExactly(504L, 12L);
        assertThat(result.at("/drills/0/steps/4/detail").asText())
                .endsWith("HashKV " + verified.findPath("hashKV").asText());
        // The first line is that of the directory itself, which has gained the drill's result.
        assertThat(TestNode.fingerprint(directory).lines().skip(1).filter(line -> !line.contains("-drill-passed-")))
                .containsExactlyElementsOf(before.lines().skip(1).toList());
    }

    @Test
    void withoutAnEtcdItSaysThatNoneWasStarted() {
        save(EtcdServer.small());

        assertThat(drill("--metrics-file=drill.prom").succeededCleanly().out())
                .contains("no etcd on the PATH", "Passed, but no etcd was started");

        assertThat(Programs.read(machine.root.resolve("drill.prom")))
                .contains(
                        "drill_success{store=\"local\"} 1",
                        "drill_booted{store=\"local\"} 0",
                        "drill_keys{store=\"local\"} 5");
    }

    @Test
    void eachStoreIsDrilledAndOneThatFailsHidesNoOther() throws IOException {
        withEtcdOnThePath();
        TestBucket bucket = Minio.plain().newBucket();
        Path local = save(EtcdServer.small(), bucket.flags(), "--snapshot-compress");
        Files.write(local, Samples.flipped(Files.readAllBytes(local), 200));

        JsonNode result = drill(bucket.flags(), "-o=json", "--metrics-file=drill.prom")
                .failed(1, "store local failed at fetch")
                .json();

        assertThat(steps(result.at("/drills/0"))).containsExactly("fetch failed");
        assertThat(steps(result.at("/drills/1"))).endsWith("compare ok");
        assertThat(Programs.read(machine.root.resolve("drill.prom")))
                .contains("drill_success{store=\"local\"} 0", "drill_success{store=\"s3\"} 1");
    }

    @Test
    void theEvidenceNamesANewerCopyThatWasDamaged() {
        save(EtcdServer.small());
        String newer = save(EtcdServer.small()).getFileName().toString();
        Programs.write(directory.resolve(newer), "cut short");

        JsonNode result = drill("-o=json").succeeded().json();

        assertThat(result.at("/drills/0/passedOver/0/name").asText()).isEqualTo(newer);
    }

    @Test
    void aNodeOnWhichRestoreWouldRefuseFailsTheDrill() {
        var scene = new Scene().underKubeadm("stranger", "https://192.0.2.9:2380");
        scene.machine.environment.put("TMPDIR", scratch.toString());

        scene.machine.run("drill", scene.snapshot).failed(1, "failed at layout", "stranger is not among the members");
    }

    @Test
    void anEtcdThatCrashesFailsTheDrill() {
        save(EtcdServer.small());

        drill("--etcd-binary", etcdThat("echo 'panic: bad page'; echo a trace; exit 2"))
                .failed(1, "failed at boot", "exit code 2: panic: bad page");
    }

    @Test
    void anEtcdThatServesAnotherValueFailsTheDrill() {
        save(EtcdServer.small());
        Path tampering = etcdThat("LC_ALL=C sed -i 's/value 3 of/VALUE 3 of/g' data/member/snap/db; exec $etcd \"$@\"");

        drill("--etcd-binary", tampering).failed(1, "failed at compare", "etcd serves 5 keys with HashKV");
    }

    @Test
    void aSuspectSnapshotOrAWrongTokenIsNoEvidence() {
        Path suspect = Programs.write(
                machine.root.resolve("a.db"), new BoltFile().withAlarm(2).snapshot());
        Path ofK3s = Programs.write(
                machine.root.resolve("b.db"),
                new BoltFile()
                        .put("/bootstrap/" + TestNode.TOKEN_HASH, "salt:AAAA".getBytes(UTF_8))
                        .snapshot());

        drill(suspect).failed(1, "it is suspect");
        assertThat(drill(ofK3s).succeeded().out()).containsPattern("token +skipped");
        drill(ofK3s, "--etcd-token", TestNode.TOKEN).failed(1, "failed at token", "does not open it");
    }

    @Test
    void aDrillThatIsKilledTakesItsEtcdAlongAndTheNextClearsUp() {
        save(EtcdServer.small());
        Path pid = machine.root.resolve("pid");
        Path hanging = etcdThat("echo $$ >" + pid + ".new; mv " + pid + ".new " + pid + "; exec sleep 600");
        Programs.Running first =
                Tool.BARE.withVariable("TMPDIR", scratch).start("drill", "--dir", directory, "--etcd-binary", hanging);
        Programs.await("etcd's start", () -> Files.exists(pid));
        Path program = Path.of("/proc", Programs.read(pid).strip(), "exe");

        machine.run("drill", "--dir", directory).succeeded();
        assertThat(TestNode.namesIn(scratch))
                .as("that of a drill which still runs")
                .hasSize(1);
        first.signal("KILL").finish();

        Programs.await("etcd's end", () -> !Files.exists(program));
        drill().succeeded();
    }
}
