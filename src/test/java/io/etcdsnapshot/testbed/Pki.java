package io.etcdsnapshot.testbed;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A certificate authority, made with openssl. */
public final class Pki {
    public static final Pki SHARED = new Pki();

    public enum KeyForm {
        SEC1("ecparam -name prime256v1 -genkey -noout"),
        PKCS1_RSA("genrsa -traditional 2048"),
        PKCS8_EC("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384"),
        PKCS8_RSA("genpkey -algorithm RSA"),
        SEC1_P521_AFTER_PARAMETERS("ecparam -name secp521r1 -genkey"),
        PKCS8_ED25519("genpkey -algorithm ED25519");

        private final String command;

        KeyForm(String command) {
            this.command = command;
        }
    }

    public record Identity(Path certificate, Path key) {
        public void copyTo(Path stem) {
            Programs.write(Path.of(stem + ".crt"), Programs.read(certificate));
            Programs.write(Path.of(stem + ".key"), Programs.read(key));
        }
    }

    private final Path directory = Programs.newDirectory();
    private final Map<String, Identity> issued = new ConcurrentHashMap<>();

    public Pki() {
        this(KeyForm.SEC1, 3650);
    }

    public Pki(KeyForm form, int days) {
        shell(
                directory,
                "openssl " + form.command + " >ca.key; openssl req -x509 -key ca.key -subj /CN="
                        + directory.getFileName() + " -days " + days + " -out ca.crt");
    }

    public Path ca() {
        return directory.resolve("ca.crt");
    }

    /** As k3s writes one: a SEC1 key, and a leaf followed by its CA. It is good for loopback. */
    public Identity identity(String subject) {
        return issued.computeIfAbsent(
                subject, _ -> issue(subject, KeyForm.SEC1, "IP:127.0.0.1,IP:::1,DNS:localhost", 365));
    }

    public Identity issue(String subject, KeyForm form, String names, int days) {
        Path place = Programs.newDirectory();
        Programs.write(
                place.resolve("extensions"), "subjectAltName=" + names + "\nextendedKeyUsage=serverAuth,clientAuth\n");
        shell(place, """
                openssl %s >leaf.key
                openssl req -new -key leaf.key -subj '%s' |
                  openssl x509 -req -CA %s/ca.crt -CAkey %3$s/ca.key -set_serial $$ -days %d -extfile extensions -out leaf.crt
                cat %3$s/ca.crt >>leaf.crt
                """.formatted(form.command, subject, directory, days));
        return new Identity(place.resolve("leaf.crt"), place.resolve("leaf.key"));
    }

    private static void shell(Path directory, String script) {
        Programs.run("sh", "-ec", "cd " + directory + "\n" + script).succeeded();
    }
}
