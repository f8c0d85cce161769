package io.etcdsnapshot.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ScreenTest {
    private static String printed(Map<String, String> environment, boolean terminal, Consumer<Screen> work) {
        var out = new ByteArrayOutputStream();
        Path root = Path.of("/");
        try (var screen = new Screen(
                out, terminal, Table.ANY_WIDTH, new Host(environment, root, root, root, true, Clock.systemUTC()))) {
            work.accept(screen);
        }
        return out.toString(UTF_8);
    }

    @Test
    void coloursAreForATerminalThatWantsThem() {
        Consumer<Screen> red = screen -> screen.print(screen.paint(Screen.Colour.RED, "gone"));

        assertThat(printed(Map.of(), true, red)).isEqualTo("\033[31mgone\033[0m");
        assertThat(List.of(printed(Map.of(), false, red), printed(Map.of("NO_COLOR", "1"), true, red)))
                .containsOnly("gone");
    }

    @Property(seed = "13", tries = 300)
    void aLongListReadsBackAsTheTreeThatItWas(@ForAll @Size(max = 3) List<@From("texts") String> texts)
            throws IOException {
        ObjectNode whole = Json.object().put("a", "first").put("z", "last");
        texts.forEach(text -> whole.withArrayProperty("items").addObject().put(text, text));
        whole.withArrayProperty("items");

        for (OutputFormat format : List.of(OutputFormat.JSON, OutputFormat.YAML)) {
            String text = printed(Map.of(), false, screen -> {
                ObjectNode frame = whole.deepCopy();
                frame.putArray("items");
                var list = new LongList(screen, format, frame, "items");
                whole.path("items").forEach(list::add);
                list.end();
            });
            assertThat((format == OutputFormat.JSON ? new ObjectMapper() : new YAMLMapper()).readTree(text))
                    .as(text)
                    .isEqualTo(whole);
        }
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.strings()
                .withChars("a1 \n\r\t:#-.'\"\\|é\033\u007f\u0085\u2028\ufeff")
                .ofMaxLength(6);
    }
}
