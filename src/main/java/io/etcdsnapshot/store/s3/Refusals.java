package io.etcdsnapshot.store.s3;

import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.store.blob.Transient;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Words what goes wrong with a request: the endpoint, the bucket, the cause and the way out. */
record Refusals(S3Settings settings, Credentials credentials, String region, Optional<Url> proxy) {
    private static final Pattern NO_REASON = Pattern.compile("(?i)access ?denied|forbidden|no reason given");

    private static final Set<String> PASSING = Set.of(
            "RequestError",
            "RequestTimeout",
            "InternalError",
            "ExpiredToken",
            "ExpiredTokenException",
            "SlowDownRead",
            "SlowDownWrite",
            "PriorRequestNotComplete",
            "ConditionalRequestConflict");

    Failure failure(String predicate, String advice, Throwable cause) {
        Bucket bucket = settings.bucket();
        return Failure.of(
                scrubbed("S3 bucket " + bucket.name() + " at " + bucket.url() + " " + predicate),
                scrubbed(advice),
                cause);
    }

    /** A failure may end up in a record, and a store's words may repeat a key. */
    private String scrubbed(String text) {
        for (Secret secret : Stream.concat(settings.secrets().stream(), credentials.secrets().stream())
                .toList()) {
            text = secret.scrub(text);
        }
        return text;
    }

    static String codeOf(AwsServiceException e) {
        return requireNonNullElse(e.awsErrorDetails().errorCode(), "HTTP " + e.statusCode());
    }

    /** Whatever a server's client, minio-go, tries again. */
    static boolean mayPass(AwsServiceException e) {
        return Transient.BUSY_STATUSES.contains(e.statusCode())
                || PASSING.contains(codeOf(e))
                || e.isThrottlingException()
                || e.isClockSkewException(); // The SDK signs the next attempt with the store's time.
    }

    Failure refusal(Action action, AwsServiceException e) {
        String code = codeOf(e);
        String said = Optional.ofNullable(e.awsErrorDetails().errorMessage())
                .map(message -> message.strip().replaceAll("\\s+", " ").replaceFirst("\\.$", ""))
                .filter(message -> !message.isEmpty())
                .orElse("no reason given");
        String why = " (" + code + ")";
        // Stores differ in their words for this, and some have none.
        if (action == Action.PUT_LOCKED && (code.equals("InvalidRequest") || Symptom.BUCKET_HAS_NO_LOCKS.shows(e))) {
            return failure(
                    "cannot lock objects (" + code + ": " + said + ")",
                    "use a bucket that was made with Object Lock, or take s3-lock out",
                    e);
        }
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
                        "is not in region " + region + why,
                        "set --s3-region " + Regions.namedIn(e).orElse("to the bucket's region"),
                        e);
            case "AccessDenied", "HTTP 403" -> denial(action, code, said, e);
            case Proofs.MISSING ->
                failure(
                        "may have failed to " + action.words + " (" + said + ")",
                        "check the store, and any proxy in front of it",
                        e);
            case "HTTP 407" ->
                failure(
                        "is behind a proxy that refused our login" + why,
                        "check the user and password in the proxy's URL",
                        e);
            default ->
                failure(
                        "failed to " + action.words + " (" + code + ": " + said + ")",
                        e.statusCode() >= 500 && e.statusCode() != 501
                                ? "try again when the store is healthy"
                                : "check the --s3 options, above all the scheme and --s3-region (now " + region + ")",
                        e);
        };
    }

    /** The right that is lacking may be another than the request's own, such as that to use a KMS key. */
    private Failure denial(Action action, String code, String said, AwsServiceException e) {
        boolean explained = !NO_REASON.matcher(said).matches();
        String predicate = explained
                ? "refused to " + action.words + " (" + code + ": " + said + ")"
                : "denied the right to " + action.words + " (" + action.right + ") (" + code + ")";
        if (credentials.isAnonymous()) {
            return failure(
                    predicate,
                    "no credentials were found in " + credentials.source()
                            + " or elsewhere, so give --s3-access-key and --s3-secret-key",
                    e);
        }
        return failure(
                predicate,
                explained
                        ? "check the rights of " + credentials.source()
                        : "grant it to " + credentials.source() + " for "
                                + settings.bucket().locationPrefix(),
                e);
    }

    Failure silence(Throwable e) {
        String through =
                proxy.map(url -> " through the proxy " + url.hostAndPort()).orElse("");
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
}
