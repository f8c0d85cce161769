package io.etcdsnapshot.kube.object;

import com.google.protobuf.UnknownFieldSet;
import io.etcdsnapshot.etcd.LocalCall;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A KMS v2 plugin on this machine. It is asked once for each key, and not again once it has given no answer. */
final class KmsPlugin {
    /** An API server allows three seconds unless it is told otherwise, but it is not in the middle of a recovery. */
    private static final Duration LIMIT = Duration.ofSeconds(15);

    private final String name;
    private final String endpoint;
    private final Map<UnknownFieldSet, LocalCall.Outcome> outcomes = new HashMap<>();
    private LocalCall.@Nullable NoAnswer silence;

    /** The endpoint is as in {@code unix:///run/kms.sock}. */
    KmsPlugin(String name, String endpoint) {
        this.name = name;
        this.endpoint = endpoint;
    }

    /** The data is what follows the value's mark. */
    synchronized byte[] decrypt(byte[] storedAt, byte[] data) throws Undecodable {
        KmsEnvelope envelope = KmsEnvelope.parse(data);
        String encrypted = "it is encrypted by the KMS plugin " + name;
        return switch (outcomes.computeIfAbsent(envelope.wrappedKey(), _ -> ask(envelope))) {
            case LocalCall.Response(var bytes) ->
                envelope.open(bytes.toByteArray(), storedAt)
                        .orElseThrow(() ->
                                new Undecodable(Undecodable.Reason.NO_KEY, encrypted + ", whose key does not open it"));
            case LocalCall.Refusal(var why) ->
                throw new Undecodable(
                        Undecodable.Reason.NO_KEY, encrypted + ", which would not unwrap its key (" + why + ")");
            case LocalCall.NoAnswer(var why) ->
                throw new Undecodable(
                        Undecodable.Reason.KMS,
                        encrypted + ", which does not answer at " + endpoint + " (" + why + ")");
        };
    }

    private LocalCall.Outcome ask(KmsEnvelope envelope) {
        if (silence != null) {
            return silence;
        } else if (!endpoint.matches("unix://+/[^@\\x00][^\\x00]*")) {
            return new LocalCall.NoAnswer("we can reach only a socket that is a file");
        }
        LocalCall.Outcome outcome = LocalCall.make(
                Path.of(endpoint.substring("unix://".length())),
                KmsEnvelope.DECRYPT,
                envelope.request("etcd-snapshot-" + UUID.randomUUID()),
                LIMIT);
        if (outcome instanceof LocalCall.NoAnswer none) {
            silence = none;
        }
        return outcome;
    }
}
