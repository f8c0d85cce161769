package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.text.Yaml;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The keys with which an API server reads Secrets. */
public final class EncryptionConfig {
    /** That of an API server which was given none. */
    public static final EncryptionConfig NONE = new EncryptionConfig(List.of(new Key("identity", "", new Secret(""))));

    private static final Pattern MARK = Pattern.compile("k8s:enc:(\\w+):v\\d:([ -9;-~]{1,200}):");
    private static final int LONGEST_MARK = 256;

    public enum Fit {
        OPENS,
        /** There is a key of the right name, of a kind that we cannot try: secretbox, or one that a KMS holds. */
        NAMED,
        MISSING
    }

    private record Key(String provider, String name, Secret secret) {}

    /** The start of a stored value, which says what encrypted it. */
    public record Mark(String provider, String key, int length) {
        public static final Mark PLAIN = new Mark("identity", "", 0);

        public static Mark of(byte[] value) {
            Matcher mark = MARK.matcher(new String(value, 0, Math.min(value.length, LONGEST_MARK), ISO_8859_1));
            return mark.lookingAt() ? new Mark(mark.group(1), mark.group(2), mark.end()) : PLAIN;
        }

        public static Mark of(Entry stored) {
            return of(stored.value(LONGEST_MARK));
        }
    }

    private final List<Key> keys;

    private EncryptionConfig(List<Key> keys) {
        this.keys = keys;
    }

    public static EncryptionConfig of(Yaml config) {
        List<Key> keys = config.get("resources").items().stream()
                .filter(rule -> rule.get("resources").items().stream()
                        .anyMatch(name -> Set.of("secrets", "*.", "*.*").contains(name.text())))
                .flatMap(rule -> rule.get("providers").items().stream())
                .flatMap(provider -> provider.entries().stream())
                .flatMap(provider -> keysOf(provider.getKey(), provider.getValue()))
                .toList();
        return keys.isEmpty() ? NONE : new EncryptionConfig(keys);
    }

    private static Stream<Key> keysOf(String provider, Yaml settings) {
        List<Yaml> keys = provider.equals("kms")
                ? List.of(settings)
                : settings.get("keys").items();
        return keys.stream()
                .map(key -> new Key(
                        provider,
                        key.get("name").text(),
                        new Secret(key.get("secret").text())));
    }

    /** Tries one Secret, as it is stored under this key. */
    public Fit fit(byte[] storedAt, byte[] value) {
        Mark mark = Mark.of(value);
        byte[] data = Arrays.copyOfRange(value, mark.length(), value.length);
        return keys.stream()
                .filter(key ->
                        key.provider().equals(mark.provider()) && key.name().equals(mark.key()))
                .map(key -> {
                    byte[] secret = Ciphers.fromBase64(key.secret().reveal());
                    return switch (key.provider()) {
                        case "identity" -> Fit.OPENS;
                        case "aescbc" -> fitOf(Ciphers.aesCbc(secret, data));
                        case "aesgcm" -> fitOf(Ciphers.aesGcm(secret, data, storedAt));
                        default -> Fit.NAMED;
                    };
                })
                .min(Comparator.naturalOrder())
                .orElse(Fit.MISSING);
    }

    private static Fit fitOf(Optional<byte[]> plain) {
        return plain.map(bytes -> new String(bytes, ISO_8859_1))
                        .filter(text -> text.startsWith("k8s\0") || text.startsWith("{\""))
                        .isPresent()
                ? Fit.OPENS
                : Fit.MISSING;
    }
}
