package io.etcdsnapshot.kube.object;

import static io.etcdsnapshot.kube.object.Protobuf.first;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.util.Optional;

/**
 * A value as KMS v2 stores it: encrypted with a key that lies beside it, and that only the plugin can unwrap. The field
 * numbers are those of Kubernetes' EncryptedObject, DecryptRequest and DecryptResponse.
 *
 * @param wrappedKey the DecryptRequest for that key, but for its uid. An API server uses one key for many values.
 * @param seeded whether that key is a seed, from which each value's own is derived
 */
record KmsEnvelope(ByteString data, UnknownFieldSet wrappedKey, boolean seeded) {
    static final String DECRYPT = "v2.KeyManagementService/Decrypt";

    /** The length of the start of the data, which tells a value's key from the others of its seed. */
    private static final int INFO = 32;

    static KmsEnvelope parse(byte[] stored) throws Undecodable {
        UnknownFieldSet envelope = fieldsOf(stored);
        long type = envelope.getField(5).getVarintList().stream().findFirst().orElse(0L);
        if (type != 0 && type != 1) {
            throw new Undecodable(Undecodable.Reason.UNKNOWN, "its KMS envelope is of a type that we do not know");
        } else if (first(envelope, 1).size() < INFO || first(envelope, 3).isEmpty()) {
            throw Undecodable.damaged("its KMS envelope is garbled");
        }
        return new KmsEnvelope(
                first(envelope, 1),
                UnknownFieldSet.newBuilder()
                        .addField(1, envelope.getField(3))
                        .addField(3, envelope.getField(2))
                        .addField(4, envelope.getField(4))
                        .build(),
                type == 1);
    }

    /** The plugin's log knows the request by this uid. */
    byte[] request(String uid) {
        return wrappedKey.toBuilder()
                .addField(
                        2,
                        Field.newBuilder()
                                .addLengthDelimited(ByteString.copyFrom(uid, UTF_8))
                                .build())
                .build()
                .toByteArray();
    }

    /** With the plugin's response. Empty if the key in that does not fit. */
    Optional<byte[]> open(byte[] response, byte[] storedAt) throws Undecodable {
        byte[] key = first(fieldsOf(response), 1).toByteArray();
        return seeded
                ? Ciphers.expand(key, data.substring(0, INFO).toByteArray())
                        .flatMap(own -> Ciphers.aesGcm(own, data.substring(INFO).toByteArray(), storedAt))
                : Ciphers.aesGcm(key, data.toByteArray(), storedAt);
    }

    private static UnknownFieldSet fieldsOf(byte[] message) throws Undecodable {
        try {
            return UnknownFieldSet.parseFrom(message);
        } catch (InvalidProtocolBufferException e) {
            throw Undecodable.damaged("its KMS envelope is garbled");
        }
    }
}
