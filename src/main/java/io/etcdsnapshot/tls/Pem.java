package io.etcdsnapshot.tls;

import static io.etcdsnapshot.tls.Der.INTEGER;
import static io.etcdsnapshot.tls.Der.OCTET_STRING;
import static io.etcdsnapshot.tls.Der.SEQUENCE;
import static io.etcdsnapshot.tls.Der.element;
import static io.etcdsnapshot.tls.Der.field;
import static io.etcdsnapshot.tls.Der.length;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.SmallFiles;
import java.io.ByteArrayInputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Security;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Certificates and private keys, in the PEM forms that k3s, kubeadm and openssl write. */
public final class Pem {

    private static final Pattern BLOCK =
            Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);

    private static final int CURVE_PARAMETERS = 0xa0;
    private static final byte[] VERSION_0 = HexFormat.of().parseHex("020100");
    private static final byte[] RSA_ALGORITHM = HexFormat.of().parseHex("06092a864886f70d0101010500");
    private static final byte[] EC_ALGORITHM = HexFormat.of().parseHex("06072a8648ce3d0201");
    private static final byte[] ED25519_ALGORITHM = HexFormat.of().parseHex("06032b6570");

    /** Every certificate in the file, in order: a leaf may be followed by its CA. */
    public static List<X509Certificate> certificates(Path file) {
        List<X509Certificate> found = certificates(SmallFiles.read(file));
        if (found.isEmpty()) {
            throw Failure.of(file + " holds no PEM certificate", "check that it is the right file");
        }
        return found;
    }

    /** The certificates among {@code pem} that can be read. */
    public static List<X509Certificate> certificates(byte[] pem) {
        return BLOCK.matcher(new String(pem, ISO_8859_1))
                .results()
                .filter(block -> block.group(1).equals("CERTIFICATE"))
                .flatMap(block -> certificate(block.group(2)).stream())
                .toList();
    }

    private static Optional<X509Certificate> certificate(String base64) {
        try {
            var der = new ByteArrayInputStream(Base64.getMimeDecoder().decode(base64));
            return Optional.of(
                    (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(der));
        } catch (CertificateException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** A key in PKCS#8, PKCS#1 (RSA) or SEC1 (EC) form. Java reads only the first, so the others are wrapped in it. */
    public static PrivateKey privateKey(Path file) {
        return privateKey(SmallFiles.read(file), file);
    }

    /** The same, for a key that stands inside {@code file}. */
    public static PrivateKey privateKey(byte[] pem, Path file) {
        MatchResult block = BLOCK.matcher(new String(pem, ISO_8859_1))
                .results()
                .filter(candidate -> candidate.group(1).endsWith("PRIVATE KEY"))
                .findFirst()
                .orElseThrow(() -> Failure.of(file + " holds no PEM private key", "check that it is the right file"));
        if (block.group().contains("ENCRYPTED PRIVATE KEY") || block.group().contains(",ENCRYPTED")) {
            throw Failure.of(file + " is protected by a passphrase", "decrypt it with `openssl pkey`");
        }
        try {
            byte[] der = Base64.getMimeDecoder().decode(block.group(2));
            // Go goes by the content, so files with the wrong label are in use.
            return switch (tagAfterVersion(der)) {
                case INTEGER -> key("RSA", pkcs8(der, RSA_ALGORITHM));
                case OCTET_STRING -> key("EC", pkcs8(der, EC_ALGORITHM, curveOf(der)));
                default -> key(algorithmOf(der), der);
            };
        } catch (GeneralSecurityException | IllegalArgumentException | BufferUnderflowException e) {
            throw Failure.of(file + " holds a damaged key, or one that is not RSA, EC or Ed25519", e);
        }
    }

    private static PrivateKey key(String algorithm, byte[] pkcs8) throws GeneralSecurityException {
        return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    }

    private static byte[] pkcs8(byte[] key, byte[]... algorithm) {
        return element(SEQUENCE, VERSION_0, element(SEQUENCE, algorithm), element(OCTET_STRING, key));
    }

    private static int tagAfterVersion(byte[] key) {
        ByteBuffer in = ByteBuffer.wrap(key);
        in.get();
        length(in);
        in.get(new byte[VERSION_0.length]);
        return in.get();
    }

    private static String algorithmOf(byte[] pkcs8) {
        byte[] algorithm = field(pkcs8, SEQUENCE);
        if (Arrays.equals(algorithm, ED25519_ALGORITHM)) {
            return "Ed25519";
        }
        return Arrays.equals(algorithm, RSA_ALGORITHM) ? "RSA" : "EC";
    }

    private static byte[] curveOf(byte[] sec1) {
        return field(sec1, CURVE_PARAMETERS);
    }

    /** Has the JDK set up the providers that the first certificate needs. */
    public static void warmUp() {
        var _ = Security.getProvider("SunEC");
    }

    private Pem() {}
}
