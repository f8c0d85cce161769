package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.YamlText;
import java.util.List;
import java.util.regex.Pattern;

/** Prints a tree whose one long array is never in memory as a whole. */
final class LongList {
    private static final String MARK = "the-items-go-here";

    private final Screen screen;
    private final OutputFormat format;
    private final String name;
    private final ObjectNode frame;
    private boolean begun;

    /** The frame has an empty array of that name, and the members that come before it. More can be added until the end. */
    LongList(Screen screen, OutputFormat format, ObjectNode frame, String name) {
        this.screen = screen;
        this.format = format;
        this.frame = frame;
        this.name = name;
    }

    void add(JsonNode item) {
        boolean json = format == OutputFormat.JSON;
        screen.print(begun ? (json ? ",\n" : "") : around().getFirst());
        begun = true;
        screen.print(
                json
                        ? Json.sorted(item).indent(8).stripTrailing()
                        : YamlText.of(Json.array(List.of(item), same -> same)));
    }

    void end() {
        screen.print(begun ? around().getLast() : text(format, frame));
    }

    /** The frame's text before its items, and after them. */
    private List<String> around() {
        ObjectNode marked = frame.deepCopy();
        marked.putArray(name).add(MARK);
        String item = format == OutputFormat.JSON ? "        \"" + MARK + "\"" : "- " + MARK + "\n";
        return List.of(text(format, marked).split(Pattern.quote(item), 2));
    }

    /** With its keys in order, as kubectl prints a tree. */
    static String text(OutputFormat format, JsonNode tree) {
        return format == OutputFormat.JSON ? Json.sorted(tree) : YamlText.of(tree);
    }
}
