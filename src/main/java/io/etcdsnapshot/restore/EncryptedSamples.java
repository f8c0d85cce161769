package io.etcdsnapshot.restore;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.database.KeySpace;
import io.etcdsnapshot.kube.object.Bootstrap;
import io.etcdsnapshot.kube.object.EncryptionConfig;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.TokenHash;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a snapshot holds that only a token or a key opens.
 *
 * @param bootstrap the encrypted value for each token's hash
 * @param secrets one for each key that Secrets are encrypted with
 */
record EncryptedSamples(Map<String, byte[]> bootstrap, Map<EncryptionConfig.Mark, Sample> secrets) {
    /** An API server stores nothing larger. */
    private static final int LARGEST = 4 << 20;

    /** A cluster has one of each, or two while it rotates them. */
    private static final int MOST = 16;

    private static final String SECRETS = "secrets/";

    @SuppressWarnings("ArrayRecordComponent") // Samples are never compared.
    record Sample(byte[] key, byte[] value) {}

    static EncryptedSamples in(ScratchFile snapshot) {
        var found = new EncryptedSamples(new TreeMap<>(), new LinkedHashMap<>());
        try (FileChannel file = snapshot.open()) {
            KeySpace keys = KeySpace.of(Database.inSnapshot(file::read, file.size()), EncryptedSamples::isOfInterest);
            Key directory = KeyPrefix.in(keys).orElse(KeyPrefix.USUAL).key(SECRETS);
            keys.forEach(live -> found.see(live, directory));
            return found;
        } catch (IOException e) {
            throw Failure.cannot("read", "the snapshot", e);
        }
    }

    private static boolean isOfInterest(Key key) {
        String name = key.toString();
        return name.startsWith(Bootstrap.PREFIX) || name.contains(SECRETS) || KeyPrefix.isLandmark(key);
    }

    private void see(Entry live, Key directory) {
        String name = live.key().toString();
        if (name.startsWith(Bootstrap.PREFIX) && bootstrap.size() < MOST) {
            bootstrap.put(name.substring(Bootstrap.PREFIX.length()), live.value(LARGEST));
        } else if (live.key().startsWith(directory) && secrets.size() < MOST) {
            EncryptionConfig.Mark mark = EncryptionConfig.Mark.of(live);
            if (!secrets.containsKey(mark)) {
                secrets.put(mark, new Sample(live.key().bytes(), live.value(LARGEST)));
            }
        }
    }

    Optional<Bootstrap> open(Secret token) {
        return Optional.ofNullable(bootstrap.get(TokenHash.of(token))).flatMap(value -> Bootstrap.open(value, token));
    }

    boolean hasEncryptedSecrets() {
        return secrets.keySet().stream().anyMatch(not(EncryptionConfig.Mark.PLAIN::equals));
    }

    /** The marks of the Secrets that fit a config in this way. */
    List<EncryptionConfig.Mark> marks(EncryptionConfig config, EncryptionConfig.Fit fit) {
        return secrets.entrySet().stream()
                .filter(each ->
                        config.fit(each.getValue().key(), each.getValue().value()) == fit)
                .map(Map.Entry::getKey)
                .toList();
    }
}
