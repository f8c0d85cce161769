package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * A small file for each multipart upload under way, so that a later run can abort what a crash left. Asking the
 * bucket would not do: MinIO lists uploads only by their exact key, and other nodes' are none of our business.
 */
record UploadNotes(Path directory, String node, Bucket bucket, Connection connection, Reporter reporter) {
    private static final String SUFFIX = ".upload";
    private static final Duration ABORT_LIMIT = Duration.ofSeconds(5);

    /** @param id empty between asking for an upload and hearing back */
    record Note(Path file, String key, String id) {}

    /** Nodes may share the directory. Notes for another bucket wait for a run that uses it. */
    private String stem() {
        return "." + Digests.shortSha256(node + "/" + bucket.endpoint() + "/" + bucket.name(), 12) + "-";
    }

    Note write(String key, String id) {
        var note = new Note(directory.resolve(stem() + Digests.shortSha256(key, 12) + SUFFIX), key, id);
        try {
            PrivateFiles.createDirectories(directory);
            PrivateFiles.replace(
                    note.file(),
                    Json.compact(Json.object().put("key", key).put("uploadId", id))
                            .getBytes(UTF_8),
                    "rw-------");
        } catch (IOException e) {
            reporter.debug("Cannot note the upload in " + directory + ": " + e);
        }
        return note;
    }

    void forget(Note note) {
        var _ = note.file().toFile().delete(); // If it stays, the next run finds the upload gone.
    }

    /** Aborts the uploads of runs that are over. The caller holds the lock, and has begun no upload of its own. */
    void abortLeftovers() {
        String stem = stem();
        for (String name : requireNonNullElse(directory.toFile().list(), new String[0])) {
            if (name.startsWith(stem) && name.endsWith(SUFFIX)) {
                Path file = directory.resolve(name);
                JsonNode json = reporter.attempt("an upload's note", () -> Json.parse(SmallFiles.read(file)))
                        .orElse(Json.object());
                var note = new Note(
                        file, json.path("key").asText(), json.path("uploadId").asText());
                if (note.key().isEmpty()) {
                    forget(note);
                } else if (!abort(note)) {
                    return;
                }
            }
        }
    }

    /** Returns false, and keeps the note for a later run, if the store cannot be told now. */
    boolean abort(Note note) {
        try (Task<Boolean> task = Task.start(() -> connection.sendAnyway(Action.ABORT, s3 -> abort(s3, note)))) {
            if (task.join(ABORT_LIMIT).isPresent()) {
                forget(note);
                return true;
            }
        } catch (Failure e) {
            reporter.debug("Cannot abort the upload of " + note.key() + ": " + e.sentence());
            if (note.id().isEmpty() && e.getCause() instanceof S3Exception refusal && refusal.statusCode() < 500) {
                forget(note); // We may never look for it, and most likely it was never begun.
                return true;
            }
        }
        return false;
    }

    private boolean abort(S3Client s3, Note note) {
        List<String> ids = !note.id().isEmpty()
                ? List.of(note.id())
                : s3
                        .listMultipartUploads(
                                request -> request.bucket(bucket.name()).prefix(note.key()))
                        .uploads()
                        .stream()
                        .filter(upload -> upload.key().equals(note.key()))
                        .map(MultipartUpload::uploadId)
                        .toList();
        for (String id : ids) {
            try {
                s3.abortMultipartUpload(
                        request -> request.bucket(bucket.name()).key(note.key()).uploadId(id));
            } catch (S3Exception e) {
                if (!isGone(e)) {
                    throw e;
                }
            }
        }
        return true;
    }

    static boolean isGone(S3Exception e) {
        return "NoSuchUpload".equals(e.awsErrorDetails().errorCode());
    }
}
