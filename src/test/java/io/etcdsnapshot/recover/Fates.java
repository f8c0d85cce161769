package io.etcdsnapshot.recover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.Result;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;

/** Reads what {@code recover -o json} has printed. */
final class Fates {
    /** Each object's result and notes, by its kind and name. */
    static Map<String, String> fates(Result result) {
        return result.json()
                .path("objects")
                .valueStream()
                .collect(toMap(
                        fate -> fate.path("kind").asText() + "/"
                                + fate.path("name").asText(),
                        fate -> Stream.concat(
                                        Stream.of(fate.path("result")),
                                        fate.path("notes").valueStream())
                                .map(JsonNode::asText)
                                .collect(joining("; "))));
    }

    static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    private Fates() {}
}
