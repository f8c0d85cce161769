package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StandInServer;
import io.etcdsnapshot.testbed.StandInServer.Fault;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Restoring on k3s and RKE2, whose own reset a {@link StandInServer} plays. */
class ResetIT {
    private static final String FOREIGN_PASSWORD = "password-of-the-lost-cluster";

    /** Holds the key "saved". Its cluster has the token and certificates that every stand-in starts with. */
    private static Path snapshot;

    /** Holds the key "foreign". Its cluster has a token and certificates of its own. */
    private static Path foreignSnapshot;

    private final List<StandInServer> servers = new ArrayList<>();

    @BeforeAll
    static void save() {
        try (var own = new StandInServer("k3s", "n1");
                var foreign = new StandInServer("k3s", "n1").withCredentials(FOREIGN_PASSWORD, new Pki())) {
            snapshot = own.founded().put("/registry/saved", "1").save();
            foreignSnapshot = foreign.founded().put("/registry/foreign", "1").save();
        }
    }

    @AfterEach
    void stop() {
        servers.forEach(StandInServer::close);
    }

    private StandInServer installed(String program) {
        servers.add(new StandInServer(program, "n1"));
        return servers.getLast();
    }

    private static StandInServer running(StandInServer node) {
        return node.founded().put("/registry/live", "1");
    }

    private static Result restore(StandInServer node, Object... arguments) {
        return node.machine.run("restore", "--yes", List.of(arguments));
    }

    /** The words after the program's name in the command that the output ends with. */
    private static List<String> undoCommand(Result restored) {
        assertThat(restored.out().strip()).containsPattern("sudo etcd-snapshot restore .*--undo \\S+$");
        return List.of(restored.out()
                .strip()
                .replaceFirst("(?s).*sudo etcd-snapshot ", "")
                .split(" "));
    }

    @Test
    void theKeysComeBackAtAHigherRevisionAndTheOldDataIsKept() {
        StandInServer node = installed("k3s").founded().put("/registry/saved", "1");
        String name = node.save().getFileName().toString();
        long known = node.put("/registry/lost", "1").header().path("revision").asLong();
        String member = node.memberName();

        JsonNode report = restore(node, name, "-o", "json").succeeded().json();

        assertThat(node.steps()).containsExactly("stop", "reset", "start");
        assertThat(node.keys()).containsExactly("saved");
        assertThat(report.path("bump").asLong()).isGreaterThanOrEqualTo(1_000_000_000);
        assertThat(node.header().path("revision").asLong())
                .isGreaterThan(report.path("bump").asLong());
        node.ctl("get", "/registry/saved", "--rev", known).exited(1).said("has been compacted");
        assertThat(node.memberName()).isNotEqualTo(member);
        assertThat(Programs.run(
                                "grep",
                                "-rlF",
                                "/registry/lost",
                                report.at("/oldData/0").asText())
                        .out())
                .contains("/member/");
        assertThat(TestNode.namesIn(node.server.resolve("db/snapshots"))).containsExactly(name);
    }

    @Test
    void theRecordsAreReconciled() {
        ApiServer api = ApiServer.fresh();
        StandInServer node = installed("k3s").in(api).founded();
        api.withNode("n1", node.memberName());
        Path file = node.save();
        // As in the snapshot, which was taken before its own record was written.
        api.kubectl("delete", ApiServer.CRD, "--all").succeeded();
        api.create(ApiServer.record("pruned", "n1", "n1", "file://" + file.resolveSibling("pruned-n1-1"), ""));

        restore(node, file.getFileName()).succeeded();

        assertThat(api.records("/spec/location")).containsExactly("file://" + file);
    }

    @Test
    void aDryRunShowsThePlanAndChangesNothing() {
        StandInServer node = running(installed("k3s"));
        node.stop();
        String before = TestNode.fingerprint(node.data);

        Result plan = node.machine.run("restore", snapshot, "--dry-run").succeeded();

        assertThat(plan.out()).contains("k3s.service", "--cluster-reset", "not run on a real");
        assertThat(node.steps()).isEmpty();
        assertThat(TestNode.fingerprint(node.data)).isEqualTo(before);
    }

    @Test
    void theResetHasTheFlagsOfTheService() {
        StandInServer node = running(
                installed("k3s").withFlags("--node-ip", "127.0.0.2", "--kubelet-arg=eviction-hard=a<5%%, b<1Gi"));

        restore(node, snapshot).succeeded();

        assertThat(node.calls())
                .anyMatch(call -> call.startsWith(
                        "k3s server --node-ip 127.0.0.2 --kubelet-arg=eviction-hard=a<5%, b<1Gi --cluster-reset "));
        assertThat(node.ctl("member", "list").out()).contains("http://127.0.0.2:");
        assertThat(node.keys()).containsExactly("saved");
    }

