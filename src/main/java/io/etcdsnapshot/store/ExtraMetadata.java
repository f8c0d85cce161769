package io.etcdsnapshot.store;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.text.Json;
import java.util.Map;

/** The JSON in which a server stores a copy's extra metadata, in a sidecar or an object. */
public final class ExtraMetadata {
    public static String format(Map<String, String> metadata) {
        return Json.compact(Json.object(metadata));
    }

    /** What cannot be read counts as none, since the copy is as good without it. */
    public static Map<String, String> parse(byte[] json, SnapshotName of, Reporter reporter) {
        JsonNode parsed = Json.parse(json);
        if (!parsed.isObject()) {
            reporter.debug("Going on without the extra metadata of " + of + ": it is not a JSON object");
        }
        return Json.strings(parsed);
    }

    private ExtraMetadata() {}
}
