package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.store.RemoteStore;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Tries a bucket's rights. It makes a real object only where that is sure to be removable. */
record Probe(Connection connection, String path, Reporter reporter) {
    private static final byte[] CONTENT = "{}".getBytes(UTF_8);
    private static final Set<String> REFUSED_FOR_ITS_DIGEST = Set.of("BadDigest", "InvalidDigest");

    Map<RemoteStore.Right, Failure> lacking(Set<RemoteStore.Right> needed) {
        var folder = new Folder(connection);
        boolean removable = needed.contains(RemoteStore.Right.DELETE)
                && connection.settings().writing().lock().isEmpty()
                && !reporter.attempt("the bucket's locks", new Locks(connection)::areOn)
                        .orElse(true);

        var lacking = new EnumMap<RemoteStore.Right, Failure>(RemoteStore.Right.class);
        for (RemoteStore.Right right : new TreeSet<>(needed)) {
            Runnable probe = switch (right) {
                case LIST -> () -> folder.find(".probe");
                case PUT -> removable ? () -> folder.putJson(path, "{}", Origin.UNKNOWN) : () -> putNothing(folder);
                case GET -> () -> folder.range(path, 0, CONTENT.length);
                case DELETE -> this::delete;
            };
            Attempt.failureOf(probe).ifPresent(failure -> lacking.put(right, failure));
        }
        return lacking;
    }

    /** A store checks the rights and the lock before the content, so its refusal of a wrong digest shows that those hold. */
    private void putNothing(Folder folder) {
        PutObjectRequest ofOtherContent =
                folder.smallObject(path, "application/json", "[]".getBytes(UTF_8), Origin.UNKNOWN);
        // Should a store take it after all, the lock that it asks for is soon over.
        PutObjectRequest request = ofOtherContent.objectLockMode() == null
                ? ofOtherContent
                : ofOtherContent.toBuilder()
                        .objectLockRetainUntilDate(
                                connection.now().plus(Duration.ofMinutes(20)).truncatedTo(ChronoUnit.SECONDS))
                        .build();
        connection.step(connection.put(), s3 -> {
            try {
                s3.putObject(request, RequestBody.fromBytes(CONTENT));
            } catch (S3Exception e) {
                if (!REFUSED_FOR_ITS_DIGEST.contains(Refusals.codeOf(e))) {
                    throw e;
                }
            }
            return true;
        });
    }

    private void delete() {
        var _ = new Folder(connection).delete(path);
    }
}