    @Test
    void aJoinUrlAndS3InTheConfigDoNotHinderTheReset() {
        StandInServer node = running(installed("k3s"));
        String config = Programs.read(node.configured("server: " + node.url() + "\netcd-s3: true").config);

        restore(node, snapshot, "--etcd-s3=false").succeeded();

        assertThat(node.keys()).containsExactly("saved");
        assertThat(node.config).hasContent(config);
    }

    @Test
    void aJoinUrlUnderItsShortFlagDoesNotHinderTheReset() {
        StandInServer node = running(installed("k3s"));

        restore(node.withFlags("-s", node.url()), snapshot).succeeded();

        assertThat(node.keys()).containsExactly("saved");
    }

    @Test
    void theServersVariablesInTheOperatorsShellDoNotReachTheReset() {
        StandInServer node = running(installed("k3s"));
        node.machine.environment.put("K3S_URL", node.url());
        node.machine.environment.put("K3S_TOKEN", "left-over");

        restore(node, snapshot).succeeded();

        assertThat(node.keys()).containsExactly("saved");
    }

    @ParameterizedTest
    @ValueSource(strings = {"db", "db/etcd/member"})
    void aServerThatHasLostItsDataIsRestored(String lost) {
        StandInServer node = installed("k3s").start();
        node.stop();
        Programs.run("rm", "-r", node.server.resolve(lost)).succeeded();

        restore(node, snapshot).succeeded();

        assertThat(node.keys()).containsExactly("saved");
    }

    @Test
    void underAStrictUmaskEtcdsUserCanReadWhatIsRestoredOrPutBack() throws IOException {
        StandInServer node = running(installed("rke2").configured("profile: cis"));
        // From here on the server sets no owners, so those that we find are our own doing.
        node.configured("profile: none");
        String credentials = node.credentials();
        var tool = node.tool().under("sh", "-c", "umask 0027; exec \"$@\"", "sh");

        Result restored = tool.run("restore", snapshot, "--yes").succeeded();

        assertThat(node.umaskOfReset()).isEqualTo("0022");
        assertThat(Files.getOwner(node.server.resolve("db/etcd/member/snap/db")).getName())
                .isEqualTo(node.etcdUser);

        tool.run(undoCommand(restored), "--yes", "--bump-revision=0").succeeded();

        assertThat(node.credentials()).isEqualTo(credentials);
        assertThat(Files.getOwner(node.server.resolve("db/etcd")).getName()).isEqualTo(node.etcdUser);
    }

    @Test
    void aTokenThatIsNotTheSnapshotsIsRefusedAndTheRightOneStaysSecret() {
        StandInServer node = running(installed("k3s"));
        String credentials = node.credentials();

        restore(node, foreignSnapshot).failed(1, "token", "--etcd-token");

        assertThat(node.steps()).isEmpty();
        assertThat(node.credentials()).isEqualTo(credentials);

        restore(node, foreignSnapshot, "--etcd-token", FOREIGN_PASSWORD, "--debug")
                .succeeded()
                .neverSaid(FOREIGN_PASSWORD);

        assertThat(node.keys()).containsExactly("foreign");
        assertThat(node.calls()).noneMatch(call -> call.contains(FOREIGN_PASSWORD));
    }

    /** The server prefers each of these to the token on disk, so it could not start on the restored data. */
    @ParameterizedTest
    @ValueSource(strings = {"config", "flag", "variable", "file"})
    void aServiceThatIsGivenAnotherTokenIsRefused(String place) {
        StandInServer node = installed("k3s");
        String token = "password-of-the-service";
        var _ = switch (place) {
            case "config" -> node.configured("token: " + token);
            case "flag" -> node.withFlags("--token", token);
            case "variable" -> node.withVariable("K3S_TOKEN", token);
            default -> node.configured("token-file: " + node.machine.write("etc/token", token + "\n"));
        };

        restore(node, foreignSnapshot, "--etcd-token", FOREIGN_PASSWORD)
                .failed(1, "token")
                .neverSaid(token, FOREIGN_PASSWORD);

        assertThat(node.steps()).isEmpty();
    }

