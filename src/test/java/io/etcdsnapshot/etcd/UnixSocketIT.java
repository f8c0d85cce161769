package io.etcdsnapshot.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class UnixSocketIT {
    private static final Path SOCKETS = Programs.newDirectory();
    private static final Path PLAIN = SOCKETS.resolve("etcd.sock");
    private static final Path SECURE = SOCKETS.resolve("localhost:2379");
    private static final Path UNCERTIFIED = SOCKETS.resolve("secure.sock");
    private static final String TCP = "https://127.0.0.1:" + Programs.freePort();

    private static final EtcdServer ETCD = new EtcdServer(
            EtcdServer.MEMBER,
            Programs.newDirectory(),
            true,
            "--listen-client-urls",
            "unix://" + PLAIN + ",unixs://" + SECURE + ",unixs://" + UNCERTIFIED + "," + TCP);

    private final Machine machine = new Machine();

    @BeforeAll
    static void putAKey() {
        ETCD.serving().ctl("--endpoints", TCP, "put", "/registry/a", "b").succeeded();
    }

    @AfterAll
    static void stop() {
        ETCD.close();
    }

    private static List<Object> tlsFlags() {
        return ETCD.flags().subList(2, ETCD.flags().size());
    }

    @Test
    void theProgramSavesThroughOne() {
        Path directory = Programs.newDirectory();
        String name = Tool.BARE.save("--distro=etcd", "--dir", directory, "--endpoints", "unix://" + PLAIN);

        assertThat(EtcdServer.keysRestoredFrom(directory.resolve(name))).isEqualTo("/registry/a\nb\n");
    }

    @Test
    void givenOnesAreReadAsEtcdctlReadsThem() {
        for (String url : List.of("unixs://" + SECURE, "unixs:" + SECURE, "unix://" + SECURE)) {
            machine.run("save", "--dir", Programs.newDirectory(), "--endpoints", url, tlsFlags())
                    .succeededCleanly()
                    .said("from unixs://" + SECURE);
        }
        machine.run("save", "--endpoints", "unixs://" + UNCERTIFIED, tlsFlags())
                .failed(1, "is not made out to secure.sock");
    }

    @Test
    void discoveredOnesAreReached() {
        for (String url : List.of("unix://" + PLAIN, "unixs://" + UNCERTIFIED)) {
            TestNode node = TestNode.of(ETCD).listeningOn(url);
            machine.run("save", "--config", node.config).succeededCleanly().said("from " + url);
        }
    }

    @Test
    void aServersOwnCertificatesDoNotTurnTlsOn() {
        machine.run("save", "--config", TestNode.of(ETCD).config, "--endpoints", "unix://" + PLAIN)
                .succeededCleanly();
    }

    @Test
    void aMissingSudoIsNamed() {
        Path closed = Programs.newDirectory();
        Programs.run("chmod", "0", closed).succeeded();
        // In a user namespace that maps nobody, even root has no privileges.
        Tool.BARE
                .under("unshare", "--user")
                .run("save", "--distro=etcd", "--dir", SOCKETS, "--endpoints", "unix://" + closed + "/etcd.sock")
                .failed(1, "cannot connect", "permission denied", "sudo");
        Programs.run("chmod", "700", closed).succeeded();
    }

    @Test
    void eachMistakeHasItsOwnSentence() {
        Path absent = SOCKETS.resolve("absent");
        machine.run("save", "--endpoints", "unix://" + absent).failed(1, "socket " + absent + " does not exist");
        machine.run("save", "--endpoints", "unix://" + SECURE).failed(1, "use unixs://");
        machine.run("save", "--endpoints", "unixs://" + PLAIN, "--cacert", Pki.SHARED.ca())
                .failed(1, "use unix://");
        machine.run("save", "--endpoints", "unix://").failed(2, "unix:///run/etcd.sock");
        machine.run("save", "--endpoints", "unix:///" + "long".repeat(30)).failed(1, "too long");
    }
}
