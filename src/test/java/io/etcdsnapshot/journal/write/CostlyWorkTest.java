package io.etcdsnapshot.journal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.testbed.TestClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CostlyWorkTest {
    @Test
    void aBaseThatFailsAfterFiveMinutesIsSentTenTimesADayAndNotHundreds() {
        var clock = new TestClock(Instant.EPOCH);
        var work = new CostlyWork(clock);
        var attempts = new AtomicInteger();

        while (clock.instant().isBefore(Instant.EPOCH.plus(Duration.ofDays(1)))) {
            assertThatThrownBy(() -> work.run(() -> {
                        attempts.incrementAndGet();
                        clock.advance(Duration.ofMinutes(5));
                        throw Failure.of("it broke off");
                    }))
                    .hasMessage("it broke off");
            clock.advance(Duration.ofMinutes(1));
        }

        assertThat(attempts).hasValue(10);
    }
}
