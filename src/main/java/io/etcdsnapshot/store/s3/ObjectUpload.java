package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.scratch.GrowingFile;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/**
 * One file on its way to a bucket. Parts are read back from the file as it grows, so they take no memory, and each
 * carries a Content-MD5, the one digest that every store checks.
 */
final class ObjectUpload implements AutoCloseable {
    private static final long SMALLEST_PART = 16 << 20;
    private static final int MOST_PARTS = 10_000;
    private static final int PARTS_AT_ONCE = 4;

    private record Part(CompletedPart receipt, String md5) {}

    private interface Reading<T> {
        T from(FileChannel channel) throws IOException;
    }

    private final Connection connection;
    private final PutObjectRequest object;
    private final GrowingFile file;
    private final UploadNotes notes;
    private final long partSize;
    private volatile UploadNotes.@Nullable Note unfinished;

    ObjectUpload(Connection connection, PutObjectRequest object, GrowingFile file, UploadNotes notes) {
        this.connection = connection;
        this.object = object;
        this.file = file;
        this.notes = notes;
        this.partSize = Math.max(SMALLEST_PART, Math.ceilDiv(file.largestSize(), MOST_PARTS));
    }

    /** Returns the object's size. */
    long run(Runnable beforeItAppears) {
        if (file.await(partSize + 1) > partSize) {
            return inParts(beforeItAppears);
        }
        long size = file.awaitPublished();
        beforeItAppears.run();
        return reading(channel -> {
            byte[] md5 = md5(channel, 0, size);
            create(
                    channel,
                    size,
                    HexFormat.of().formatHex(md5),
                    (s3, condition) -> s3.putObject(
                            object.toBuilder()
                                    .contentMD5(base64(md5))
                                    .ifNoneMatch(condition)
                                    .build(),
                            body(channel, 0, size)));
            return size;
        });
    }

    private long inParts(Runnable beforeItAppears) {
        unfinished = notes.write(object.key(), "");
        String id = connection
                .send(
                        connection.put(),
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
        UploadNotes.Note note = notes.write(object.key(), id);
        unfinished = note;

        List<Integer> numbers = IntStream.rangeClosed(1, (int) Math.ceilDiv(file.largestSize(), partSize))
                .boxed()
                .toList();
        List<Part> parts = Task.map(numbers, PARTS_AT_ONCE, number -> part(id, number)).stream()
                .flatMap(Optional::stream)
                .toList();
        long size = file.awaitPublished();
        if (size > parts.size() * partSize) {
            throw Failure.of(
                    "the snapshot is larger than etcd announced, so it was not uploaded",
                    "send it with `etcd-snapshot upload`");
        }
        beforeItAppears.run();
        complete(id, parts, size);
        unfinished = null;
        notes.forget(note);
        return size;
    }

    /** Empty if the file ends before this part, as a zip does. */
    private Optional<Part> part(String id, int number) {
        long offset = (number - 1) * partSize;
        long length = Math.min(partSize, file.await(offset + partSize) - offset);
        if (length <= 0) {
            return Optional.empty();
        }
        return reading(channel -> {
            String md5 = base64(md5(channel, offset, length));
            String tag = connection.send(
                    Action.PUT,
                    s3 -> s3.uploadPart(
                                    request -> request.bucket(object.bucket())
                                            .key(object.key())
                                            .uploadId(id)
                                            .partNumber(number)
                                            .contentMD5(md5),
                                    body(channel, offset, length))
                            .eTag());
            return Optional.of(new Part(
                    CompletedPart.builder().partNumber(number).eTag(tag).build(), md5));
        });
    }

    private void complete(String id, List<Part> parts, long size) {
        MessageDigest ofDigests = Digests.md5();
        parts.forEach(part -> ofDigests.update(Base64.getDecoder().decode(part.md5())));
        String etag = HexFormat.of().formatHex(ofDigests.digest()) + "-" + parts.size();
        List<CompletedPart> receipts = parts.stream().map(Part::receipt).toList();
        reading(channel -> {
            create(
                    channel,
                    size,
                    etag,
                    (s3, condition) -> s3.completeMultipartUpload(request -> request.bucket(object.bucket())
                            .key(object.key())
                            .uploadId(id)
                            .ifNoneMatch(condition)
                            .multipartUpload(upload -> upload.parts(receipts))));
            return size;
        });
    }

    private void create(FileChannel channel, long size, String etag, BiConsumer<S3Client, @Nullable String> request) {
        var creation = new Creation(object, size, etag, () -> new Slice(channel, 0, size));
        if (!connection.send(
                connection.put(), s3 -> creation.attempt(s3, condition -> request.accept(s3, condition)))) {
            throw connection.failure(
                    "already has another snapshot named " + object.key() + ", which is left as it is",
                    "give each cluster its own --s3-folder",
                    new FileAlreadyExistsException(object.key()));
        }
    }

    private <T> T reading(Reading<T> reading) {
        try (FileChannel channel = file.open()) {
            return reading.from(channel);
        } catch (IOException e) {
            throw Failure.cannot("read", "the local snapshot", e);
        }
    }

    private RequestBody body(FileChannel channel, long offset, long length) {
        return RequestBody.fromContentProvider(
                () -> new BufferedInputStream(new Slice(channel, offset, offset + length), 64 << 10),
                length,
                object.contentType());
    }

    private static byte[] md5(FileChannel channel, long offset, long length) throws IOException {
        MessageDigest md5 = Digests.md5();
        new Slice(channel, offset, offset + length)
                .transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), md5));
        return md5.digest();
    }

    private static String base64(byte[] digest) {
        return Base64.getEncoder().encodeToString(digest);
    }

    /** Gives up the parts, unless the upload was completed. */
    @Override
    public void close() {
        UploadNotes.Note note = unfinished;
        if (note != null) {
            Interrupted.despite(() -> notes.abort(note));
        }
    }

    /** A stretch of the file. Each attempt at a request reads it anew. */
    private static final class Slice extends InputStream {
        private final FileChannel channel;
        private final long end;
        private long position;

        Slice(FileChannel channel, long start, long end) {
            this.channel = channel;
            this.position = start;
            this.end = end;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (position == end) {
                return -1;
            }
            int count = channel.read(ByteBuffer.wrap(into, offset, (int) Math.min(length, end - position)), position);
            if (count < 0) {
                throw new EOFException("it has been cut short");
            }
            position += count;
            return count;
        }
    }
}
