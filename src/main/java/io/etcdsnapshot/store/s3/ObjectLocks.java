package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.store.blob.Label;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ObjectLockConfiguration;
import software.amazon.awssdk.services.s3.model.ObjectLockRetention;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** What a bucket says of its Object Locks. */
record ObjectLocks(Connection connection) {
    private static final Set<String> NONE = Set.of(
            "NoSuchObjectLockConfiguration",
            "ObjectLockConfigurationNotFoundError",
            "NotImplemented",
            "MethodNotAllowed",
            "NoSuchKey");

    private Bucket bucket() {
        return connection.settings().bucket();
    }

    private Optional<S3Settings.Lock> wanted() {
        return connection.settings().writing().lock();
    }

    /** A bucket that has Object Lock may lock each new object unasked. */
    boolean areOn() {
        return wanted().isPresent()
                || ask(
                                Action.GET_BUCKET_LOCK,
                                s3 -> s3.getObjectLockConfiguration(request -> request.bucket(bucket().name()))
                                        .objectLockConfiguration())
                        .map(ObjectLockConfiguration::objectLockEnabledAsString)
                        .isPresent();
    }

    /** Some stores ignore the request for a lock, or part of it. */
    void confirm(String path, Label label) {
        wanted().ifPresent(lock -> {
            String stored = bucket().locationPrefix() + path + " was stored, but ";
            ObjectLockRetention got = switch (Attempt.of(() -> retentionOf(path))) {
                case Attempt.Failed<Optional<ObjectLockRetention>>(var failure) ->
                    throw failure.within(stored + "its lock could not be confirmed");
                case Attempt.Succeeded<Optional<ObjectLockRetention>>(var found) ->
                    found.orElseThrow(() -> Failure.of(
                            stored + "the store did not lock it",
                            "use a bucket that was made with Object Lock, or take s3-lock out"));
            };
            Instant until = lock.until(label.time());
            if (!lock.mode().name().equalsIgnoreCase(got.modeAsString())
                    || Duration.between(until, got.retainUntilDate()).abs().toSeconds() > 1) {
                throw Failure.of(
                        stored + "it is locked in " + got.modeAsString() + " mode until " + got.retainUntilDate()
                                + ", and not in " + lock.mode() + " mode until " + until,
                        "check the bucket's Object Lock settings");
            }
        });
    }

    /** Fails unless a lock could be confirmed. */
    void rehearse(String path) {
        var _ = wanted().flatMap(_ -> retentionOf(path));
    }

    private Optional<ObjectLockRetention> retentionOf(String path) {
        return ask(
                        Action.GET_LOCK,
                        s3 -> s3.getObjectRetention(request ->
                                        request.bucket(bucket().name()).key(bucket().key(path)))
                                .retention())
                .filter(retention -> retention.retainUntilDate() != null);
    }

    private <T> Optional<T> ask(Action action, Function<S3Client, T> question) {
        return connection.send(action, s3 -> {
            try {
                return Optional.ofNullable(question.apply(s3));
            } catch (S3Exception e) {
                if (NONE.contains(Refusals.codeOf(e)) || Symptom.BUCKET_HAS_NO_LOCKS.shows(e)) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }
}
