package io.etcdsnapshot.text;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JsonTest {
    @Test
    void aLongTreeComesInPiecesThatMakeTheSameText() {
        List<Integer> numbers = IntStream.range(0, 5000).boxed().toList();
        Function<Integer, JsonNode> form = number -> Json.object().put("name", "<😀&\n".repeat(number % 9));
        var pieces = new ArrayList<String>();
        Json.indented(Json.view(numbers, form), pieces::add);

        assertThat(pieces).hasSizeGreaterThan(2).allMatch(piece -> piece.endsWith("\n"));
        assertThat(String.join("", pieces)).isEqualTo(Json.indented(Json.array(numbers, form)));
    }
}