    @Test
    void encryptedSecretsAreRefusedWhileEncryptionIsOff() throws GeneralSecurityException {
        StandInServer node = installed("k3s");
        Programs.write(node.server.resolve("cred/encryption-config.json"), """
                {"kind": "EncryptionConfiguration", "apiVersion": "apiserver.config.k8s.io/v1",
                 "resources": [{"resources": ["secrets"], "providers": [
                   {"aescbc": {"keys": [{"name": "aescbckey", "secret": "%s"}]}}, {"identity": {}}]}]}
                """.formatted(
                        Base64.getEncoder().encodeToString(new byte[32])));
        Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[32], "AES"));
        var stored = new ByteArrayOutputStream();
        stored.writeBytes("k8s:enc:aescbc:v1:aescbckey:".getBytes(UTF_8));
        stored.writeBytes(cipher.getIV());
        stored.writeBytes(cipher.doFinal("{\"kind\":\"Secret\",\"apiVersion\":\"v1\"}".getBytes(UTF_8)));
        Path encrypted = node.founded()
                .put("/registry/secrets/default/s", stored.toByteArray())
                .save();

        restore(node, encrypted).failed(1, "secrets-encryption");

        assertThat(node.steps()).isEmpty();
        restore(node, encrypted, "--dry-run", "--accept-unreadable-secrets").succeeded();
        restore(node.withFlags("--secrets-encryption"), encrypted, "--dry-run").succeeded();
    }

    @ParameterizedTest
    @CsvSource({"k3s,FAIL_RESET", "k3s,FAIL_STARTS", "rke2,QUIT_RESET", "rke2,FAIL_RESET"})
    void aFailureIsRolledBackWithTheCertificatesAndTheToken(String program, Fault fault) {
        StandInServer node = running(installed(program));
        String credentials = node.credentials();
        String member = node.memberName();
        node.bringOn(fault);

        restore(node, foreignSnapshot, "--etcd-token", FOREIGN_PASSWORD).exited(1);

        assertThat(node.steps()).contains("reset");
        assertThat(node.isActive()).isTrue();
        assertThat(node.keys()).containsExactly("live");
        assertThat(node.memberName()).isEqualTo(member);
        assertThat(node.credentials()).isEqualTo(credentials);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void afterAKillDuringTheResetTheSameCommandFinishesAndCanBeUndone(boolean resetSurvives) {
        StandInServer node = running(installed("k3s"));
        node.bringOn(Fault.HANG_RESET);
        Programs.Running killed = node.tool().start("restore", snapshot, "--yes");
        Programs.await("the reset", () -> node.hungReset().isPresent());
        ProcessHandle reset = node.hungReset().orElseThrow();
        killed.signal("KILL").finish().exited(137);
        if (!resetSurvives) {
            reset.destroyForcibly();
        }

        Result finished = restore(node, snapshot).succeeded();

        // A process whose parent is gone may stay a zombie, which has no command.
        assertThat(reset.info().command()).isEmpty();
        assertThat(node.keys()).containsExactly("saved");
        node.machine.run(undoCommand(finished), "--yes").succeeded();
        assertThat(node.keys()).containsExactly("live");
    }

    @Test
    void undoBringsBackTheDataTheCertificatesAndTheToken() {
        StandInServer node = running(installed("k3s"));
        String credentials = node.credentials();
        Result restored =
                restore(node, foreignSnapshot, "--etcd-token", FOREIGN_PASSWORD).succeeded();
        assertThat(node.credentials()).isNotEqualTo(credentials);
        long seen = node.header().path("revision").asLong();

        node.machine.run(undoCommand(restored), "--yes").succeeded();

        assertThat(node.isActive()).isTrue();
        assertThat(node.keys()).containsExactly("live");
        assertThat(node.header().path("revision").asLong()).isGreaterThan(seen);
        // The reset issues the other certificates anew.
        assertThat(node.credentials().lines())
                .containsAll(credentials
                        .lines()
                        .filter(line -> !line.contains("client."))
                        .toList());
    }

    @Test
    void withNoServiceStoppingAndStartingAreLeftToTheOperator() {
        StandInServer node = running(installed("k3s"));

        restore(node, snapshot, "--no-service", "--wait=0").failed(1, "etcd");

        assertThat(node.steps()).isEmpty();
        assertThat(node.keys()).containsExactly("live");

        node.stop();
        restore(node, snapshot, "--no-service").succeeded();

        assertThat(node.steps()).containsExactly("reset");
        assertThat(node.start().keys()).containsExactly("saved");
    }

    @Test
    void theEtcdThatOutlivesRke2IsStoppedBeforeTheReset() {
        StandInServer node = running(installed("rke2"));
        node.stop();
        ProcessHandle pod = node.etcd().orElseThrow();

        restore(node, snapshot).succeeded();

        assertThat(pod.isAlive()).isFalse();
        assertThat(node.calls()).contains("systemctl start rke2-server.service");
        assertThat(node.keys()).containsExactly("saved");
    }

    @Test
    void aTokenThatWasOnlyCopiedBackReachesTheResetAlsoWhenThatIsResumed() {
        StandInServer node = installed("k3s");
        Programs.run("rm", "-r", node.server.resolve("cred"), node.server.resolve("tls"))
                .succeeded();
        node.bringOn(Fault.HANG_RESET);
        Programs.Running killed = node.tool().start("restore", snapshot, "--yes");
        Programs.await("the reset", () -> node.hungReset().isPresent());
        killed.signal("KILL").finish().exited(137);

        restore(node, snapshot).succeeded();

        assertThat(node.keys()).containsExactly("saved");
    }

    @Test
    void aTokenFileReachesTheReset() {
        StandInServer node = installed("k3s");
        node.configured("token-file: " + node.machine.write("etc/token", FOREIGN_PASSWORD + "\n"));

        restore(node, foreignSnapshot).succeeded();

        assertThat(node.keys()).containsExactly("foreign");
    }

    @ParameterizedTest
    @ValueSource(strings = {"db/etcd", "db/etcd/member/wal"})
    void aLinkAtOrBelowTheDirectoryThatTheResetRenamesIsRefused(String path) throws IOException {
        StandInServer node = running(installed("k3s"));
        node.stop();
        Path link = node.server.resolve(path);
        Files.createSymbolicLink(link, Files.move(link, node.data.resolve("fast-disk")));

        restore(node, snapshot).failed(1, link + " is a link or a mount point");

        assertThat(node.steps()).isEmpty();
        node.machine.environment.put("TMPDIR", Programs.newDirectory().toString());
        assertThat(node.machine.run("drill", snapshot).exited(1).out()).contains(link + " is a link");
    }

    @ParameterizedTest
    @ValueSource(strings = {"disable-etcd: true", "datastore-endpoint: postgres://me:hunter22@db/k3s"})
    void aServerThatRunsNoEtcdIsRefused(String setting) {
        StandInServer node = installed("k3s").configured(setting);

        restore(node, snapshot).failed(1, setting.replaceFirst(":.*", "")).neverSaid("hunter22");

        assertThat(node.steps()).isEmpty();
    }

    @Test
    void aTombstoneIsSetAsideAndComesBackWithARollback() {
        StandInServer node = running(installed("k3s"));
        Path tombstone = Programs.write(node.server.resolve("db/etcd/tombstone"), "");
        node.bringOn(Fault.FAIL_RESET);
        restore(node, snapshot).exited(1).said("rolled back");
        assertThat(tombstone).exists();
        node.cure(Fault.FAIL_RESET);

        restore(node, snapshot).succeeded();

        assertThat(node.keys()).containsExactly("saved");
    }

    @Test
    void theRoomIsThatOfTwoMoreCopiesAndTheLog() throws IOException {
        StandInServer node = installed("k3s");
        Tool tool = node.tool()
                .afterMounting(
                        "mkdir -p %1$s && mount -t tmpfs -o size=100m none %1$s".formatted(node.server.resolve("db")));

        tool.run("restore", snapshot, "--yes", "--min-free-space=0")
                .failed(1, "not enough space", "needs " + Text.bytes(2 * Files.size(snapshot) + (128 << 20)));
    }

    @Test
    void anAgentTokenThatIsNotTheSnapshotsIsRefused() {
        StandInServer node = installed("k3s").configured("agent-token: for-the-agents");
        Path own = running(node).save();

        restore(node, snapshot).failed(1, "agent-token").neverSaid("for-the-agents");
        restore(node, own, "--dry-run").succeeded();
        restore(installed("k3s"), own).failed(1, "agent-token").neverSaid("for-the-agents");

        assertThat(node.steps()).isEmpty();
    }

    @Test
    void aServiceThatComesUpAtItsSecondTryIsWaitedFor() {
        StandInServer node = running(installed("k3s"));
        node.bringOn(Fault.FAIL_START);

        Result restored = restore(node, snapshot).succeeded();

        assertThat(node.keys()).containsExactly("saved");
        assertThat(restored.out()).contains("Do not delete server/db");
    }

    @Test
    void aRestoreWhoseServerCameUpByItselfIsOver() {
        StandInServer node = running(installed("k3s"));
        node.machine.interruptAt("Starting k3s", "restore", snapshot, "--yes");
        assertThat(node.machine.finding("restore")).contains("--resume");
        node.start().put("/registry/weeks-later", "1");
        Programs.await("the write", () -> !node.machine.run("status").err().contains("unfinished"));

        restore(node, snapshot).succeeded().said("had come up by itself");

        assertThat(node.keys()).containsExactly("saved");
        assertThat(TestNode.namesIn(node.server.resolve("db")))
                .filteredOn(name -> name.startsWith("etcd-before-"))
                .hasSize(2);
    }
}
