package io.etcdsnapshot.retention;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.snapshot.Copy;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** One reason to keep snapshots. A snapshot stays if any rule keeps it. */
public sealed interface KeepRule {
    /** A count that stands for all there are. */
    int UNLIMITED = Integer.MAX_VALUE;

    /**
     * Chooses among the eligible ones of {@code newestFirst}. It asks {@code eligible} only about those that it
     * would choose, since the answer may cost a request.
     */
    Map<Copy, Reason> choose(List<Copy> newestFirst, Predicate<Copy> eligible, ZoneId zone);

    private static Map<Copy, Reason> first(int count, List<Copy> copies, Predicate<Copy> eligible, KeepRule rule) {
        return copies.stream().filter(eligible).limit(count).collect(toMap(s -> s, _ -> new Reason.ChosenBy(rule)));
    }

    record Newest(int count) implements KeepRule {
        @Override
        public Map<Copy, Reason> choose(List<Copy> newestFirst, Predicate<Copy> eligible, ZoneId zone) {
            return first(count, newestFirst, eligible, this);
        }
    }

    /** As {@link Newest}, but a rule like those below: beside it, no count applies by default. */
    record Last(int count) implements KeepRule {
        @Override
        public Map<Copy, Reason> choose(List<Copy> newestFirst, Predicate<Copy> eligible, ZoneId zone) {
            return first(count, newestFirst, eligible, this);
        }
    }

    /** As in restic, the span reaches back from the newest snapshot, so nothing ages out while backups fail. */
    record Within(String text, Period days, Duration hours) implements KeepRule {
        private static final Pattern PART = Pattern.compile("(\\d{1,5})([ymwdh])");

        /** Reads restic's notation, such as {@code 1y6m2d12h}, where {@code m} is months. */
        public static Optional<Within> parse(String text) {
            if (text.length() > 30 || !PART.matcher(text).replaceAll("").isEmpty()) {
                return Optional.empty();
            }
            Period days = Period.ZERO;
            Duration hours = Duration.ZERO;
            for (MatchResult part : PART.matcher(text).results().toList()) {
                int count = Integer.parseInt(part.group(1));
                switch (part.group(2)) {
                    case "y" -> days = days.plusYears(count);
                    case "m" -> days = days.plusMonths(count);
                    case "w" -> days = days.plusDays(7L * count);
                    case "d" -> days = days.plusDays(count);
                    default -> hours = hours.plusHours(count);
                }
            }
            return days.isZero() && hours.isZero() ? Optional.empty() : Optional.of(new Within(text, days, hours));
        }

        @Override
        public Map<Copy, Reason> choose(List<Copy> newestFirst, Predicate<Copy> eligible, ZoneId zone) {
            Instant start = newestFirst.stream()
                    .filter(eligible)
                    .findFirst()
                    .map(newest -> newest.created()
                            .atZone(zone)
                            .minus(days)
                            .minus(hours)
                            .toInstant())
                    .orElse(Instant.MAX);
            return newestFirst.stream()
                    .filter(s -> s.created().isAfter(start))
                    .collect(toMap(s -> s, _ -> new Reason.ChosenBy(this)));
        }
    }

    /**
     * The last snapshot of each of the last {@code count} periods that have one. As in restic, the oldest snapshot
     * stays too while there are fewer such periods.
     */
    record Calendar(Cadence cadence, int count) implements KeepRule {

        @Override
        public Map<Copy, Reason> choose(List<Copy> newestFirst, Predicate<Copy> eligible, ZoneId zone) {
            var chosen = new HashMap<Copy, Reason>();
            var periods = new HashSet<LocalDateTime>();
            for (Copy copy : newestFirst) {
                LocalDateTime period = cadence.periodOf(LocalDateTime.ofInstant(copy.created(), zone));
                if (chosen.size() < count && !periods.contains(period) && eligible.test(copy)) {
                    periods.add(period);
                    chosen.put(copy, new Reason.ChosenBy(this));
                }
            }
            if (chosen.size() < count) {
                newestFirst.reversed().stream()
                        .filter(eligible)
                        .findFirst()
                        .ifPresent(oldest -> chosen.putIfAbsent(oldest, new Reason.Oldest(cadence)));
            }
            return chosen;
        }
    }

    enum Cadence {
        HOURLY,
        DAILY,
        WEEKLY,
        MONTHLY,
        YEARLY;

        LocalDateTime periodOf(LocalDateTime time) {
            return switch (this) {
                case HOURLY -> time.truncatedTo(ChronoUnit.HOURS);
                case DAILY -> time.truncatedTo(ChronoUnit.DAYS);
                case WEEKLY -> time.truncatedTo(ChronoUnit.DAYS).with(DayOfWeek.MONDAY);
                case MONTHLY -> time.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1);
                case YEARLY -> time.truncatedTo(ChronoUnit.DAYS).withDayOfYear(1);
            };
        }
    }
}
