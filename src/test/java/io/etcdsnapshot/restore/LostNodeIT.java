package io.etcdsnapshot.restore;

import static io.etcdsnapshot.testbed.StoresConfig.at;
import static io.etcdsnapshot.testbed.StoresConfig.to;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StandInServer;
import io.etcdsnapshot.testbed.StoresConfig;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A node is lost whole, and the keys that were stored with its snapshot bring it back on a bare machine. */
class LostNodeIT {
    private static final AgeKey KEY = AgeKey.generate();
    private static final String PASSWORD = "password-of-the-lost-node";

    private static StoresConfig offsite;
    private static String lostConfig;

    @AutoClose
    private final StandInServer bare = new StandInServer("k3s", "n1");

    @BeforeAll
    static void saveAndLoseTheNode() {
        offsite = new StoresConfig().with("offsite", at(Minio.plain().newBucket()), to(KEY), "include-keys: true");
        try (var lost = new StandInServer("k3s", "n1").withCredentials(PASSWORD, new Pki())) {
            lostConfig = Programs.read(lost.configured("secrets-encryption: true\ndata-dir: " + lost.data).config);
            offsite.on(lost.founded().put("/registry/saved", "1").machine)
                    .run("save")
                    .succeededCleanly();
        }
    }

    private void strip() {
        Programs.run("rm", "-r", bare.data, bare.config).succeeded();
    }

    private List<Object> restore() {
        return List.of(
                "restore",
                "latest",
                "--config",
                bare.machine.write("root/stores.yaml", offsite.toString()),
                "--identity",
                KEY.file(),
                "--yes");
    }

    @Test
    void theStoresSettingsAndOneIdentityBringAServerBack() {
        strip();

        Result restored = bare.machine.run(restore(), "--debug").succeeded().neverSaid(PASSWORD, KEY.secret());

        assertThat(bare.keys()).containsExactly("saved");
        assertThat(bare.server.resolve("token")).content().contains(PASSWORD);
        assertThat(bare.config).hasContent(lostConfig);
        assertThat(Path.of(bare.config + ".d/zz-restored-data-dir.yaml"))
                .content()
                .contains(bare.data.toString());
        assertThat(restored.out()).contains("Write " + bare.config, "the one in the snapshot's keys opens");
        assertThat(bare.calls()).noneMatch(call -> call.contains(PASSWORD) || call.contains("stores.yaml"));
    }

    @Test
    void aReinstalledServerKeepsItsOwnConfigAndGetsTheToken() {
        String own = Programs.read(bare.founded().config);

        assertThat(bare.machine.run(restore()).succeeded().out()).contains("is not used");

        assertThat(bare.keys()).containsExactly("saved");
        assertThat(bare.config).hasContent(own);
    }

    @Test
    void aResetThatFailsTakesTheConfigAwayAgain() {
        strip();
        bare.bringOn(StandInServer.Fault.FAIL_RESET);

        bare.machine.run(restore()).exited(1).said("rolled back");

        assertThat(bare.config).doesNotExist();
        assertThat(Programs.run("grep", "-rl", PASSWORD, bare.machine.root.resolve("etc"), bare.server.resolve("db"))
                        .out())
                .doesNotContain("keys/");
    }

    @Test
    void aRestoreThatIsCutShortFinishesWithoutTheStore() {
        strip();
        List<Object> command = restore();
        bare.machine.interruptAt("Done: PlaceKeys", command);

        bare.machine.run(command.subList(0, 4), "--yes").succeeded();

        assertThat(bare.keys()).containsExactly("saved");
    }

    @Test
    void onKubeadmThePkiAndTheEncryptionConfigComeBack() {
        var lost = new Scene().underKubeadm("cp1", Scene.URL);
        List<String> files = List.of("pki/ca.crt", "pki/ca.key", "pki/etcd/ca.key", "pki/sa.key");
        files.forEach(file -> lost.machine.write("etc/kubernetes/" + file, "the content of " + file));
        Path encryption = lost.machine.write(
                "etc/keys.yaml", "resources: [{resources: [secrets], providers: [{identity: {}}]}]\n");
        lost.pod("kube-apiserver", List.of("--encryption-provider-config=/etc/keys.yaml"));
        Programs.write(
                lost.machine.root.resolve("var/lib/etcd-snapshot/snapshots/a-cp1-1700000000"),
                Scene.alone().withKeys(10).snapshot());
        var nas = new StoresConfig().with("nas", "dir: " + Programs.newDirectory(), to(KEY), "include-keys: true");
        nas.on(lost.machine).run("upload", "--node-name", "cp1").succeededCleanly();
        Machine machine = nas.on(new Machine());
        Path data = machine.root.resolve("var/lib/etcd");

        assertThat(machine.run("restore", "latest", "--data-dir", data, "--identity", KEY.file(), "--dry-run")
                        .succeeded()
                        .out())
                .contains("--distro kubeadm");
        machine.run("restore", "latest", "--distro", "kubeadm", "--data-dir", data, "--identity", KEY.file(), "--yes")
                .succeeded();

        assertThat(files)
                .allSatisfy(file -> assertThat(machine.root.resolve("etc/kubernetes/" + file))
                        .hasContent("the content of " + file));
        assertThat(machine.root.resolve("etc/kubernetes/encryption-config.yaml"))
                .hasSameBinaryContentAs(encryption);
        assertThat(Scene.contentsOf(data.resolve("member/snap/db")).keys()).isEqualTo(10);
    }
}
