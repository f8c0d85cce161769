package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.http.Proxies;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;

/** Sends requests to one bucket, within their limits, and turns what goes wrong into a {@link Failure}. */
final class Connection implements AutoCloseable {
    private static final Duration CREDENTIALS_LIMIT = Duration.ofSeconds(30);

    /** The way to the bucket if it is in one region, which decides the host, and with that the proxy. */
    private record Route(S3Client client, Refusals refusals) {}

    private final S3Settings settings;
    private final Host host;
    private final Retries retries;
    private final Credentials credentials;
    private final CircuitBreaker breaker;
    private final Route configured;
    private final Lazy<Route> discovered;

    Connection(S3Settings settings, Host host, Reporter reporter) {
        this(settings, Retries.PATIENT, host, reporter);
    }

    Connection(S3Settings settings, Retries retries, Host host, Reporter reporter) {
        settings.secrets().forEach(reporter::conceal);
        Bucket bucket = settings.bucket();
        Url endpoint = bucket.url();
        if (!bucket.name().matches("[\\w.:-]+")) {
            throw bucket.name().isEmpty()
                    ? Failure.of("s3 bucket name was not set", "name the bucket at " + endpoint + " with --s3-bucket")
                    : Failure.of(
                            "\"" + bucket.name() + "\" is not a bucket's name",
                            "give the bare name to --s3-bucket, and any path to --s3-folder");
        }
        this.settings = settings;
        this.breaker = new CircuitBreaker(host.clock());
        this.host = host;
        this.retries = retries;
        try (Task<Credentials> search = Task.start(() -> Credentials.find(settings.keys(), host, reporter))) {
            this.credentials = search.join(CREDENTIALS_LIMIT)
                    .orElseThrow(() -> Failure.of(
                            "no answer came within " + Text.duration(CREDENTIALS_LIMIT)
                                    + " from the source of the S3 credentials",
                            "check credential_process, or give --s3-access-key and --s3-secret-key"));
        }
        this.configured = route(bucket.region().isBlank() ? S3Settings.DEFAULT_REGION : bucket.region());
        this.discovered = new Lazy<>(
                () -> route(sendBy(configured, Action.LOCATE, s3 -> Regions.discover(s3, bucket))),
                route -> route.client().close(),
                host.clock());
    }

    private Route route(String region) {
        Bucket bucket = settings.bucket();
        Optional<Url> proxy = Proxies.choose(settings.proxy().reveal(), bucket.url(), bucket.host(region), host);
        return new Route(
                Clients.build(bucket, region, credentials.provider(), proxy, retries, host),
                new Refusals(settings, credentials, region, proxy));
    }

    S3Settings settings() {
        return settings;
    }

    void tryAgain() {
        breaker.reset();
    }

    Instant now() {
        return host.clock().instant();
    }

    /** What putting an object takes here. */
    Action put() {
        return settings.writing().lock().isPresent() ? Action.PUT_LOCKED : Action.PUT;
    }

    /** One step, within {@code --s3-timeout}. */
    <T> T step(Action action, Function<S3Client, T> requests) {
        try (Task<T> task = Task.start(() -> send(action, requests))) {
            return await(action.words, task);
        }
    }

    <T> T await(String action, Task<T> task) {
        return task.join(settings.timeout())
                .orElseThrow(() -> breaker.trip(failure(
                        "took more than " + Text.duration(settings.timeout()) + " to " + action,
                        "raise --s3-timeout if the link is merely slow",
                        new TimeoutException())));
    }

    /** Requests with no overall limit, on the caller's thread. */
    <T> T send(Action action, Function<S3Client, T> requests) {
        breaker.check();
        return sendAnyway(action, requests);
    }

    <T> T sendAnyway(Action action, Function<S3Client, T> requests) {
        return sendBy(settings.bucket().region().isBlank() ? discovered.get() : configured, action, requests);
    }

    private <T> T sendBy(Route route, Action action, Function<S3Client, T> requests) {
        try {
            return requests.apply(route.client());
        } catch (AwsServiceException e) {
            throw route.refusals().refusal(action, e);
        } catch (SdkException | IllegalArgumentException e) {
            Interrupted.check();
            throw breaker.trip(route.refusals().silence(e));
        }
    }

    Failure failure(String predicate, String advice, Throwable cause) {
        return configured.refusals().failure(predicate, advice, cause);
    }

    @Override
    public void close() {
        discovered.close();
        configured.client().close();
    }
}
