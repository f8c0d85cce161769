package io.etcdsnapshot.store.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.retries.api.AcquireInitialTokenRequest;
import software.amazon.awssdk.retries.api.RefreshRetryTokenRequest;
import software.amazon.awssdk.retries.api.RetryToken;
import software.amazon.awssdk.retries.api.TokenAcquisitionFailedException;

class RetriesTest {
    private static List<Duration> pausesAfter(IOException cause) {
        var pauses = new ArrayList<Duration>();
        RetryToken token = Retries.PATIENT
                .acquireInitialToken(AcquireInitialTokenRequest.create(""))
                .token();
        try {
            while (true) {
                var next = Retries.PATIENT.refreshRetryToken(RefreshRetryTokenRequest.builder()
                        .token(token)
                        .failure(SdkClientException.create("", cause))
                        .build());
                pauses.add(next.delay());
                token = next.token();
            }
        } catch (TokenAcquisitionFailedException _) {
            return pauses;
        }
    }

    @Test
    void aStoreInTroubleIsGivenSeveralSeconds() {
        List<Duration> pauses = pausesAfter(new SocketException("Connection reset"));

        assertThat(pauses).hasSize(9);
        assertThat(pauses.stream().mapToLong(Duration::toMillis).sum()).isBetween(6_500L, 13_000L);
    }

    @Test
    void oneThatIsDownOrSilentIsGivenUpSooner() {
        for (IOException cause : List.of(new ConnectException(), new SocketTimeoutException())) {
            List<Duration> pauses = pausesAfter(cause);

            assertThat(pauses).hasSize(4);
            assertThat(pauses.stream().mapToLong(Duration::toMillis).sum()).isLessThanOrEqualTo(750);
        }
    }
}
