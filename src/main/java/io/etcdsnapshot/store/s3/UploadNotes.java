package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * A small file for each multipart upload under way, so that a later run can abort what a crash left. Asking the
 * bucket would not do: MinIO lists uploads only by their exact key, and other nodes' are none of our business.
 *
 * @param directories for the uploads to each path
 * @param writer this node and this store
 */
public record UploadNotes(Function<String, Path> directories, String writer, Reporter reporter) {
    private static final String SUFFIX = ".upload";

    /** @param id empty between asking for an upload and hearing back */
    record Note(Path file, String key, String id) {
        void forget() {
            var _ = file.toFile().delete(); // If it stays, the next run finds the upload gone.
        }

        /** The note stays for a later run if the store cannot be told now. */
        void abort(Connection connection) {
            String bucket = connection.settings().bucket().name();
            var _ = connection.send(Action.ABORT, s3 -> {
                try {
                    for (String each : id.isEmpty() ? idsIn(s3, bucket) : List.of(id)) {
                        s3.abortMultipartUpload(
                                request -> request.bucket(bucket).key(key).uploadId(each));
                    }
                } catch (S3Exception e) {
                    // Without an id, we may never be allowed to look for it, and most likely it was never begun.
                    if (!Refusals.codeOf(e).equals("NoSuchUpload") && !(id.isEmpty() && e.statusCode() < 500)) {
                        throw e;
                    }
                }
                return true;
            });
            forget();
        }

        private List<String> idsIn(S3Client s3, String bucket) {
            return s3.listMultipartUploads(request -> request.bucket(bucket).prefix(key)).uploads().stream()
                    .filter(upload -> upload.key().equals(key))
                    .map(MultipartUpload::uploadId)
                    .toList();
        }
    }

    /** Nodes may share the directory. Notes for another bucket wait for a run that uses it. */
    private String stem(Bucket bucket) {
        return "." + Digests.shortSha256(writer + "/" + bucket.endpoint() + "/" + bucket.name(), 12) + "-";
    }

    Note write(Connection connection, String path, String id) {
        Bucket bucket = connection.settings().bucket();
        Path directory = directories.apply(path);
        var note = new Note(
                directory.resolve(stem(bucket) + Digests.shortSha256(bucket.key(path), 12) + SUFFIX),
                bucket.key(path),
                id);
        try {
            PrivateFiles.createDirectories(directory);
            PrivateFiles.replace(
                    note.file(),
                    Json.compact(Json.object().put("key", note.key()).put("uploadId", id))
                            .getBytes(UTF_8),
                    "rw-------");
        } catch (IOException e) {
            reporter.debug("Cannot note the upload in " + directory + ": " + e);
        }
        return note;
    }

    /** Those of one folder. Another has a lock of its own, and its uploads may be under way. */
    List<Note> left(Connection connection, String folder) {
        Bucket bucket = connection.settings().bucket();
        Path directory = directories.apply(folder);
        return Stream.of(requireNonNullElse(directory.toFile().list(), new String[0]))
                .filter(name -> name.startsWith(stem(bucket)) && name.endsWith(SUFFIX))
                .map(directory::resolve)
                .flatMap(file -> reporter
                        .attempt("an upload's note", () -> Json.parse(SmallFiles.read(file)))
                        .map(json -> new Note(
                                file,
                                json.path("key").asText(),
                                json.path("uploadId").asText()))
                        .stream())
                .filter(note -> Store.nameBehind(bucket.key(folder), note.key()).isPresent())
                .toList();
    }
}
