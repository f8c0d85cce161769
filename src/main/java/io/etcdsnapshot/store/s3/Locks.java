package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Symptom;
import java.util.Set;
import java.util.function.Predicate;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ObjectLockConfiguration;
import software.amazon.awssdk.services.s3.model.ObjectLockRetention;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** What a bucket says of its Object Locks. */
record Locks(Connection connection) {
    private static final Set<String> NONE = Set.of(
            "NoSuchObjectLockConfiguration",
            "ObjectLockConfigurationNotFoundError",
            "NotImplemented",
            "MethodNotAllowed");

    private Bucket bucket() {
        return connection.settings().bucket();
    }

    /** Whether an object has a retention. It fails if the store will not say. */
    boolean isLocked(String path) {
        return ask(Action.GET_LOCK, s3 -> {
            ObjectLockRetention lock = s3.getObjectRetention(
                            request -> request.bucket(bucket().name()).key(bucket().keyPrefix() + path))
                    .retention();
            return lock != null && lock.retainUntilDate() != null;
        });
    }

    /** Whether the bucket has Object Lock, and so may lock each new object unasked. It fails if the store will not say. */
    boolean areOn() {
        return ask(Action.GET_BUCKET_LOCK, s3 -> {
            ObjectLockConfiguration locks = s3.getObjectLockConfiguration(request -> request.bucket(bucket().name()))
                    .objectLockConfiguration();
            return locks != null && locks.objectLockEnabledAsString() != null;
        });
    }

    private boolean ask(Action action, Predicate<S3Client> question) {
        return connection.step(action, s3 -> {
            try {
                return question.test(s3);
            } catch (S3Exception e) {
                if (NONE.contains(Refusals.codeOf(e)) || Symptom.BUCKET_HAS_NO_LOCKS.shows(e)) {
                    return false;
                }
                throw e;
            }
        });
    }
}
