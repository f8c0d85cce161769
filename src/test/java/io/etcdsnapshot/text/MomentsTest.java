package io.etcdsnapshot.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MomentsTest {
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2026-03-02T10:00+01:00[Europe/Berlin]");

    @ParameterizedTest
    @CsvSource({
        "2026-03-01T14:00:00Z, 2026-03-01T14:00:00Z",
        "2026-03-01t14:00:00.5-05:00, 2026-03-01T19:00:00.500Z",
        "2026-03-01 14:00, 2026-03-01T13:00:00Z",
        "2026-07-01T14:00:30, 2026-07-01T12:00:30Z",
        "9:30, 2026-03-02T08:30:00Z",
        "yesterday 9:30, 2026-03-01T08:30:00Z",
        "Today 14:00, 2026-03-02T13:00:00Z",
        "14:02:59, 2026-03-01T13:02:59Z",
        "90m, 2026-03-02T07:30:00Z",
        "1h30m, 2026-03-02T07:30:00Z",
        "2d, 2026-02-28T09:00:00Z"
    })
    void eachFormIsRead(String text, Instant expected) {
        assertThat(Moments.parse(text, NOW)).contains(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "90", "-5m", "yesterday", "25:00", "2026-02-30 10:00", "2026-03-01", "14:00 or so"})
    void whatCouldMeanSeveralThingsOrNoneIsRefused(String text) {
        assertThat(Moments.parse(text, NOW)).isEmpty();
    }
}
