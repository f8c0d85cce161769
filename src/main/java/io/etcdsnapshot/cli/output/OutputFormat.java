package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.text.Json;
import java.util.function.Supplier;

/** The forms that a result can take on stdout. */
public enum OutputFormat {
    TABLE,
    JSON,
    YAML;

    public static OutputFormat of(String name) {
        return switch (name) {
            case "table", "" -> TABLE;
            case "json" -> JSON;
            case "yaml" -> YAML;
            default -> throw Failure.usage("invalid output format: " + name, "use table, json or yaml");
        };
    }

    /** Only the form that is wanted is worked out. */
    public String render(Supplier<String> table, Supplier<JsonNode> tree) {
        return switch (this) {
            case TABLE -> table.get();
            case JSON -> Json.indented(tree.get());
            case YAML -> YamlText.of(tree.get());
        };
    }
}
