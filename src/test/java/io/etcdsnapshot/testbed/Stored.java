package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.etcdsnapshot.text.Json;
import java.io.ByteArrayOutputStream;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** Values as an API server stores them, made with none of the main code's help. */
public final class Stored {
    /** The key of every {@link #config}. */
    public static final byte[] KEY = "k".repeat(32).getBytes(UTF_8);

    /** A protobuf message. */
    public static final class Message {
        private final UnknownFieldSet.Builder fields = UnknownFieldSet.newBuilder();

        public Message bytes(int number, byte[] value) {
            fields.mergeLengthDelimitedField(number, ByteString.copyFrom(value));
            return this;
        }

        public Message text(int number, String value) {
            return bytes(number, value.getBytes(UTF_8));
        }

        public Message number(int number, int value) {
            fields.mergeVarintField(number, value);
            return this;
        }

        public byte[] build() {
            return fields.build().toByteArray();
        }
    }

    public static Message message() {
        return new Message();
    }

    public static byte[] metadata(String namespace, String name) {
        return message().text(1, name).text(3, namespace).build();
    }

    public static byte[] protobuf(String apiVersion, String kind, Message object) {
        return joined(
                "k8s\0".getBytes(UTF_8),
                message()
                        .bytes(1, message().text(1, apiVersion).text(2, kind).build())
                        .bytes(2, object.build())
                        .text(3, "")
                        .text(4, "")
                        .build());
    }

    /** It is in the namespace {@code default}, and has one value, the password. */
    public static byte[] secret(String name, String password) {
        return protobuf(
                "v1",
                "Secret",
                message()
                        .bytes(1, metadata("default", name))
                        .bytes(
                                2,
                                message().text(1, "password").text(2, password).build())
                        .text(3, "Opaque"));
    }

    /** With aescbc or aesgcm, the {@link #KEY}, and a nonce that depends on the seed alone. */
    public static byte[] encrypted(String provider, String keyName, String storedAt, byte[] plain, long seed) {
        return Programs.unchecked(() -> {
            boolean gcm = provider.equals("aesgcm");
            byte[] nonce = new byte[gcm ? 12 : 16];
            new Random(seed).nextBytes(nonce);
            Cipher cipher = Cipher.getInstance(gcm ? "AES/GCM/NoPadding" : "AES/CBC/PKCS5Padding");
            cipher.init(
                    Cipher.ENCRYPT_MODE,
                    new SecretKeySpec(KEY, "AES"),
                    gcm ? new GCMParameterSpec(128, nonce) : new IvParameterSpec(nonce));
            if (gcm) {
                cipher.updateAAD(storedAt.getBytes(UTF_8));
            }
            return joined(
                    ("k8s:enc:" + provider + ":v1:" + keyName + ":").getBytes(UTF_8), nonce, cipher.doFinal(plain));
        });
    }

    /** An EncryptionConfiguration with one key, which is named key1. */
    public static String config(String provider, byte[] key) {
        return """
                resources:
                  - resources: [secrets]
                    providers:
                      - %s: {keys: [{name: key1, secret: %s}]}
                """.formatted(provider, Base64.getEncoder().encodeToString(key));
    }

    /** A server's files, by their names in its bootstrap data, sealed with the password of its token. */
    public static String bootstrap(String password, Map<String, String> contents) {
        ObjectNode files = Json.object();
        contents.forEach((name, content) -> files.putObject(name)
                .put("Timestamp", Instant.now().toString())
                .put("Content", content.getBytes(UTF_8)));
        var random = new SecureRandom();
        String salt = HexFormat.of().toHexDigits(random.nextLong());
        byte[] nonce = new byte[12];
        random.nextBytes(nonce);
        return Programs.unchecked(() -> {
            byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA1")
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt.getBytes(UTF_8), 4096, 256))
                    .getEncoded();
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, nonce));
            return salt + ":"
                    + Base64.getEncoder()
                            .encodeToString(joined(
                                    nonce, cipher.doFinal(files.toString().getBytes(UTF_8))));
        });
    }

    private static byte[] joined(byte[]... parts) {
        var all = new ByteArrayOutputStream();
        Stream.of(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }

    private Stored() {}
}
