package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.YamlText;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The forms that a result can take on stdout. */
public enum OutputFormat {
    TABLE,
    /** A table with more columns. */
    WIDE,
    JSON,
    YAML,
    /** One object's name a line. */
    NAME;

    /** Whether it is for programs to read. */
    public boolean isTree() {
        return this == JSON || this == YAML;
    }

    /** Only the form that is wanted is worked out. A long one may come in several pieces. */
    public void render(Supplier<String> table, Supplier<JsonNode> tree, Consumer<String> out) {
        switch (this) {
            case TABLE, WIDE, NAME -> out.accept(table.get());
            case JSON -> Json.indented(tree.get(), out);
            case YAML -> out.accept(YamlText.of(tree.get()));
        }
    }
}
