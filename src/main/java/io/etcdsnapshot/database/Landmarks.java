package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.snapshot.TokenHash;
import java.io.IOException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;

/** Follows the few keys that say whose snapshot this is. */
final class Landmarks {
    private static final byte[] KUBE_SYSTEM = "/registry/namespaces/kube-system".getBytes(US_ASCII);

    /** k3s and RKE2 keep their encrypted certificates under this, and the hash of the server token. */
    private static final byte[] BOOTSTRAP = "/bootstrap/".getBytes(US_ASCII);

    private static final byte[] PROTOBUF = "k8s\0".getBytes(US_ASCII);
    private static final int MOST_TOKENS = 100;

    private final Set<String> tokenHashes = new HashSet<>();
    private String clusterId = "";

    void see(Change change) throws IOException {
        Slice key = change.key();
        if (key.length() == KUBE_SYSTEM.length && key.startsWith(KUBE_SYSTEM)) {
            String uid = uidOf(change.value());
            clusterId = uid.length() <= 64 && uid.chars().allMatch(c -> c > ' ' && c <= '~') ? uid : "";
        } else if (key.length() == BOOTSTRAP.length + TokenHash.LENGTH && key.startsWith(BOOTSTRAP)) {
            String hash =
                    new String(key.part(BOOTSTRAP.length, TokenHash.LENGTH).bytes(), US_ASCII);
            if (change.kind() == Change.Kind.DELETE) {
                tokenHashes.remove(hash);
            } else if (tokenHashes.size() < MOST_TOKENS && hash.chars().allMatch(HexFormat::isHexDigit)) {
                tokenHashes.add(hash);
            }
        }
    }

    /** Empty if the object is deleted, encrypted or none at all. That is no damage: etcd stores any value. */
    private static String uidOf(Slice object) throws IOException {
        if (!object.startsWith(PROTOBUF)) {
            return object.json().path("metadata").path("uid").asText("");
        }
        try {
            Optional<Slice> found = Optional.of(object.part(PROTOBUF.length, object.length() - PROTOBUF.length));
            // The envelope's object, its metadata, and the uid in that.
            for (int field : new int[] {2, 1, 5}) {
                found = found.isPresent() ? Fields.find(found.get(), field) : found;
            }
            return found.isPresent() && found.get().isSmall()
                    ? new String(found.get().bytes(), US_ASCII)
                    : "";
        } catch (Fields.Malformed e) {
            return "";
        }
    }

    String clusterId() {
        return clusterId;
    }

    Set<String> tokenHashes() {
        return Set.copyOf(tokenHashes);
    }
}
