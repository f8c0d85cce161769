package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Label;
import io.etcdsnapshot.store.blob.Payload;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** The requests that make objects. Each body carries a Content-MD5. */
record S3Writes(Supplier<Connection> connection, UploadNotes notes) {
    private static final int NOT_IMPLEMENTED = 501;
    private static final int PRECONDITION_FAILED = 412;
    private static final Set<String> UNSUPPORTED = Set.of(
            "NotImplemented",
            "NotSupported",
            "UnsupportedHeader",
            "InvalidArgument",
            "InvalidRequest",
            "BadRequest",
            "HTTP 400");

    boolean create(String path, Payload content, Label label) {
        PutObjectRequest.Builder object = newObject(path, label).contentMD5(md5(content));
        return unlessTaken((s3, condition) -> put(s3, object.ifNoneMatch(condition), content));
    }

    void replace(String path, Payload content, Label label) {
        var _ = connection
                .get()
                .send(
                        connection.get().put(),
                        s3 -> put(s3, newObject(path, label).contentMD5(md5(content)), content));
    }

    /** A store checks the rights and the lock before the content, so its refusal of a wrong digest shows that those hold. */
    void putNothing(String path, Label label) {
        PutObjectRequest.Builder object = newObject(path, label).contentMD5(md5(Payload.of(new byte[2])));
        if (connection.get().settings().writing().lock().isPresent()) {
            // Should a store take it after all, the lock that it asks for is soon over.
            object.objectLockRetainUntilDate(
                    label.time().plus(Duration.ofMinutes(20)).truncatedTo(ChronoUnit.SECONDS));
        }
        var _ = unlessTaken((s3, condition) -> {
            try {
                put(s3, object.ifNoneMatch(condition), Payload.of(new byte[1]));
            } catch (S3Exception e) {
                if (!Set.of("BadDigest", "InvalidDigest").contains(Refusals.codeOf(e))) {
                    throw e;
                }
            }
        });
    }

    private static PutObjectResponse put(S3Client s3, PutObjectRequest.Builder object, Payload content) {
        var body = new WireBody(content);
        return s3.putObject(
                object.overrideConfiguration(body::watch).build(),
                body.of(object.build().contentType()));
    }

    /** @param request sends it, with its second argument as {@code If-None-Match} */
    private boolean unlessTaken(BiConsumer<S3Client, @Nullable String> request) {
        return connection.get().send(connection.get().put(), s3 -> {
            try {
                request.accept(s3, "*");
            } catch (S3Exception e) {
                if (e.statusCode() == PRECONDITION_FAILED || Refusals.codeOf(e).equals("PreconditionFailed")) {
                    return false;
                } else if (e.statusCode() != NOT_IMPLEMENTED && !UNSUPPORTED.contains(Refusals.codeOf(e))) {
                    throw e;
                }
                request.accept(s3, null);
            }
            return true;
        });
    }

    Blobs.Staged stage(String path, Label label) {
        Connection to = connection.get();
        PutObjectRequest object = newObject(path, label).build();
        var _ = notes.write(to, path, "");
        String id = to.send(
                        to.put(),
                        s3 -> s3.createMultipartUpload(request -> request.bucket(object.bucket())
                                .key(object.key())
                                .contentType(object.contentType())
                                .metadata(object.metadata())
                                .serverSideEncryption(object.serverSideEncryptionAsString())
                                .ssekmsKeyId(object.ssekmsKeyId())
                                .storageClass(object.storageClassAsString())
                                .objectLockMode(object.objectLockModeAsString())
                                .objectLockRetainUntilDate(object.objectLockRetainUntilDate())))
                .uploadId();
        UploadNotes.Note note = notes.write(to, path, id);
        var receipts = new ConcurrentSkipListMap<Integer, CompletedPart>();
        var completed = new AtomicBoolean();
        return new Blobs.Staged() {
            @Override
            public void put(int number, Payload part) {
                var body = new WireBody(part);
                String tag = to.send(
                                Action.PUT,
                                s3 -> s3.uploadPart(
                                        request -> request.bucket(object.bucket())
                                                .key(object.key())
                                                .uploadId(id)
                                                .partNumber(number)
                                                .contentMD5(md5(part))
                                                .overrideConfiguration(body::watch),
                                        body.of(object.contentType())))
                        .eTag();
                receipts.put(
                        number,
                        CompletedPart.builder().partNumber(number).eTag(tag).build());
            }

            @Override
            public boolean commit() {
                completed.set(unlessTaken((s3, condition) ->
                        s3.completeMultipartUpload(request -> request.bucket(object.bucket())
                                .key(object.key())
                                .uploadId(id)
                                .ifNoneMatch(condition)
                                .multipartUpload(upload -> upload.parts(receipts.values())))));
                return completed.get();
            }

            @Override
            public void release() {
                if (completed.get()) {
                    note.forget();
                } else {
                    note.abort(to);
                }
            }
        };
    }

    void abortLeftovers(String folder) {
        notes.left(connection.get(), folder).forEach(note -> note.abort(connection.get()));
    }

    private PutObjectRequest.Builder newObject(String path, Label label) {
        S3Settings settings = connection.get().settings();
        S3Settings.Writing writing = settings.writing();
        return PutObjectRequest.builder()
                .bucket(settings.bucket().name())
                .key(settings.bucket().key(path))
                .contentType(label.mediaType())
                .metadata(label.tags())
                .serverSideEncryption(nullIfEmpty(writing.encryption()))
                .ssekmsKeyId(nullIfEmpty(writing.kmsKeyId()))
                .storageClass(label.kind() == Label.Kind.COPY ? nullIfEmpty(writing.storageClass()) : null)
                .applyMutation(request -> writing.lock()
                        .ifPresent(lock -> request.objectLockMode(lock.mode().name())
                                .objectLockRetainUntilDate(lock.until(label.time()))));
    }

    private static String md5(Payload content) {
        return Base64.getEncoder().encodeToString(content.md5());
    }

    private static @Nullable String nullIfEmpty(String text) {
        return text.isEmpty() ? null : text;
    }
}
