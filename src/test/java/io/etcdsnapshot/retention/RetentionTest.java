package io.etcdsnapshot.retention;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RetentionTest {
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2026-03-31T12:00:00+02:00[Europe/Berlin]");

    private static boolean isWhole(Copy snapshot) {
        return Checksum.isPlausibleSize(snapshot.size());
    }

    private static Copy at(Instant time, boolean whole) {
        return Copy.found(
                StoreId.LOCAL, SnapshotName.of("a", "n1", time, List.of()), "", whole ? 4128 : 7, Instant.EPOCH);
    }

    private static List<Copy> kept(Retention retention, List<Copy> snapshots) {
        return retention.decide(snapshots, RetentionTest::isWhole, NOW).stream()
                .filter(Decision::keep)
                .map(Decision::copy)
                .toList();
    }

    @Provide
    Arbitrary<List<Copy>> histories() {
        Arbitrary<Instant> times = Arbitraries.integers()
                .between(-6, 3000)
                .map(hours -> NOW.toInstant().minusSeconds(hours * 2711L));
        return Combinators.combine(times, Arbitraries.of(true, true, false))
                .as(RetentionTest::at)
                .list()
                .uniqueElements(Copy::name)
                .ofMaxSize(40);
    }

    @Provide
    Arbitrary<Retention> policies() {
        Arbitrary<KeepRule> calendar = Combinators.combine(
                        Arbitraries.of(KeepRule.Cadence.class),
                        Arbitraries.integers().between(1, 6))
                .as(KeepRule.Calendar::new);
        Arbitrary<KeepRule> within = Arbitraries.of("1h", "3d", "1m")
                .map(span -> KeepRule.Within.parse(span).orElseThrow());
        return Combinators.combine(
                        Arbitraries.integers().between(-1, 6),
                        Arbitraries.oneOf(calendar, within).list().ofMaxSize(3))
                .as(Retention::of);
    }

    @Property(seed = "1", tries = 300)
    void noPolicyRemovesTheNewestWholeSnapshotOrOneFromTheFuture(
            @ForAll("histories") List<Copy> history, @ForAll("policies") Retention retention) {
        Map<Boolean, List<Copy>> future = history.stream()
                .collect(Collectors.partitioningBy(
                        snapshot -> snapshot.created().isAfter(NOW.plusHours(1).toInstant())));
        assertThat(kept(retention, history))
                .containsAll(future.get(true))
                .containsAll(future.get(false).stream().filter(RetentionTest::isWhole).max(Copy.OLDEST_FIRST).stream()
                        .toList());
    }

    @Property(seed = "2", tries = 300)
    void damagedFilesNeverCostAWholeOne(
            @ForAll("histories") List<Copy> history, @ForAll("policies") Retention retention) {
        assertThat(kept(retention, history))
                .containsAll(kept(
                        retention,
                        history.stream().filter(RetentionTest::isWhole).toList()));
    }

    @Property(seed = "3", tries = 300)
    void pruningAgainOrInAnotherOrderChangesNothing(
            @ForAll("histories") List<Copy> history, @ForAll("policies") Retention retention) {
        List<Copy> once = kept(retention, history);
        assertThat(kept(retention, once)).isEqualTo(once).isEqualTo(kept(retention, history.reversed()));
    }

    @Property(seed = "4", tries = 300)
    void aCountKeepsTheNewestAndTheNewestWholeAndNoMore(
            @ForAll("histories") List<Copy> history, @ForAll @IntRange(min = -2, max = 8) int count) {
        List<Copy> past = history.stream()
                .filter(snapshot -> !snapshot.isFromTheFuture(NOW.toInstant()))
                .sorted(Copy.OLDEST_FIRST.reversed())
                .toList();
        List<Copy> expected = count < 1
                ? past
                : Stream.concat(
                                past.stream().limit(count),
                                past.stream().filter(RetentionTest::isWhole).limit(count))
                        .distinct()
                        .toList();
        assertThat(kept(Retention.of(count, List.of()), past)).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Property(seed = "5", tries = 200)
    void everySnapshotGetsOneDecisionWithAReason(
            @ForAll("histories") List<Copy> history, @ForAll("policies") Retention retention) {
        assertThat(retention.decide(history, RetentionTest::isWhole, NOW))
                .allMatch(decision -> !decision.reasons().isEmpty())
                .map(Decision::copy)
                .containsExactlyInAnyOrderElementsOf(history);
    }

    @ParameterizedTest
    @CsvSource({
        "HOURLY,2,03-30T00:50 03-29T23:30",
        "DAILY,3,03-30T00:50 03-29T23:30 03-23T10:00",
        "WEEKLY,3,03-30T00:50 03-29T23:30 02-28T09:00",
        "MONTHLY,2,03-30T00:50 02-28T09:00",
        "MONTHLY,3,03-30T00:50 02-28T09:00 02-01T08:00"
    })
    void calendarRulesKeepTheLastOfEachLocalPeriodThatHasOne(KeepRule.Cadence cadence, int count, String expected) {
        assertThat(kept(
                        Retention.of(0, List.of(new KeepRule.Calendar(cadence, count))),
                        local("03-30T00:50 03-30T00:10 03-29T23:30 03-23T10:00 02-28T09:00 02-01T08:00")))
                .isEqualTo(local(expected).reversed());
    }

    @Test
    void theYearlyRuleKeepsTheLastOfEachYearAndTheLastRuleTheNewest() {
        List<Copy> history = Stream.of(
                        "2023-06-01",
                        "2024-01-01",
                        "2024-12-31",
                        "2025-01-01",
                        "2025-07-01",
                        "2026-01-05",
                        "2026-02-05")
                .map(day -> at(Instant.parse(day + "T12:00:00Z"), true))
                .toList();

        assertThat(kept(Retention.of(0, List.of(new KeepRule.Calendar(KeepRule.Cadence.YEARLY, 3))), history))
                .containsExactly(history.get(2), history.get(4), history.get(6));
        assertThat(kept(Retention.of(0, List.of(new KeepRule.Last(2))), history))
                .isEqualTo(history.subList(5, 7));
    }

    @Test
    void theSpanReachesBackFromTheNewestSnapshotNotFromNow() {
        assertThat(kept(
                        Retention.of(0, List.of(KeepRule.Within.parse("1m2h").orElseThrow())),
                        local("01-01T09:00 01-01T11:00 02-01T12:00")))
                .isEqualTo(local("01-01T11:00 02-01T12:00"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "7", "0d", "1.5h", "-1d", "30s", "d"})
    void aSpanThatIsNotResticsIsRefused(String text) {
        assertThat(KeepRule.Within.parse(text)).isEmpty();
    }

    private static List<Copy> local(String times) {
        return Stream.of(times.split(" "))
                .map(time -> at(
                        LocalDateTime.parse("2026-" + time)
                                .atZone(NOW.getZone())
                                .toInstant(),
                        true))
                .toList();
    }
}
