package io.etcdsnapshot.store.s3;

import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.blob.Archived;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Label;
import io.etcdsnapshot.store.blob.Payload;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.InvalidObjectStateException;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsRequest;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** One folder of one bucket as a back end. Nothing is set up until it is needed, since the settings themselves may have to be fetched. */
public final class S3Blobs implements Blobs {
    private static final Traits TRAITS = new Traits("s3", false, 8, "s3-folder");
    private static final int FORBIDDEN = 403;
    private static final int RANGE_NOT_SATISFIABLE = 416;

    private final Lazy<Connection> connection;
    private final S3Writes writes;
    private final @Nullable String version;

    public S3Blobs(Supplier<S3Settings> settings, UploadNotes notes, Host host, Reporter reporter) {
        this.connection =
                new Lazy<>(() -> new Connection(settings.get(), host, reporter), Connection::close, host.clock());
        this.writes = new S3Writes(connection, notes);
        this.version = null;
    }

    private S3Blobs(S3Blobs current, String version) {
        this.connection = current.connection;
        this.writes = current.writes;
        this.version = version.isEmpty() ? null : version;
    }

    /** Begins to set the client up, beside whatever the caller does next. */
    public void warmUp() {
        var _ = connection.start();
    }

    public S3Settings settings() {
        return connection.get().settings();
    }

    private Bucket bucket() {
        return settings().bucket();
    }

    @Override
    public Traits traits() {
        return TRAITS;
    }

    @Override
    public String location() {
        return bucket().locationPrefix();
    }

    @Override
    public String address() {
        return bucket().endpoint() + " " + location();
    }

    @Override
    public List<Blob> list(String folder, int enough) {
        String start = bucket().key(folder);
        return orWithoutSlash(folder, start, prefix -> pages(prefix, enough));
    }

    /** By listing, not by HEAD, whose refusals have no body to say what is wrong. A key sorts before all that begin with it. */
    @Override
    public Optional<Blob> stat(String path) {
        String folder = path.substring(0, path.lastIndexOf('/') + 1);
        return orWithoutSlash(folder, bucket().key(path), prefix -> pages(prefix, 1)).stream()
                .filter(blob -> blob.isFile() && path.equals(folder + blob.name()))
                .findFirst();
    }

    /** Amazon keeps a key's leading slash. MinIO drops it, and then lists the key only without it. */
    private List<Blob> orWithoutSlash(String folder, String start, Function<String, List<Blob>> listing) {
        List<Blob> found = listing.apply(start);
        if (!found.isEmpty() || !start.startsWith("/")) {
            return found;
        }
        List<Blob> twins = listing.apply(start.substring(1));
        return twins.stream()
                        .filter(Blob::isFile)
                        .limit(1)
                        .allMatch(twin -> head(folder + twin.name()).isPresent())
                ? twins
                : found;
    }

    /** XML cannot carry every key. The SDK decodes them only if the store says that it has encoded them. */
    private List<Blob> pages(String prefix, int enough) {
        var request = ListObjectsV2Request.builder()
                .bucket(bucket().name())
                .prefix(prefix)
                .delimiter("/")
                .encodingType(EncodingType.URL)
                .maxKeys(enough == 1 ? 1 : null);
        var byKey = new LinkedHashMap<String, Blob>(); // Retention must not count a key twice.
        var tokens = new HashSet<String>();
        while (true) {
            ListObjectsV2Response page = connection.get().send(Action.LIST, s3 -> s3.listObjectsV2(request.build()));
            page.contents()
                    .forEach(object -> byKey.put(
                            object.key(),
                            Blob.file(
                                    object.key(),
                                    object.size(),
                                    requireNonNullElse(object.lastModified(), Instant.EPOCH),
                                    "")));
            page.commonPrefixes().forEach(inner -> byKey.put(inner.prefix(), Blob.folder(inner.prefix())));
            String token = requireNonNullElse(page.nextContinuationToken(), "");
            if (byKey.size() >= enough || !requireNonNullElse(page.isTruncated(), !token.isEmpty())) {
                return List.copyOf(byKey.values());
            } else if (token.isEmpty() || !tokens.add(token)) {
                throw cutShort("a listing", "ListObjectsV2");
            }
            request.continuationToken(token);
        }
    }

    private Failure cutShort(String what, String operation) {
        return connection
                .get()
                .failure(
                        "sent only part of " + what + ", and no way to get the rest",
                        "check that the store supports " + operation,
                        new ProtocolException("no new token"));
    }

    @Override
    public List<Blob> versions(String folder) {
        String start = bucket().key(folder);
        List<Blob> found = versionsAt(start);
        if (found.isEmpty() && start.startsWith("/")) {
            found = versionsAt(start.substring(1));
        }
        // A store that ignores the request answers with a listing in which there is no version.
        return found.isEmpty() ? list(folder, Integer.MAX_VALUE) : found;
    }

