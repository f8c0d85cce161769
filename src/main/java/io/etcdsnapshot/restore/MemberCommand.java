package io.etcdsnapshot.restore;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What to run on another member's node.
 *
 * @param command as a shell would take it
 * @param file the snapshot's, if it has to be copied there first
 */
public record MemberCommand(String member, String command, Optional<Path> file) {
    public JsonNode json() {
        return Json.object()
                .put("name", member)
                .put("command", command)
                .put("file", file.map(Path::toString).orElse(null));
    }
}
