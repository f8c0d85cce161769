package io.etcdsnapshot.store.s3;

import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.http.Proxies;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.blob.Transient;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;

/** Sends requests to one bucket, once each, and turns what goes wrong into a {@link Failure}. */
final class Connection implements AutoCloseable {
    private static final Duration CREDENTIALS_LIMIT = Duration.ofSeconds(30);

    /** Credentials that were refused are looked up again, but no more often than this. */
    private static final Duration CREDENTIALS_REST = Duration.ofSeconds(5);

    @FunctionalInterface
    interface Request<T> {
        T sendTo(S3Client s3) throws IOException;
    }

    /** The way to the bucket if it is in one region, which decides the host, and with that the proxy. */
    private record Route(S3Client client, String region, Optional<Url> proxy) {}

    private record Found(Credentials credentials, Instant time) {}

    private final S3Settings settings;
    private final Host host;
    private final Reporter reporter;
    private final Route configured;

    private volatile Found found;
    private volatile boolean refused;
    private volatile @Nullable Route discovered;

    Connection(S3Settings settings, Host host, Reporter reporter) {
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
        this.host = host;
        this.reporter = reporter;
        this.found = findCredentials(settings, host, reporter);
        this.configured = route(bucket.region().isBlank() ? S3Settings.DEFAULT_REGION : bucket.region());
    }

    private static Found findCredentials(S3Settings settings, Host host, Reporter reporter) {
        try (Task<Credentials> search = Task.start(() -> Credentials.find(settings.keys(), host, reporter))) {
            return new Found(
                    search.join(CREDENTIALS_LIMIT)
                            .orElseThrow(() -> Failure.of(
                                    "no answer came within " + Text.duration(CREDENTIALS_LIMIT)
                                            + " from the source of the S3 credentials",
                                    "check credential_process, or give --s3-access-key and --s3-secret-key")),
                    host.clock().instant());
        }
    }

    private Route route(String region) {
        Bucket bucket = settings.bucket();
        Optional<Url> proxy = Proxies.choose(settings.proxy().reveal(), bucket.url(), bucket.host(region), host);
        return new Route(
                Clients.build(bucket, region, () -> found.credentials().resolve(), proxy, host), region, proxy);
    }

    S3Settings settings() {
        return settings;
    }

    /** What putting an object takes here. */
    Action put() {
        return settings.writing().lock().isPresent() ? Action.PUT_LOCKED : Action.PUT;
    }

    <T> T send(Action action, Request<T> request) {
        return sendBy(currentRoute(), action, request);
    }

    private synchronized Route currentRoute() {
        if (refused
                && Duration.between(found.time(), host.clock().instant()).abs().compareTo(CREDENTIALS_REST) > 0) {
            found = findCredentials(settings, host, reporter);
            refused = false;
        }
        if (discovered == null && settings.bucket().region().isBlank()) {
            discovered = route(sendBy(configured, Action.LOCATE, s3 -> Regions.discover(s3, settings.bucket())));
        }
        return requireNonNullElse(discovered, configured);
    }

    private <T> T sendBy(Route route, Action action, Request<T> request) {
        try {
            T result = request.sendTo(route.client());
            Heartbeat.current().run();
            return result;
        } catch (AwsServiceException e) {
            refused |= e.statusCode() < 500;
            Failure refusal = refusals(route).refusal(action, e);
            throw Refusals.mayPass(e) ? Transient.Kind.BUSY.of(refusal) : refusal;
        } catch (SdkException | IllegalArgumentException | IOException e) {
            Interrupted.check();
            throw Transient.unanswered(refusals(route).silence(e));
        }
    }

    private Refusals refusals(Route route) {
        return new Refusals(settings, found.credentials(), route.region(), route.proxy());
    }

    Failure failure(String predicate, String advice, Throwable cause) {
        return refusals(configured).failure(predicate, advice, cause);
    }

    @Override
    public void close() {
        Stream.of(configured, discovered)
                .filter(Objects::nonNull)
                .forEach(route -> route.client().close());
    }
}
