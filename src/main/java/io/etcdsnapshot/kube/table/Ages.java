package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.UNKNOWN;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** Spans of time as kubectl's tables write them, counted back from the moment that is shown. */
public record Ages(Instant moment) {
    /** A snapshot is dated by its start, and nodes' clocks differ, so an object can seem a little younger than that. */
    private static final Duration SLACK = Duration.ofSeconds(30);

    /** Of a time in RFC 3339. */
    String of(JsonNode time) {
        if (time.asText("").isEmpty()) {
            return UNKNOWN;
        }
        return instantOf(time)
                .map(then -> Duration.between(then, moment))
                .filter(age -> !age.plus(SLACK).isNegative())
                .map(Ages::written)
                .orElse("<invalid>");
    }

    static Optional<Instant> instantOf(JsonNode time) {
        try {
            return Optional.of(Instant.parse(time.asText()));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    /** With two or three digits that matter. */
    static String written(Duration span) {
        if (span.toSeconds() < 120) {
            return Math.max(0, span.toSeconds()) + "s";
        } else if (span.toMinutes() < 180) {
            return span.toMinutes() + "m" + part(span.toMinutes() < 10, span.toSecondsPart(), "s");
        } else if (span.toHours() < 48) {
            return span.toHours() + "h" + part(span.toHours() < 8, span.toMinutesPart(), "m");
        } else if (span.toDays() < 2 * 365) {
            return span.toDays() + "d" + part(span.toDays() < 8, span.toHoursPart(), "h");
        }
        return span.toDays() / 365 + "y" + part(span.toDays() < 8 * 365, span.toDays() % 365, "d");
    }

    private static String part(boolean matters, long count, String unit) {
        return matters && count > 0 ? count + unit : "";
    }
}
