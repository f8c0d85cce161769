package io.etcdsnapshot.store.blob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.testbed.Reports;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RetriesTest {
    private final List<Duration> pauses = new ArrayList<>();

    private final Retries retries = new Retries(LinkLimits.USUAL, pauses::add, new Reports());

    private Duration waitedFor(StoreLink.Purpose purpose, Failure failure) {
        assertThatThrownBy(() -> retries.run(purpose, () -> {
                    throw failure;
                }))
                .isSameAs(failure);
        return pauses.stream().reduce(Duration.ZERO, Duration::plus);
    }

    private static Failure unanswered(IOException cause) {
        return Transient.unanswered(Failure.of("no answer", cause));
    }

    @Test
    void aStoreInTroubleIsGivenSeveralSeconds() {
        assertThat(waitedFor(StoreLink.Purpose.ASK, unanswered(new SocketException("Connection reset")))
                        .toMillis())
                .isBetween(6_500L, 13_000L);
        assertThat(pauses).hasSize(9);
    }

    @ParameterizedTest
    @EnumSource
    void oneThatHasNeverAnsweredIsGivenUpAtOnce(StoreLink.Purpose purpose) {
        assertThat(waitedFor(purpose, unanswered(new ConnectException())).toMillis())
                .isLessThanOrEqualTo(750);
        assertThat(pauses).hasSize(4);
    }

    @Test
    void aTransferWaitsTenMinutesForALinkThatHasDroppedAndBacksOff() {
        var _ = retries.run(StoreLink.Purpose.ASK, () -> true);

        assertThat(waitedFor(StoreLink.Purpose.TRANSFER, unanswered(new ConnectException()))
                        .toSeconds())
                .isBetween(599L, 630L);
        assertThat(pauses).hasSizeLessThan(50).allMatch(pause -> pause.toSeconds() <= 30);
    }

    @Test
    void neitherARefusalNorACallThatHangsInTheKernelIsTriedAgain() {
        var _ = retries.run(StoreLink.Purpose.ASK, () -> true);

        assertThat(waitedFor(StoreLink.Purpose.TRANSFER, Failure.of("denied"))).isZero();
        assertThat(waitedFor(StoreLink.Purpose.TRANSFER, Transient.Kind.HUNG.of(Failure.of("hung"))))
                .isZero();
    }

    @Test
    void theRateIsSharedAndUnusedTimeIsNotSavedUp() {
        var limit = new RateLimit(1000);
        long later = System.nanoTime() + Duration.ofHours(1).toNanos();

        assertThat(limit.reserve(1000, later)).isEqualTo(Duration.ofMillis(950));
        assertThat(limit.reserve(500, later)).isEqualTo(Duration.ofMillis(1450));
    }
}
