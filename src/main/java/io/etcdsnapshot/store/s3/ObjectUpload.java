package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.store.GrowingFile;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * One file on its way to a bucket. Parts are read back from the file as it grows, so they take no memory, and each
 * carries a Content-MD5, the one digest that every store checks.
 */
final class ObjectUpload implements AutoCloseable {
    private static final long SMALLEST_PART = 16 << 20;
    private static final int MOST_PARTS = 10_000;
    private static final int PARTS_AT_ONCE = 4;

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
        return send(0, size, (md5, body) -> {
            connection.send(
                    Folder.PUT,
                    s3 -> s3.putObject(object.toBuilder().contentMD5(md5).build(), body));
            return size;
        });
    }

    private long inParts(Runnable beforeItAppears) {
        unfinished = notes.write(object.key(), "");
        String id = connection
                .send(
                        Folder.PUT,
                        s3 -> s3.createMultipartUpload(request -> request.bucket(object.bucket())
                                .key(object.key())
                                .contentType(object.contentType())
                                .metadata(object.metadata())
                                .serverSideEncryption(object.serverSideEncryptionAsString())
                                .ssekmsKeyId(object.ssekmsKeyId())
                                .storageClass(object.storageClassAsString())))
                .uploadId();
        UploadNotes.Note note = notes.write(object.key(), id);
        unfinished = note;

        List<Integer> numbers = IntStream.rangeClosed(1, (int) Math.ceilDiv(file.largestSize(), partSize))
                .boxed()
                .toList();
        List<CompletedPart> parts = Task.map(numbers, PARTS_AT_ONCE, number -> part(id, number)).stream()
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
    private Optional<CompletedPart> part(String id, int number) {
        long offset = (number - 1) * partSize;
        long length = Math.min(partSize, file.await(offset + partSize) - offset);
        if (length <= 0) {
            return Optional.empty();
        }
        String tag = send(
                offset,
                length,
                (md5, body) -> connection
                        .send(
                                Folder.PUT,
                                s3 -> s3.uploadPart(
                                        request -> request.bucket(object.bucket())
                                                .key(object.key())
                                                .uploadId(id)
                                                .partNumber(number)
                                                .contentMD5(md5),
                                        body))
                        .eTag());
        return Optional.of(CompletedPart.builder().partNumber(number).eTag(tag).build());
    }

    private void complete(String id, List<CompletedPart> parts, long size) {
        connection.send(Folder.PUT, s3 -> {
            try {
                return s3.completeMultipartUpload(request -> request.bucket(object.bucket())
                        .key(object.key())
                        .uploadId(id)
                        .multipartUpload(upload -> upload.parts(parts)));
            } catch (S3Exception e) {
                // If the answer to a first attempt was lost, the retry finds the upload gone and the object there.
                if (UploadNotes.isGone(e)
                        && s3.headObject(request ->
                                                request.bucket(object.bucket()).key(object.key()))
                                        .contentLength()
                                == size) {
                    return e;
                }
                throw e;
            }
        });
    }

    private <T> T send(long offset, long length, BiFunction<String, RequestBody, T> request) {
        try (FileChannel channel = file.open()) {
            MessageDigest md5 = Digests.md5();
            new Slice(channel, offset, offset + length)
                    .transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), md5));
            RequestBody body = RequestBody.fromContentProvider(
                    () -> new BufferedInputStream(new Slice(channel, offset, offset + length), 64 << 10),
                    length,
                    object.contentType());
            return request.apply(Base64.getEncoder().encodeToString(md5.digest()), body);
        } catch (IOException e) {
            throw Failure.cannot("read", "the local snapshot", e);
        }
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
