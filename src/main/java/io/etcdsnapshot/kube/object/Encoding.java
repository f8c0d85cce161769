package io.etcdsnapshot.kube.object;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The forms in which an API server stores an object, once that is decrypted. */
enum Encoding {
    PROTOBUF,
    JSON,
    CBOR;

    static Optional<Encoding> of(byte[] value) {
        if (value.length >= Protobuf.MAGIC.length
                && Arrays.equals(value, 0, Protobuf.MAGIC.length, Protobuf.MAGIC, 0, Protobuf.MAGIC.length)) {
            return Optional.of(PROTOBUF);
        } else if (value.length > 1 && value[0] == '{' && (value[1] == '"' || Character.isWhitespace(value[1]))) {
            return Optional.of(JSON);
        }
        return Cbor.isCbor(value) ? Optional.of(CBOR) : Optional.empty();
    }

    Protobuf.Decoded decode(byte[] value, boolean mayLackManagedFields) throws Undecodable {
        if (this == PROTOBUF) {
            return Protobuf.decode(value, mayLackManagedFields);
        } else if ((this == JSON ? Json.parseWhole(value) : Cbor.parse(value)) instanceof ObjectNode tree) {
            return new Protobuf.Decoded(tree, List.of());
        }
        throw Undecodable.damaged("its " + this + " is garbled");
    }
}
