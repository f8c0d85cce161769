package io.etcdsnapshot.store.s3;

import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * The request that makes an object appear, on condition that its key is free.
 *
 * @param etag the one that a store gives this content, unless it encrypts
 */
record Creation(PutObjectRequest object, long size, String etag, Supplier<InputStream> content) {
    /** Amazon's answer while another request is writing the same key. */
    static final String CONFLICT = "ConditionalRequestConflict";

    private static final Set<String> UNSUPPORTED = Set.of(
            "NotImplemented",
            "NotSupported",
            "UnsupportedHeader",
            "InvalidArgument",
            "InvalidRequest",
            "BadRequest",
            "HTTP 400");
    private static final int BLOCK = 64 << 10;

    /**
     * Returns false if the key is taken.
     *
     * @param request sends the request, with its argument as {@code If-None-Match}
     */
    boolean attempt(S3Client s3, Consumer<@Nullable String> request) {
        try {
            return send(s3, () -> request.accept("*"));
        } catch (S3Exception e) {
            if (e.statusCode() != 501 && !UNSUPPORTED.contains(Refusals.codeOf(e))) {
                throw e;
            }
            return send(s3, () -> request.accept(null));
        }
    }

    /**
     * If the answer to one attempt was lost or proved nothing, the next may find the key taken, or the upload gone, by
     * our own doing.
     */
    private boolean send(S3Client s3, Runnable request) {
        try {
            request.run();
            return true;
        } catch (S3Exception e) {
            boolean taken = e.statusCode() == 412
                    || Set.of("PreconditionFailed", CONFLICT).contains(Refusals.codeOf(e));
            if (!taken && !UploadNotes.isGone(e) && !Refusals.codeOf(e).equals(Proofs.MISSING)) {
                throw e;
            } else if (taken && requireNonNullElse(e.numAttempts(), 1) == 1) {
                return false;
            }
            try {
                return isOurs(s3);
            } catch (NoSuchKeyException _) {
                if (taken) {
                    return false;
                }
                throw e;
            }
        }
    }

    private boolean isOurs(S3Client s3) {
        HeadObjectResponse stored =
                s3.headObject(request -> request.bucket(object.bucket()).key(object.key()));
        return Long.valueOf(size).equals(stored.contentLength())
                && (etag.equalsIgnoreCase(requireNonNullElse(stored.eTag(), "").replace("\"", "")) || hasOurBytes(s3));
    }

    /** An encrypted object's ETag is no digest of its content. */
    private boolean hasOurBytes(S3Client s3) {
        var theirs = s3.getObject(request -> request.bucket(object.bucket()).key(object.key()));
        try (InputStream ours = content.get()) {
            for (long compared = 0; compared < size; compared += BLOCK) {
                if (!Arrays.equals(ours.readNBytes(BLOCK), theirs.readNBytes(BLOCK))) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            throw Failure.cannot("tell whether we stored", object.key(), e);
        } finally {
            theirs.abort(); // Closing would read the rest.
        }
    }
}
