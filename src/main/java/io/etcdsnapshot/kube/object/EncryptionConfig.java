package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.text.Yaml;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The keys with which an API server reads what it has encrypted. */
public final class EncryptionConfig {
    /** That of an API server which was given none. */
    public static final EncryptionConfig NONE = new EncryptionConfig(List.of());

    /** A key's name ends at a colon, but may hold some too: k3s puts the time of a rotation into it. */
    private static final Pattern MARK = Pattern.compile(
            "k8s:enc:(\\w+):v\\d:([ -9;-~]{1,200}T\\d\\d:\\d\\d:\\d\\d(?:Z|[-+]\\d\\d:\\d\\d)|[ -9;-~]{1,200}):");

    private static final byte[] START = "k8s:enc:".getBytes(UTF_8);
    private static final int LONGEST_MARK = 256;
    private static final int KMS_VERSION = "k8s:enc:kms:v".length();

    public enum Fit {
        OPENS,
        /** There is a key of the right name, which a KMS holds and has not given us. */
        NAMED,
        MISSING
    }

    /** @param plugin that holds the key, under KMS v2 */
    private record Key(
            String provider, String name, Secret secret, Optional<KmsPlugin> plugin, List<String> resources) {
        /** What follows the key's name, if the value starts with that. */
        Optional<byte[]> dataIn(byte[] value) {
            return Stream.of("v1", "v2")
                    .map(version -> ("k8s:enc:" + provider + ":" + version + ":" + name + ":").getBytes(UTF_8))
                    .filter(start -> value.length >= start.length
                            && Arrays.equals(value, 0, start.length, start, 0, start.length))
                    .findFirst()
                    .map(start -> Arrays.copyOfRange(value, start.length, value.length));
        }

        /** Nothing authenticates aescbc, so a key has opened a value only if that then starts as an object does. */
        Optional<byte[]> decrypt(byte[] storedAt, byte[] data) {
            byte[] key = Ciphers.fromBase64(secret.reveal().replaceAll("[\r\n]", ""));
            Optional<byte[]> plain = switch (provider) {
                case "aescbc" -> Ciphers.aesCbc(key, data);
                case "aesgcm" -> Ciphers.aesGcm(key, data, storedAt);
                case "secretbox" -> Ciphers.secretbox(key, data);
                default -> Optional.empty();
            };
            return plain.filter(bytes -> Encoding.of(bytes).isPresent());
        }
    }

    /** The start of a stored value, which says what encrypted it. */
    public record Mark(String provider, String key) {
        public static final Mark PLAIN = new Mark("identity", "");

        public static Mark of(byte[] value) {
            Matcher mark = MARK.matcher(new String(value, 0, Math.min(value.length, LONGEST_MARK), ISO_8859_1));
            return mark.lookingAt() ? new Mark(mark.group(1), mark.group(2)) : PLAIN;
        }

        public static Mark of(Entry stored) {
            return of(stored.value(LONGEST_MARK));
        }

        /** Quicker than {@link #of}, for a look at every row. */
        public static boolean isOn(Entry stored) {
            return Arrays.equals(stored.value(START.length), START);
        }

        boolean canBeTried() {
            return List.of("aescbc", "aesgcm", "secretbox").contains(provider);
        }
    }

    private final List<Key> keys;

    private EncryptionConfig(List<Key> keys) {
        this.keys = keys;
    }

    public static EncryptionConfig of(Yaml config) {
        return new EncryptionConfig(config.get("resources").items().stream()
                .flatMap(EncryptionConfig::keysOf)
                .toList());
    }

    private static Stream<Key> keysOf(Yaml rule) {
        List<String> resources =
                rule.get("resources").items().stream().map(Yaml::text).toList();
        return rule.get("providers").items().stream()
                .flatMap(provider -> provider.entries().stream())
                .flatMap(provider ->
                        keysOf(provider.getKey(), provider.getValue().asWritten(), resources));
    }

    private static Stream<Key> keysOf(String provider, Yaml settings, List<String> resources) {
        List<Yaml> keys = provider.equals("kms")
                ? List.of(settings)
                : settings.get("keys").items();
        return keys.stream()
                .map(key -> new Key(
                        provider,
                        key.get("name").text(),
                        new Secret(key.get("secret").text()),
                        key.get("apiVersion").text().equals("v2")
                                ? Optional.of(new KmsPlugin(
                                        key.get("name").text(),
                                        key.get("endpoint").text()))
                                : Optional.empty(),
                        resources));
    }

    /** Whether it has no provider at all, as a file that is about something else. */
    public boolean isEmpty() {
        return keys.isEmpty();
    }

    /** Whether it has a key of the name that a value starts with. */
    boolean names(byte[] value) {
        return keys.stream().anyMatch(key -> key.dataIn(value).isPresent());
    }

    /** With any key of the right name, whichever resources it is listed for today. It asks no plugin, and so never waits. */
    public Optional<byte[]> decrypt(byte[] storedAt, byte[] value) {

        return keys.stream()
                .flatMap(key -> key.dataIn(value).flatMap(data -> key.decrypt(storedAt, data)).stream())
                .findFirst();
    }

    /** Through the KMS v2 plugin that a value names. Empty if this config has none of that name. */
    Optional<byte[]> decryptByPlugin(byte[] storedAt, byte[] value) throws Undecodable {
        for (Key key : keys) {
            Optional<byte[]> data = key.dataIn(value);
            if (key.plugin().isPresent() && data.isPresent() && value[KMS_VERSION] == '2') {
                return Optional.of(key.plugin().get().decrypt(storedAt, data.get()));
            }
        }
        return Optional.empty();
    }

    /** The one rule that an API server applies to a kind: that which names it, else its group's, else that for all. */
    public EncryptionConfig ruleFor(Kind kind) {
        return Stream.of(kind.resource(), "*." + kind.group(), "*.*")
                .map(name -> new EncryptionConfig(keys.stream()
                        .filter(key -> key.resources().contains(name))
                        .toList()))
                .filter(not(EncryptionConfig::isEmpty))
                .findFirst()
                .orElse(NONE);
    }

    /** Whether these keys read a value, as it is stored under this key. */
    public Fit fit(byte[] storedAt, byte[] value) {
        Mark mark = Mark.of(value);
        if (mark.equals(Mark.PLAIN)) {
            return isEmpty() || keys.stream().anyMatch(key -> key.provider().equals(mark.provider()))
                    ? Fit.OPENS
                    : Fit.MISSING;
        } else if (!mark.canBeTried()) {
            return names(value) ? fitOfPlugin(storedAt, value) : Fit.MISSING;
        }
        return decrypt(storedAt, value).isPresent() ? Fit.OPENS : Fit.MISSING;
    }

    private Fit fitOfPlugin(byte[] storedAt, byte[] value) {
        try {
            return decryptByPlugin(storedAt, value).isPresent() ? Fit.OPENS : Fit.NAMED;
        } catch (Undecodable e) {
            return Fit.NAMED;
        }
    }
}
