package io.etcdsnapshot.tls;

import static io.etcdsnapshot.tls.Der.BIT_STRING;
import static io.etcdsnapshot.tls.Der.GENERALIZED_TIME;
import static io.etcdsnapshot.tls.Der.INTEGER;
import static io.etcdsnapshot.tls.Der.OCTET_STRING;
import static io.etcdsnapshot.tls.Der.SEQUENCE;
import static io.etcdsnapshot.tls.Der.UTC_TIME;
import static io.etcdsnapshot.tls.Der.element;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.util.Base64;
import java.util.HexFormat;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.security.auth.x500.X500Principal;

/**
 * A self-signed certificate for 127.0.0.1, whose key never leaves this process. The JDK makes the key and the signature.
 *
 * @param pem the certificate, for clients to trust
 */
public record LoopbackIdentity(SSLContext context, String pem) {
    private static final byte[] VERSION_3 = HexFormat.of().parseHex("a003020102");
    private static final byte[] ECDSA_WITH_SHA256 =
            element(SEQUENCE, HexFormat.of().parseHex("06082a8648ce3d040302"));
    private static final byte[] SUBJECT_ALT_NAME = HexFormat.of().parseHex("0603551d11");
    private static final int EXTENSIONS = 0xa3;
    private static final int IP_ADDRESS = 0x87;

    /** It dies with its key, so it need not depend on any clock. */
    private static final byte[] ALWAYS = element(
            SEQUENCE,
            element(UTC_TIME, "700101000000Z".getBytes(US_ASCII)),
            element(GENERALIZED_TIME, "99991231235959Z".getBytes(US_ASCII)));

    public static LoopbackIdentity generate() {
        try {
            var generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            KeyPair keys = generator.generateKeyPair();
            String pem = "-----BEGIN CERTIFICATE-----\n"
                    + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(certificateOf(keys))
                    + "\n-----END CERTIFICATE-----\n";
            KeyStore store = Trust.emptyStore();
            store.setKeyEntry(
                    "server",
                    keys.getPrivate(),
                    new char[0],
                    Pem.certificates(pem.getBytes(US_ASCII)).toArray(X509Certificate[]::new));
            var managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            managers.init(store, new char[0]);
            var context = SSLContext.getInstance("TLS");
            context.init(managers.getKeyManagers(), new TrustManager[0], null);
            return new LoopbackIdentity(context, pem);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK can make such a key", e);
        }
    }

    /** As RFC 5280 lays it out. */
    private static byte[] certificateOf(KeyPair keys) throws GeneralSecurityException {
        byte[] name = new X500Principal("CN=etcd-snapshot serve").getEncoded();
        byte[] addresses = element(SEQUENCE, element(IP_ADDRESS, new byte[] {127, 0, 0, 1}));
        byte[] extensions = element(SEQUENCE, element(SEQUENCE, SUBJECT_ALT_NAME, element(OCTET_STRING, addresses)));
        byte[] serial = element(INTEGER, new byte[] {1});
        byte[] content = element(
                SEQUENCE,
                VERSION_3,
                serial,
                ECDSA_WITH_SHA256,
                name,
                ALWAYS,
                name,
                keys.getPublic().getEncoded(),
                element(EXTENSIONS, extensions));
        var signature = Signature.getInstance("SHA256withECDSA");
        signature.initSign(keys.getPrivate());
        signature.update(content);
        return element(SEQUENCE, content, ECDSA_WITH_SHA256, element(BIT_STRING, new byte[] {0}, signature.sign()));
    }
}
