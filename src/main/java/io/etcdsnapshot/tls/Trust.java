package io.etcdsnapshot.tls;

import io.etcdsnapshot.os.SmallFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Whom a TLS client believes. */
public final class Trust {
    /** These authorities alone, in place of the system's. */
    public static X509TrustManager only(List<X509Certificate> authorities) {
        try {
            KeyStore store = emptyStore();
            for (int i = 0; i < authorities.size(); i++) {
                store.setCertificateEntry("ca" + i, authorities.get(i));
            }
            return managerOf(store);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** For a client that has no certificate of its own. */
    public static SSLContext contextOf(X509TrustManager trust) {
        return contextOf(trust, Optional.empty());
    }

    public static SSLContext contextOf(X509TrustManager trust, Optional<ClientIdentity> identity) {
        try {
            var context = SSLContext.getInstance("TLS");
            context.init(identity.stream().toArray(KeyManager[]::new), new TrustManager[] {trust}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public static KeyStore emptyStore() throws GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("JKS");
        try {
            store.load(null, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return store;
    }

    /**
     * The authorities that the operating system trusts, looked for where Go looks. A CA that the operator installed
     * is there, and not in the runtime's own list, which is the last resort.
     */
    public static X509TrustManager system(Map<String, String> environment) {
        List<X509Certificate> authorities = Stream.of(
                        environment.getOrDefault("SSL_CERT_FILE", ""),
                        "/etc/ssl/certs/ca-certificates.crt",
                        "/etc/pki/tls/certs/ca-bundle.crt",
                        "/etc/ssl/ca-bundle.pem",
                        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                        "/etc/ssl/cert.pem")
                .map(Path::of)
                .filter(Files::isRegularFile)
                .findFirst()
                .map(bundle -> Pem.certificates(SmallFiles.read(bundle)))
                .orElse(List.of());
        try {
            return authorities.isEmpty() ? managerOf(null) : only(authorities);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Has the JDK work out its table for the P-256 curve, which the first handshake with a k3s certificate needs. That
     * takes a cold JVM longer than a small snapshot does, so it pays to begin before anything else.
     */
    public static void warmUp() {
        try {
            var generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            var _ = generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static X509TrustManager managerOf(@Nullable KeyStore store) throws GeneralSecurityException {
        var factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(store);
        return (X509TrustManager) factory.getTrustManagers()[0];
    }

    private Trust() {}
}
