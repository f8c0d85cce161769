package io.etcdsnapshot.kube.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgesTest {
    @ParameterizedTest
    @CsvSource({
        "PT-31S,<invalid>",
        "PT-1S,0s",
        "PT119S,119s",
        "PT2M,2m",
        "PT9M59S,9m59s",
        "PT10M59S,10m",
        "PT179M,179m",
        "PT3H1M,3h1m",
        "PT8H1M,8h",
        "PT47H,47h",
        "P2DT1H,2d1h",
        "P8DT1H,8d",
        "P729D,729d",
        "P731D,2y1d",
        "P2921D,8y"
    })
    void anAgeIsAsOfTheMomentAndWrittenAsKubectlDoes(Duration age, String written) {
        Instant moment = Instant.parse("2026-03-01T14:00:00Z");
        assertThat(new Ages(moment).of(TextNode.valueOf(moment.minus(age).toString())))
                .isEqualTo(written);
    }
}
