package io.etcdsnapshot.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.testbed.TestClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class LazyTest {
    private final TestClock clock = new TestClock(Instant.EPOCH);
    private final AtomicInteger attempts = new AtomicInteger();

    @Test
    void nothingIsMadeUntilItIsWantedAndThenOnlyOnce() {
        var disposed = new ArrayList<Integer>();
        new Lazy<>(attempts::incrementAndGet, disposed::add, clock).close();
        assertThat(attempts).hasValue(0);

        try (var lazy = new Lazy<>(attempts::incrementAndGet, disposed::add, clock)) {
            assertThat(List.of(lazy.get(), lazy.get())).containsExactly(1, 1);
            assertThat(disposed).isEmpty();
        }
        assertThat(disposed).containsExactly(1);
    }

    @Test
    void aFailureStandsForAMinuteAndThenGetsAnotherTry() {
        Failure down = Failure.of("down");
        Supplier<String> flaky = () -> {
            if (attempts.incrementAndGet() == 1) {
                throw down;
            }
            return "up";
        };
        var lazy = new Lazy<>(flaky, _ -> {}, clock);

        assertThatThrownBy(lazy::get).isSameAs(down);
        clock.advance(Duration.ofSeconds(59));
        assertThatThrownBy(lazy::get).isSameAs(down);
        clock.advance(Duration.ofSeconds(1));

        assertThat(lazy.get()).isEqualTo("up");
    }

    @Test
    void whatIsFinishedAfterTheCloseIsDisposedOfToo() {
        var made = new CompletableFuture<String>();
        var disposed = new CompletableFuture<String>();
        var lazy = new Lazy<>(made::join, disposed::complete, clock);
        Task<String> task = lazy.start();

        lazy.close();
        made.complete("late");
        task.join();

        assertThat(disposed).isCompletedWithValue("late");
    }
}
