package io.etcdsnapshot.store.s3;

import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Text;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.net.ssl.SSLPeerUnverifiedException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;

/** Sends requests to one bucket, and words what goes wrong: the endpoint, the bucket, the cause and the way out. */
final class Connection implements AutoCloseable {
    private static final Duration CREDENTIALS_LIMIT = Duration.ofSeconds(30);

    private final S3Settings settings;
    private final Credentials credentials;
    private final Optional<URI> proxy;
    private final S3Client client;
    private final CircuitBreaker breaker;

    Connection(S3Settings settings, Host host, Reporter reporter) {
        settings.secrets().forEach(reporter::conceal);
        Bucket bucket = settings.bucket();
        URI endpoint = bucket.uri();
        if (!bucket.name().matches("[\\w.:-]+")) {
            throw bucket.name().isEmpty()
                    ? Failure.of("s3 bucket name was not set", "name the bucket at " + endpoint + " with --s3-bucket")
                    : Failure.of(
                            "\"" + bucket.name() + "\" is not a bucket's name",
                            "give the bare name to --s3-bucket, and any path to --s3-folder");
        }
        this.settings = settings;
        this.breaker = new CircuitBreaker(host.clock());
        this.proxy = Proxies.choose(settings.proxy().reveal(), endpoint, host);
        try (Task<Credentials> search = Task.start(() -> Credentials.find(settings.keys(), host, reporter))) {
            this.credentials = search.join(CREDENTIALS_LIMIT)
                    .orElseThrow(() -> Failure.of(
                            "no answer came within " + Text.duration(CREDENTIALS_LIMIT)
                                    + " from the source of the S3 credentials",
                            "check credential_process, or give --s3-access-key and --s3-secret-key"));
        }
        this.client = Clients.build(bucket, credentials.provider(), proxy, host);
    }

    S3Settings settings() {
        return settings;
    }

    /** One step, within {@code --s3-timeout}. */
    <T> T step(String action, Function<S3Client, T> requests) {
        try (Task<T> task = Task.start(() -> send(action, requests))) {
            return await(action, task);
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
    <T> T send(String action, Function<S3Client, T> requests) {
        breaker.check();
        return sendAnyway(action, requests);
    }

    <T> T sendAnyway(String action, Function<S3Client, T> requests) {
        try {
            return requests.apply(client);
        } catch (AwsServiceException e) {
            throw refusal(action, e);
        } catch (SdkException | IllegalArgumentException e) {
            Interrupted.check();
            throw breaker.trip(silence(e));
        }
    }

    Failure failure(String predicate, String advice, Throwable cause) {
        Bucket bucket = settings.bucket();
        return Failure.of(
                scrubbed("S3 bucket " + bucket.name() + " at " + bucket.uri() + " " + predicate),
                scrubbed(advice),
                cause);
    }

    /** A failure may end up in a record, and a store's words may repeat a key. */
    private String scrubbed(String text) {
        for (Secret secret : settings.secrets()) {
            text = secret.scrub(text);
        }
        return text;
    }

    static String codeOf(AwsServiceException e) {
        return requireNonNullElse(e.awsErrorDetails().errorCode(), "HTTP " + e.statusCode());
    }

    private Failure refusal(String action, AwsServiceException e) {
        String code = codeOf(e);
        String said = requireNonNullElse(e.awsErrorDetails().errorMessage(), "no reason given")
                .replaceFirst("\\.$", "");
        Optional<String> region = e.awsErrorDetails()
                .sdkHttpResponse()
                .firstMatchingHeader("x-amz-bucket-region")
                .or(() -> Pattern.compile("expecting '([\\w-]+)'")
                        .matcher(said)
                        .results()
                        .map(found -> found.group(1))
                        .findFirst());
        String ours = settings.bucket().region();
        String why = " (" + code + ")";
        return switch (code) {
            case "NoSuchBucket" -> failure("does not exist" + why, "create it, or correct --s3-bucket", e);
            case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId", "ExpiredToken" ->
                failure(
                        "did not accept " + credentials.source() + why,
                        "check --s3-access-key, --s3-secret-key and --s3-session-token",
                        e);
            case "RequestTimeTooSkewed" -> failure("disagrees with this machine's clock" + why, "correct the clock", e);
            case "AuthorizationHeaderMalformed",
                    "PermanentRedirect",
                    "InvalidRegion",
                    "IllegalLocationConstraintException",
                    "HTTP 301" ->
                failure(
                        "is not in region " + ours + why,
                        "set --s3-region " + region.orElse("to the bucket's region"),
                        e);
            case "AccessDenied", "HTTP 403" ->
                failure(
                        "denied the right to " + action + why,
                        credentials.isAnonymous()
                                ? "no credentials were found, so give --s3-access-key and --s3-secret-key"
                                : "grant it to " + credentials.source() + " for "
                                        + settings.bucket().locationPrefix(),
                        e);
            case "HTTP 407" ->
                failure(
                        "is behind a proxy that refused our login" + why,
                        "check the user and password in the proxy's URL",
                        e);
            default ->
                failure(
                        "failed to " + action + " (" + code + ": " + said + ")",
                        e.statusCode() >= 500 && e.statusCode() != 501
                                ? "try again when the store is healthy"
                                : "check the --s3 options, above all the scheme and --s3-region (now " + ours + ")",
                        e);
        };
    }

    private Failure silence(Throwable e) {
        String through = proxy.map(
                        url -> " through the proxy " + url.getHost() + (url.getPort() > 0 ? ":" + url.getPort() : ""))
                .orElse("");
        if (Causes.include(e, CertificateException.class) || Causes.include(e, SSLPeerUnverifiedException.class)) {
            return failure(
                    "has a certificate that we do not trust (" + Causes.rootMessage(e) + ")",
                    "name its CA with --s3-endpoint-ca, and use a host name that it carries",
                    e);
        } else if (Symptom.NOT_TLS.shows(e)) {
            return failure("does not speak TLS", "add --s3-insecure for plain HTTP", e);
        } else if (Causes.include(e, UnknownHostException.class)) {
            return failure(
                    "cannot be reached" + through + ", because a host name does not resolve",
                    "check --s3-endpoint and --s3-bucket-lookup-type",
                    e);
        }
        String cause = Symptom.CONNECTION_REFUSED.shows(e) ? "connection refused" : Causes.rootMessage(e);
        return failure(
                "cannot be reached" + through + " (" + cause + ")", "check --s3-endpoint and that the store is up", e);
    }

    @Override
    public void close() {
        client.close();
    }
}
