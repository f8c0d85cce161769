package io.etcdsnapshot.recover.window;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toUnmodifiableSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;

/** The objects that a revert writes. Others may be changed in the same seconds, and its way back leaves those alone. */
public record ObjectList(Set<String> paths) {
    private static final int VERSION = 1;

    public static ObjectList of(Stream<ObjectKey> keys) {
        return new ObjectList(keys.map(ObjectKey::path).collect(toUnmodifiableSet()));
    }

    public static ObjectList read(Path file) {
        try (InputStream text = Files.newInputStream(file)) {
            JsonNode list = Json.parseWithoutArrays(null, text);
            if (list.path("version").asInt() != VERSION || !list.path("objects").isArray()) {
                throw Failure.usage(
                        file + " is no list of objects that this release's revert has written",
                        "run the command that the revert has printed");
            }
            return new ObjectList(
                    list.path("objects").valueStream().map(JsonNode::asText).collect(toUnmodifiableSet()));
        } catch (IOException e) {
            throw Failure.cannot("read", file, e);
        }
    }

    public boolean has(ObjectKey key) {
        return paths.contains(key.path());
    }

    byte[] text() {
        return Json.indented(Json.object()
                        .put("version", VERSION)
                        .set("objects", Json.array(paths.stream().sorted().toList())))
                .getBytes(UTF_8);
    }
}
