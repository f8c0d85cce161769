package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.http.Proxies;
import io.etcdsnapshot.store.blob.LinkLimits;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How to use a bucket. Text that was not set is empty.
 */
public record S3Settings(Bucket bucket, Keys keys, Secret proxy, LinkLimits limits, Writing writing) {
    public static final String DEFAULT_ENDPOINT = "s3.amazonaws.com";
    public static final String DEFAULT_REGION = "us-east-1";

    public record Keys(Secret access, Secret secret, Secret sessionToken) {
        boolean areGiven() {
            return !access.reveal().isEmpty() && !secret.reveal().isEmpty();
        }
    }

    /** What each new object asks for: server-side encryption, a storage class, and a lock. */
    public record Writing(String encryption, String kmsKeyId, String storageClass, Optional<Lock> lock) {
        public Writing(String encryption, String kmsKeyId, String storageClass) {
            this(encryption, kmsKeyId, storageClass, Optional.empty());
        }
    }

    /** Object Lock retention, counted from the start of an upload. */
    public record Lock(Mode mode, Duration period) {
        public enum Mode {
            COMPLIANCE,
            GOVERNANCE
        }

        Instant until(Instant start) {
            return start.plus(period).plusSeconds(1).truncatedTo(ChronoUnit.SECONDS);
        }
    }

    public List<Secret> secrets() {
        return Stream.concat(
                        Stream.of(keys.access(), keys.secret(), keys.sessionToken()),
                        Proxies.passwordIn(proxy.reveal()))
                .toList();
    }
}
