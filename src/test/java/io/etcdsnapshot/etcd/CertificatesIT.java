package io.etcdsnapshot.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Pki.KeyForm;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever keys and bundles etcdctl accepts, we accept. {@code DiscoveryIT} has every client key on a usual server. */
class CertificatesIT {
    private static final String LOOPBACK = "IP:127.0.0.1";

    private final Machine machine = new Machine();

    private Result save(List<Object> flags) {
        // A directory of its own spares each save the wait for a free name.
        Path directory = Programs.newDirectory();
        return machine.run("save", "--dir", directory, flags);
    }

    private static List<Object> flags(EtcdServer etcd, Path ca, Path certificate, Path key) {
        return List.of("--endpoints", etcd.url(), "--cacert", ca, "--cert", certificate, "--key", key);
    }

    private void assertBothAccept(EtcdServer etcd, Path ca, Path certificate, Path key) {
        List<Object> flags = flags(etcd, ca, certificate, key);
        Programs.run("etcdctl", flags, "endpoint", "status").succeeded();
        save(flags).succeededCleanly().saved();
    }

    private static EtcdServer serving(Pki.Identity server, Path ca) {
        var etcd = new EtcdServer(
                "keys",
                Programs.newDirectory(),
                true,
                "--cert-file",
                server.certificate(),
                "--key-file",
                server.key(),
                "--trusted-ca-file",
                ca);
        return etcd.serving();
    }

    @ParameterizedTest
    @EnumSource(
            names = {"SEC1", "PKCS8_RSA"},
            mode = EnumSource.Mode.EXCLUDE)
    void everyKindOfServerAndCa(KeyForm form) {
        var pki = new Pki(form, 365);
        try (var etcd = serving(pki.issue("/CN=server", form, LOOPBACK, 365), pki.ca())) {
            for (KeyForm clientForm : List.of(form, KeyForm.SEC1)) {
                Pki.Identity client = pki.issue("/CN=client", clientForm, "DNS:client", 365);
                assertBothAccept(etcd, pki.ca(), client.certificate(), client.key());
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SEC1_P521_AFTER_PARAMETERS", "PKCS8_ED25519"})
    void aRareCaOverUsualKeys(KeyForm form) {
        var pki = new Pki(form, 365);
        Pki.Identity both = pki.identity("/CN=both");
        try (var etcd = serving(both, pki.ca())) {
            assertBothAccept(etcd, pki.ca(), both.certificate(), both.key());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SEC1", "SEC1_P521_AFTER_PARAMETERS"})
    void untidyBundles(KeyForm form) {
        Pki.Identity tidy = Pki.SHARED.issue("/CN=both", form, LOOPBACK, 365);
        String chain = Programs.read(tidy.certificate());
        String key = Programs.read(tidy.key());
        String ca = Programs.read(Pki.SHARED.ca());
        String unrelated = Programs.read(new Pki().ca());
        Path cas = machine.write("cas.crt", unrelated + ca + ca);
        Path served = machine.write("served.crt", chain.replace(ca, unrelated + ca + ca));

        try (var etcd = serving(new Pki.Identity(served, tidy.key()), Pki.SHARED.ca())) {
            for (String bundle : List.of(
                    chain + ca + key,
                    chain.replace(ca, unrelated) + key,
                    key + chain + unrelated,
                    ("Bag Attributes\n" + chain + key).replace("\n", "\r\n"),
                    chain + key.replace("EC PRIVATE KEY", "PRIVATE KEY"))) {
                Path file = machine.write("all-in-one.pem", bundle);
                assertBothAccept(etcd, cas, file, file);
            }
        }
    }

    @Test
    void aRareServerKeyIsStillVerified() {
        Pki.Identity client = Pki.SHARED.identity("/CN=etcd-client");
        Pki.Identity foreign = new Pki().identity("/CN=etcd-client");
        Pki.Identity server = Pki.SHARED.issue("/CN=server", KeyForm.PKCS8_ED25519, LOOPBACK, 365);
        try (var etcd = serving(server, Pki.SHARED.ca())) {
            List<Object> good = flags(etcd, Pki.SHARED.ca(), client.certificate(), client.key());
            save(Programs.words(good, "--cacert", new Pki().ca())).failed(1, "is not signed by the CA");
            save(Programs.words(good, "--endpoints", "https://localhost:" + etcd.port()))
                    .failed(1, "is not made out to localhost");
            save(flags(etcd, Pki.SHARED.ca(), foreign.certificate(), foreign.key()))
                    .failed(1, "refused the client certificate");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SEC1", "PKCS1_RSA", "PKCS8_ED25519"})
    void aKeyThatIsNotTheCertificatesIsNamed(KeyForm form) {
        Path certificate = Pki.SHARED.identity("/CN=etcd-client").certificate();
        Path key = Pki.SHARED.issue("/CN=other", form, "DNS:client", 365).key();

        save(flags(EtcdServer.small(), Pki.SHARED.ca(), certificate, key))
                .failed(1, "the key in " + key + " does not belong to the first certificate in " + certificate);
    }

    @Test
    void aCommonNameThatIsNoUserIsNamed() {
        try (var etcd = EtcdServer.start("guarded")) {
            etcd.ctl("user", "add", "root:secret").succeeded();
            etcd.ctl("auth", "enable").succeeded();
            Pki.Identity root = Pki.SHARED.identity("/CN=root");

            save(etcd.flags()).failed(1, "denied the request", "common name (CN) of the client certificate");
            save(flags(etcd, Pki.SHARED.ca(), root.certificate(), root.key())).succeededCleanly();
        }
    }

    @Test
    void anExpiringCaHasACureOfItsOwn() {
        var pki = new Pki(KeyForm.SEC1, 5);
        var node = TestNode.of(EtcdServer.small());
        Path ca = Programs.write(
                node.server.resolve("tls/etcd/server-ca.crt"), Programs.read(new Pki().ca()) + Programs.read(pki.ca()));
        pki.identity("/CN=etcd-client").copyTo(node.server.resolve("tls/etcd/client"));

        assertThat(machine.finding("certificates", "--config", node.config))
                .startsWith("warn: the CA in " + ca + " expires at")
                .endsWith("`k3s certificate rotate-ca`");

        pki.issue("/CN=etcd-client", KeyForm.SEC1, "DNS:client", -1).copyTo(node.server.resolve("tls/etcd/client"));
        assertThat(machine.finding("certificates", "--config", node.config))
                .startsWith("fail")
                .contains("client.crt expired at", "`k3s certificate rotate`", "`k3s certificate rotate-ca`");
    }
}
