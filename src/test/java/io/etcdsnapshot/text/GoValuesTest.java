package io.etcdsnapshot.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GoValuesTest {
    @ParameterizedTest
    @CsvSource({
        "0, PT0S",
        "0s, PT0S",
        "00m, PT0S",
        "1h30m, PT1H30M",
        "1.5s, PT1.5S",
        ".5m, PT30S",
        "5.m, PT5M",
        "0.29h, PT17M24S",
        "1.1d, PT26H24M",
        "010s, PT10S",
        "3µs7ns, PT0.000003007S",
        "4611686018427387903ns, PT4611686018.427387903S"
    })
    void aDurationIsReadAsGoReadsIt(String text, Duration expected) {
        assertThat(GoValues.duration(text)).contains(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "5", "s", ".s", "1h 5m", "-1s", "1e3s", "1.2.3s", "1h5", "1w"})
    void whatIsNoDurationIsRefused(String text) {
        assertThat(GoValues.duration(text)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"4611686018427387904ns", "99999999999999999999ns", "999999999999d", "50000d50000d", "53375.999d"
            })
    void aDurationThatCouldOverflowIsRefused(String text) {
        assertThat(GoValues.duration(text)).isEmpty();
    }
}
