package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Secret;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.KDF;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.HKDFParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import software.pando.crypto.nacl.SecretBox;

/** Ciphers, set up as Kubernetes and k3s use them. The result is empty if the key does not fit. */
final class Ciphers {
    private static final int NONCE = 12;
    private static final int BOX_NONCE = 24;
    private static final int BLOCK = 16;

    /** @param data a nonce, the ciphertext and its tag */
    static Optional<byte[]> aesGcm(byte[] key, byte[] data, byte[] associated) {
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, data, 0, NONCE));
            cipher.updateAAD(associated);
            return Optional.of(cipher.doFinal(data, NONCE, data.length - NONCE));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Nothing authenticates it, so one wrong key in 256 gives noise instead of nothing. */
    static Optional<byte[]> aesCbc(byte[] key, byte[] data) {
        try {
            Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
            cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(data, 0, BLOCK));
            return Optional.of(cipher.doFinal(data, BLOCK, data.length - BLOCK));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Opens a nonce, a tag and the ciphertext. */
    static Optional<byte[]> secretbox(byte[] key, byte[] data) {
        if (data.length < BOX_NONCE + BLOCK) {
            return Optional.empty();
        }
        try (SecretBox box = SecretBox.fromCombined(
                Arrays.copyOf(data, BOX_NONCE), Arrays.copyOfRange(data, BOX_NONCE, data.length))) {
            return Optional.of(box.decrypt(SecretBox.key(key)));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** The key that HKDF's second step makes of a seed. */
    static Optional<byte[]> expand(byte[] seed, byte[] info) {
        try {
            return Optional.of(KDF.getInstance("HKDF-SHA256")
                    .deriveData(HKDFParameterSpec.expandOnly(new SecretKeySpec(seed, "Generic"), info, 32)));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    static byte[] keyFrom(Secret password, String salt) {
        try {
            var spec = new PBEKeySpec(password.reveal().toCharArray(), salt.getBytes(UTF_8), 4096, 256);
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA1")
                    .generateSecret(spec)
                    .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Nothing, if it is not Base64. */
    static byte[] fromBase64(String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            return new byte[0];
        }
    }

    private Ciphers() {}
}
