package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.text.Text;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns a stored value into the object that kubectl would have printed. */
public record ObjectReader(Keyring keyring, KeyPrefix prefix, boolean mayLackManagedFields) {
    /** etcd takes 1.5 MiB unless it is told otherwise, and advises against more than 10. */
    public static final int LARGEST = 16 << 20;

    /** JSON could be anyone's, and matters only if it is a Secret. */
    private static final Pattern OF_AN_API_SERVER = Pattern.compile("k8s\0|k8s:enc:|\\{.*\"kind\":\"Secret\"");

    public ObjectReader(Keyring keyring, KeyPrefix prefix) {
        this(keyring, prefix, false);
    }

    /** Whether a value starts as only an API server's would. */
    public static boolean isKubernetes(Entry entry) {
        return OF_AN_API_SERVER.matcher(new String(entry.value(64), ISO_8859_1)).lookingAt();
    }

    /** The kind is that of the key's directory, if it has one. */
    public Reading read(Entry entry, Optional<Kind> kind) {
        try {
            return decode(entry, kind);
        } catch (Undecodable e) {
            return new Reading.Unreadable(entry.key(), e.reason(), Causes.message(e));
        }
    }

    /** The value as an API server encoded it, before it encrypted that. */
    public byte[] decrypted(Entry entry) throws Undecodable {
        if (entry.size() > LARGEST) {
            throw new Undecodable(Undecodable.Reason.UNKNOWN, "it is past the limit of " + Text.bytes(LARGEST));
        }
        return keyring.decrypt(entry.key(), entry.value(LARGEST));
    }

    private StoredObject decode(Entry entry, Optional<Kind> kind) throws Undecodable {
        byte[] plain = decrypted(entry);
        Protobuf.Decoded decoded = Encoding.of(plain)
                .orElseThrow(() -> Undecodable.damaged("it is neither protobuf, JSON nor CBOR"))
                .decode(plain, mayLackManagedFields);
        ObjectNode tree = decoded.tree();
        if (!(tree.get("metadata") instanceof ObjectNode metadata)) {
            throw Undecodable.damaged("it has no metadata");
        }
        Optional<ObjectKey> at = ObjectKey.of(prefix, entry.key());
        requireAgreement(metadata, at);
        String stored = tree.path("apiVersion").asText();
        metadata.put("resourceVersion", String.valueOf(entry.revision()));
        // Releases before 1.24 stored it, and later ones clear it as they read.
        metadata.remove("selfLink");
        ServedForm.apply(tree);
        kind.map(Kind::version).filter(not(String::isEmpty)).ifPresent(version -> ServedForm.relabel(tree, version));
        return new StoredObject(entry.key(), at, tree, stored, decoded.unknown());
    }

    private static void requireAgreement(ObjectNode metadata, Optional<ObjectKey> at) throws Undecodable {
        if (at.isPresent()
                && !(metadata.path("name")
                                .asText(at.get().name())
                                .equals(at.get().name())
                        && metadata.path("namespace")
                                .asText(at.get().namespace())
                                .equals(at.get().namespace()))) {
            throw Undecodable.damaged("the name in it is not that of its key");
        }
    }
}