    private List<Blob> versionsAt(String prefix) {
        var request = ListObjectVersionsRequest.builder()
                .bucket(bucket().name())
                .prefix(prefix)
                .delimiter("/")
                .encodingType(EncodingType.URL);
        var found = new LinkedHashSet<Blob>();
        var markers = new HashSet<String>();
        while (true) {
            ListObjectVersionsResponse page =
                    connection.get().send(Action.LIST_VERSIONS, s3 -> s3.listObjectVersions(request.build()));
            page.versions()
                    .forEach(each -> found.add(Blob.file(
                            each.key(),
                            each.size(),
                            each.lastModified(),
                            Boolean.TRUE.equals(each.isLatest()) ? "" : each.versionId())));
            page.commonPrefixes().forEach(each -> found.add(Blob.folder(each.prefix())));
            if (!Boolean.TRUE.equals(page.isTruncated())) {
                return List.copyOf(found);
            } else if (page.nextKeyMarker() == null
                    || !markers.add(page.nextKeyMarker() + "?" + page.nextVersionIdMarker())) {
                throw cutShort("its versions", "ListObjectVersions");
            }
            request.keyMarker(page.nextKeyMarker()).versionIdMarker(page.nextVersionIdMarker());
        }
    }

    @Override
    public Blobs at(String other) {
        return new S3Blobs(this, other);
    }

    @Override
    public Optional<Map<String, String>> tags(String path) {
        return unlessAbsent(path, () -> head(path));
    }

    private Optional<Map<String, String>> head(String path) {
        return get(s3 -> s3.headObject(request ->
                        request.bucket(bucket().name()).key(bucket().key(path)).versionId(version))
                .metadata());
    }

    @Override
    public Optional<InputStream> read(String path, long offset, long length) {
        return unlessAbsent(path, () -> open(path, offset, length));
    }

    private Optional<InputStream> open(String path, long offset, long length) {
        String range = offset == 0 && length == ALL ? null : "bytes=" + offset + "-" + (offset + length - 1);
        try {
            return get(s3 -> {
                try {
                    return from(
                            offset,
                            s3.getObject(request -> request.bucket(bucket().name())
                                    .key(bucket().key(path))
                                    .versionId(version)
                                    .range(range)));
                } catch (S3Exception e) {
                    if (e.statusCode() == RANGE_NOT_SATISFIABLE) {
                        return InputStream.nullInputStream();
                    }
                    throw e;
                }
            });
        } catch (Failure e) {
            throw Causes.include(e, InvalidObjectStateException.class)
                    ? Archived.failure(
                            location() + path, "have the store restore it first, as `aws s3api restore-object` does", e)
                    : e;
        }
    }

    private static InputStream from(long offset, ResponseInputStream<GetObjectResponse> content) throws IOException {
        try {
            // A store may send the whole object.
            Heartbeat.watching(content).skipNBytes(content.response().contentRange() == null ? offset : 0);
        } catch (EOFException _) {
            return InputStream.nullInputStream();
        }
        // A short answer is read to its end, which keeps the connection. Closing a long one would read the rest.
        return requireNonNullElse(content.response().contentLength(), ALL) <= 64 << 10
                ? new ByteArrayInputStream(content.readAllBytes())
                : new FilterInputStream(content) {
                    @Override
                    public void close() {
                        content.abort();
                    }
                };
    }

    private <T> Optional<T> get(Connection.Request<T> request) {
        return connection.get().send(version == null ? Action.GET : Action.GET_VERSION, s3 -> {
            try {
                return Optional.of(request.sendTo(s3));
            } catch (NoSuchKeyException _) {
                return Optional.empty();
            }
        });
    }

    /** Under a policy that is limited to a folder, Ceph denies a key that is not there. */
    private <T> Optional<T> unlessAbsent(String path, Supplier<Optional<T>> request) {
        try {
            return request.get();
        } catch (Failure e) {
            boolean denied = e.getCause() instanceof S3Exception refusal && refusal.statusCode() == FORBIDDEN;
            if (denied
                    && version == null
                    && Attempt.of(() -> stat(path).isEmpty()).value().orElse(false)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public boolean create(String path, Payload content, Label label) {
        return writes.create(path, content, label);
    }

    @Override
    public Staged stage(String path, long largestSize, Label label) {
        return writes.stage(path, label);
    }

    @Override
    public void replace(String path, Payload content, Label label) {
        writes.replace(path, content, label);
    }

    /** One object a request: stores disagree on the digest that a batch needs. */
    @Override
    public Removal delete(String path) {
        return connection.get().send(Action.DELETE, s3 -> {
            try {
                Boolean marker = s3.deleteObject(
                                request -> request.bucket(bucket().name()).key(bucket().key(path)))
                        .deleteMarker();
                return Boolean.TRUE.equals(marker) ? Removal.HIDDEN : Removal.FREED;
            } catch (NoSuchKeyException e) {
                return Removal.FREED;
            }
        });
    }

    @Override
    public void abortLeftovers(String folder) {
        writes.abortLeftovers(folder);
    }

    @Override
    public void rehearse(Right right, String path, Label label) {
        if (right == Right.PUT) {
            writes.putNothing(path, label);
            new ObjectLocks(connection.get()).rehearse(path);
        } else {
            var _ = open(path, 0, 1);
        }
    }

    @Override
    public boolean mayLock() {
        return new ObjectLocks(connection.get()).areOn();
    }

    @Override
    public void confirmLock(String path, Label label) {
        new ObjectLocks(connection.get()).confirm(path, label);
    }

    @Override
    public void close() {
        connection.close();
    }
}
