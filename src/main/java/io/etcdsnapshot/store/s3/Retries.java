package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Symptom;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.retries.api.AcquireInitialTokenRequest;
import software.amazon.awssdk.retries.api.AcquireInitialTokenResponse;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RecordSuccessRequest;
import software.amazon.awssdk.retries.api.RecordSuccessResponse;
import software.amazon.awssdk.retries.api.RefreshRetryTokenRequest;
import software.amazon.awssdk.retries.api.RefreshRetryTokenResponse;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.retries.api.RetryToken;
import software.amazon.awssdk.retries.api.TokenAcquisitionFailedException;

/**
 * Retries whatever a server's client, minio-go, retries, and as often. The SDK's own strategies will not do: they stop
 * retrying once enough requests have failed, and have one limit for a busy store and for one that is not there.
 */
record Retries(BackoffStrategy backoff) implements RetryStrategy {
    /** The nine pauses add up to between 6.5 and 13 seconds. */
    static final Retries PATIENT =
            new Retries(BackoffStrategy.exponentialDelayHalfJitter(Duration.ofMillis(200), Duration.ofSeconds(2)));

    private static final int ATTEMPTS = 10;
    private static final int ATTEMPTS_IF_ABSENT = 5;
    private static final Set<Integer> STATUSES = Set.of(408, 429, 499, 500, 502, 503, 504, 520);
    private static final Set<String> CODES = Set.of(
            "RequestError",
            "RequestTimeout",
            "InternalError",
            "ExpiredToken",
            "ExpiredTokenException",
            "SlowDownRead",
            "SlowDownWrite",
            "PriorRequestNotComplete",
            Creation.CONFLICT);
    private static final List<Class<? extends IOException>> ABSENCE = List.of(
            ConnectException.class,
            NoRouteToHostException.class,
            UnknownHostException.class,
            InterruptedIOException.class,
            SSLHandshakeException.class,
            SSLPeerUnverifiedException.class);

    private record Attempt(int number) implements RetryToken {}

    @Override
    public AcquireInitialTokenResponse acquireInitialToken(AcquireInitialTokenRequest request) {
        return AcquireInitialTokenResponse.create(new Attempt(1), Duration.ZERO);
    }

    @Override
    public RefreshRetryTokenResponse refreshRetryToken(RefreshRetryTokenRequest request) {
        Throwable failure = request.failure();
        int next = ((Attempt) request.token()).number() + 1;
        boolean absent = showsAbsence(failure);
        if (!mayPass(failure) || next > (absent ? ATTEMPTS_IF_ABSENT : ATTEMPTS)) {
            throw new TokenAcquisitionFailedException("no further attempt", request.token(), failure);
        }
        Duration pause = backoff.computeDelay(next);
        return RefreshRetryTokenResponse.create(new Attempt(next), absent ? pause.dividedBy(4) : pause);
    }

    static boolean mayPass(Throwable failure) {
        return failure instanceof AwsServiceException refusal
                ? STATUSES.contains(refusal.statusCode())
                        || CODES.contains(Refusals.codeOf(refusal))
                        || refusal.isThrottlingException()
                        || refusal.isClockSkewException() // The SDK signs the next attempt with the store's time.
                : Causes.include(failure, IOException.class);
    }

    /** Whether the store is down, silent or not the right one, as opposed to busy or dropping a connection. */
    private static boolean showsAbsence(Throwable failure) {
        return ABSENCE.stream().anyMatch(type -> Causes.include(failure, type)) || Symptom.NOT_TLS.shows(failure);
    }

    @Override
    public RecordSuccessResponse recordSuccess(RecordSuccessRequest request) {
        return RecordSuccessResponse.create(request.token());
    }

    @Override
    public int maxAttempts() {
        return ATTEMPTS;
    }

    /** Keeps the SDK from adding conditions of its own, which is all that it would want a builder for. */
    @Override
    public boolean useClientDefaults() {
        return false;
    }

    @Override
    public Builder<?, ?> toBuilder() {
        throw new UnsupportedOperationException();
    }
}
