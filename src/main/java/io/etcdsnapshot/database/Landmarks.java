package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.snapshot.TokenHash;
import java.io.IOException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Follows the few keys that say whose snapshot this is. */
final class Landmarks {
    private static final byte[] KUBE_SYSTEM = KeyPrefix.KUBE_SYSTEM.bytes();

    /** k3s and RKE2 keep their encrypted certificates under this, and the hash of the server token. */
    private static final byte[] BOOTSTRAP = "/bootstrap/".getBytes(US_ASCII);

    /** Of tokens, and of prefixes. */
    private static final int MOST = 100;

    private record Sighting(KubeSystem namespace, long digest) {}

    private final Set<String> tokenHashes = new HashSet<>();
    private final NavigableMap<KeyPrefix, Sighting> clusters = new TreeMap<>(KeyPrefix.LIKELIEST_FIRST);
    private long oldestRow = Revision.UNKNOWN;

    void see(Row row, Change change) throws IOException {
        Slice key = change.key();
        if (oldestRow == Revision.UNKNOWN && change.kind() == Change.Kind.PUT) {
            oldestRow = Revision.digestOf(row.key(), row.value());
        }
        if (key.isSmall() && key.endsWith(KUBE_SYSTEM)) {
            Optional<KeyPrefix> prefix = KeyPrefix.ofKubeSystem(new Key(key.bytes()));
            if (prefix.isPresent()) {
                seeKubeSystem(prefix.get(), row, change);
            }
        } else if (key.length() == BOOTSTRAP.length + TokenHash.LENGTH && key.startsWith(BOOTSTRAP)) {
            String hash =
                    new String(key.part(BOOTSTRAP.length, TokenHash.LENGTH).bytes(), US_ASCII);
            if (change.kind() == Change.Kind.DELETE) {
                tokenHashes.remove(hash);
            } else if (tokenHashes.size() < MOST && hash.chars().allMatch(HexFormat::isHexDigit)) {
                tokenHashes.add(hash);
            }
        }
    }

    private void seeKubeSystem(KeyPrefix prefix, Row row, Change change) throws IOException {
        clusters.remove(prefix);
        Optional<KubeSystem> namespace = KubeSystem.of(prefix, change.value());
        if (namespace.isPresent()) {
            clusters.put(prefix, new Sighting(namespace.get(), Revision.digestOf(row.key(), row.value())));
        }
        if (clusters.size() > MOST) {
            clusters.pollLastEntry();
        }
    }

    Optional<KubeSystem> kubeSystem() {
        return clusters.values().stream().findFirst().map(Sighting::namespace);
    }

    /** As {@link Contents#anchor}. */
    String anchor() {
        long digest = clusters.isEmpty()
                ? oldestRow
                : clusters.firstEntry().getValue().digest();
        return digest == Revision.UNKNOWN ? "" : HexFormat.of().toHexDigits(digest);
    }

    Set<String> tokenHashes() {
        return Set.copyOf(tokenHashes);
    }
}
