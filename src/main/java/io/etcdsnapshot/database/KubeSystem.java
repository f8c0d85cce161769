package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.database.bolt.Slice;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/**
 * A snapshot's {@code kube-system} Namespace, whose uid is the cluster's id.
 *
 * @param value as it is stored, which may be encrypted
 */
@SuppressWarnings("ArrayRecordComponent") // It is compared by its content.
public record KubeSystem(KeyPrefix prefix, byte[] value) {
    private static final byte[] PROTOBUF = "k8s\0".getBytes(US_ASCII);
    private static final byte[] ENCRYPTED = "k8s:enc:".getBytes(US_ASCII);

    @Override
    public boolean equals(Object other) {
        return other instanceof KubeSystem that && prefix.equals(that.prefix) && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(value);
    }

    /** Empty if the value is no API server's. That is no damage: etcd stores any value under any key. */
    static Optional<KubeSystem> of(KeyPrefix prefix, Slice value) throws IOException {
        if (!value.isSmall()) {
            return Optional.empty();
        }
        var found = new KubeSystem(prefix, value.bytes());
        return value.startsWith(ENCRYPTED) || found.uid().isPresent() ? Optional.of(found) : Optional.empty();
    }

    /** Empty while it is encrypted. */
    public Optional<String> uid() {
        return Optional.of(Entry.reading(() -> uidOf(Slice.of(value)))).filter(uid -> uid.matches("[!-~]{1,64}"));
    }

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
            return found.isPresent() ? new String(found.get().bytes(), US_ASCII) : "";
        } catch (Fields.Malformed e) {
            return "";
        }
    }
}
