package io.etcdsnapshot.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The hash functions that every Java runtime has. */
public final class Digests {
    public static MessageDigest sha256() {
        return named("SHA-256");
    }

    public static MessageDigest sha1() {
        return named("SHA-1");
    }

    public static MessageDigest md5() {
        return named("MD5");
    }

    /** One that goes on from where this one is. */
    public static MessageDigest copyOf(MessageDigest digest) {
        try {
            return (MessageDigest) digest.clone();
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The first {@code length} hex characters of the SHA-256 of {@code text}. */
    public static String shortSha256(String text, int length) {
        return HexFormat.of().formatHex(sha256().digest(text.getBytes(UTF_8))).substring(0, length);
    }

    private static MessageDigest named(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private Digests() {}
}
