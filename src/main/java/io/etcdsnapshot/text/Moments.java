package io.etcdsnapshot.text;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;

/** Reads a point in time as an operator would write it. */
public final class Moments {
    private static final DateTimeFormatter FORMS = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .optionalStart()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("['T'][ ]")
            .optionalEnd()
            .appendPattern("H:mm")
            .optionalStart()
            .appendPattern(":ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .optionalEnd()
            .appendPattern("[XXX]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    /** RFC 3339, a local date and time, a time of day within the last 24 hours, one of {@code yesterday} or {@code today}, an age, or {@code now}. */
    public static Optional<Instant> parse(String text, ZonedDateTime now) {
        return GoValues.duration(text.equals("now") ? "0" : text)
                .map(now.toInstant()::minus)
                .or(() -> onTheClock(withDate(text, now.toLocalDate()), now));
    }

    private static String withDate(String text, LocalDate today) {
        return text.replaceFirst("(?i)^yesterday +", today.minusDays(1) + " ")
                .replaceFirst("(?i)^today +", today + " ");
    }

    private static Optional<Instant> onTheClock(String text, ZonedDateTime now) {
        TemporalAccessor parts;
        try {
            parts = FORMS.parse(text);
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
        ZonedDateTime today =
                now.withZoneSameInstant(requireNonNullElse(parts.query(TemporalQueries.zone()), now.getZone()));
        LocalDate date = parts.query(TemporalQueries.localDate());
        ZonedDateTime then =
                ZonedDateTime.of(requireNonNullElse(date, today.toLocalDate()), LocalTime.from(parts), today.getZone());
        return Optional.of((date == null && then.isAfter(now) ? then.minusDays(1) : then).toInstant());
    }

    private Moments() {}
}
