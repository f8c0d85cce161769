package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Takes the values out of a Secret, and leaves their names. */
public final class SecretValues {
    /** It is not Base64, so no API server would take a masked Secret for a real one. */
    public static final String MASK = "***";

    private static final List<String> PLACES = List.of("/data", "/stringData", "/metadata/annotations");

    /** Annotations go too: {@code kubectl apply}, and other tools under other names, keep a copy of the values in one. */
    public static ObjectNode masked(ObjectNode secret) {
        return masked(secret, secret, "");
    }

    /** As above, but with a word behind each value that the other side of a comparison does not share. */
    public static ObjectNode masked(ObjectNode secret, JsonNode other, String word) {
        ObjectNode copy = secret.deepCopy();
        for (String place : PLACES) {
            for (ObjectNode values : Json.objectsAt(copy, place)) {
                for (Map.Entry<String, JsonNode> each : values.properties()) {
                    JsonNode theirs = other.at(place).get(each.getKey());
                    boolean differs = theirs != null && !theirs.equals(each.getValue());
                    each.setValue(TextNode.valueOf(differs ? MASK + " (" + word + ")" : MASK));
                }
            }
        }
        return copy;
    }

    /** Masks the Secret's values in someone else's text, in Base64, plain or quoted. A very short one would only garble that. */
    public static String scrub(String text, JsonNode secret) {
        for (JsonNode value : secret.path("data")) {
            String plain = new String(Ciphers.fromBase64(value.asText()), UTF_8).strip();
            if (plain.length() >= 4) {
                String quoted = Json.compact(TextNode.valueOf(plain));
                text = text.replace(value.asText(), MASK)
                        .replace(plain, MASK)
                        .replace(quoted.substring(1, quoted.length() - 1), MASK);
            }
        }
        return text;
    }

    /** Empty for binary data. */
    public static Optional<String> textOf(JsonNode value) {
        return Text.ofUtf8(Ciphers.fromBase64(value.asText()));
    }

    private SecretValues() {}
}
