package io.etcdsnapshot.store.s3;

import static io.etcdsnapshot.store.s3.Action.DELETE;
import static io.etcdsnapshot.store.s3.Action.GET;
import static io.etcdsnapshot.store.s3.Action.LIST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.Store;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.core.sync.ResponseTransformer;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsRequest;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The requests about the objects in one folder of a bucket. A path starts at the folder, and no request leaves it. */
final class Folder {
    private static final int RANGE_NOT_SATISFIABLE = 416;
    private static final String JSON = "application/json";

    private final Connection connection;
    private final String bucket;
    private final String prefix;
    private final @Nullable String version;

    Folder(Connection connection) {
        this(connection, "");
    }

    /** @param subfolder of the bucket's configured folder, with its slash, or empty */
    Folder(Connection connection, String subfolder) {
        this(connection, connection.settings().bucket().keyPrefix() + subfolder, null);
    }

    private Folder(Connection connection, String prefix, @Nullable String version) {
        this.connection = connection;
        this.version = version;
        this.bucket = connection.settings().bucket().name();
        this.prefix = prefix;
    }

    /** For reading one version of an object, in place of the current one. */
    Folder at(ObjectVersion old) {
        return new Folder(connection, prefix, Boolean.TRUE.equals(old.isLatest()) ? null : old.versionId());
    }

    static String nameOf(S3Object object) {
        return nameIn(object.key());
    }

    static String nameIn(String key) {
        return key.substring(key.lastIndexOf('/') + 1);
    }

    /** Every version of the objects directly in a subfolder. Delete markers are left out. */
    List<ObjectVersion> versions(String subfolder) {
        List<ObjectVersion> found = versionsIn(prefix + subfolder);
        if (found.isEmpty() && prefix.startsWith("/")) {
            found = versionsIn(prefix.substring(1) + subfolder);
        }
        // A store that ignores the request answers with a listing in which there is no version.
        return found.isEmpty()
                ? list(subfolder).stream()
                        .map(object -> ObjectVersion.builder()
                                .key(object.key())
                                .size(object.size())
                                .lastModified(object.lastModified())
                                .isLatest(true)
                                .build())
                        .toList()
                : found;
    }

    private List<ObjectVersion> versionsIn(String start) {
        var request = ListObjectVersionsRequest.builder()
                .bucket(bucket)
                .prefix(start)
                .delimiter("/")
                .encodingType(EncodingType.URL);
        return connection.step(Action.LIST_VERSIONS, s3 -> {
            var found = new LinkedHashSet<ObjectVersion>();
            var markers = new HashSet<String>();
            while (true) {
                ListObjectVersionsResponse page = s3.listObjectVersions(request.build());
                found.addAll(page.versions());
                if (!Boolean.TRUE.equals(page.isTruncated())) {
                    return List.copyOf(found);
                } else if (page.nextKeyMarker() == null
                        || !markers.add(page.nextKeyMarker() + "?" + page.nextVersionIdMarker())) {
                    throw connection.failure(
                            "sent only part of its versions, and no way to get the rest",
                            "check that the store supports ListObjectVersions",
                            new ProtocolException("no new marker"));
                }
                request.keyMarker(page.nextKeyMarker()).versionIdMarker(page.nextVersionIdMarker());
            }
        });
    }

    private Action get() {
        return version == null ? GET : Action.GET_VERSION;
    }

    /** The objects directly in a subfolder, which is empty for the folder itself. */
    List<S3Object> list(String subfolder) {
        return objectsIn(listedPrefix() + subfolder);
    }

    /** Amazon keeps a key's leading slash. MinIO drops it, and then lists the key only without it. */
    private String listedPrefix() {
        if (!prefix.startsWith("/") || !objectsIn(prefix).isEmpty()) {
            return prefix;
        }
        Optional<S3Object> twin = objectsIn(prefix.substring(1)).stream().findFirst();
        return twin.flatMap(object -> headers(nameOf(object))).isPresent() ? prefix.substring(1) : prefix;
    }

    private List<S3Object> objectsIn(String start) {
        return connection.step(LIST, s3 -> pages(s3, listing(start), _ -> false));
    }

    /** By listing, not by HEAD, whose refusals have no body to say what is wrong. */
    Optional<S3Object> find(String name) {
        var request = listing(listedPrefix() + name).maxKeys(1);
        // A key sorts before all that begin with it, so the first one decides.
        return connection.step(LIST, s3 -> pages(s3, request, found -> !found.isEmpty())).stream()
                .filter(object -> nameOf(object).equals(name))
                .findFirst();
    }

    /** XML cannot carry every key. The SDK decodes them only if the store says that it has encoded them. */
    private ListObjectsV2Request.Builder listing(String start) {
        return ListObjectsV2Request.builder()
                .bucket(bucket)
                .prefix(start)
                .delimiter("/")
                .encodingType(EncodingType.URL);
    }

    private List<S3Object> pages(
            S3Client s3, ListObjectsV2Request.Builder request, Predicate<Map<String, S3Object>> enough) {
        var byKey = new LinkedHashMap<String, S3Object>(); // Retention must not count a key twice.
        var tokens = new HashSet<String>();
        while (true) {
            ListObjectsV2Response page = s3.listObjectsV2(request.build());
            page.contents().forEach(object -> byKey.put(object.key(), object));
            String token = requireNonNullElse(page.nextContinuationToken(), "");
            if (enough.test(byKey) || !requireNonNullElse(page.isTruncated(), !token.isEmpty())) {
                return List.copyOf(byKey.values());
            } else if (token.isEmpty() || !tokens.add(token)) {
                throw connection.failure(
                        "sent only part of a listing, and no way to get the rest",
                        "check that the store supports ListObjectsV2",
                        new ProtocolException(
                                token.isEmpty() ? "no continuation token" : "a repeated continuation token"));
            }
            request.continuationToken(token);
        }
    }

    /** An object's user metadata, or empty if it is not there. */
    Optional<Map<String, String>> headers(String path) {
        return getIfPresent(s3 -> s3.headObject(
                        request -> request.bucket(bucket).key(prefix + path).versionId(version))
                .metadata());
    }

    /** There are no bytes if the object is not there, or ends before the offset. */
    byte[] range(String path, long offset, int length) {
        String range = "bytes=" + offset + "-" + (offset + length - 1);
        ResponseTransformer<GetObjectResponse, byte[]> cut = (response, content) -> {
            if (response.contentRange() != null) {
                return content.readNBytes(length);
            }
            try { // The store has sent the whole object.
                content.skipNBytes(offset);
                return content.readNBytes(length);
            } catch (EOFException _) {
                return new byte[0];
            } finally {
                content.abort(); // Closing would read the rest.
            }
        };
        return getIfPresent(s3 -> s3.getObject(
                        request -> request.bucket(bucket)
                                .key(prefix + path)
                                .versionId(version)
                                .range(range),
                        cut))
                .orElse(new byte[0]);
    }

    /** A small object's first bytes, up to the limit. */
    Optional<byte[]> content(String path, int limit) {
        return getIfPresent(s3 -> s3.getObject(
                request -> request.bucket(bucket).key(prefix + path).versionId(version),
                (_, content) -> content.readNBytes(limit)));
    }

    private <T> Optional<T> getIfPresent(Function<S3Client, T> request) {
        return connection.step(get(), s3 -> {
            try {
                return Optional.of(request.apply(s3));
            } catch (S3Exception e) {
                if (e instanceof NoSuchKeyException || e.statusCode() == RANGE_NOT_SATISFIABLE) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    /** A download that still moves has no overall limit. */
    <T> T read(String path, Format.Reader<T> reader) {
        try (Task<T> task = Task.start(() -> {
            var content = connection.send(
                    get(),
                    s3 -> s3.getObject(
                            request -> request.bucket(bucket).key(prefix + path).versionId(version)));
            try {
                return reader.read(content);
            } catch (IOException | SdkException e) {
                throw connection.failure(
                        "broke off while sending " + path + " (" + Causes.rootMessage(e) + ")", "try again", e);
            } finally {
                content.abort(); // Closing would read the rest.
            }
        })) {
            return task.join();
        }
    }

    /** One object a request: stores disagree on the digest that a batch needs. */
    Store.Removal delete(String path) {
        return connection.step(DELETE, s3 -> {
            try {
                Boolean marker = s3.deleteObject(
                                request -> request.bucket(bucket).key(prefix + path))
                        .deleteMarker();
                return Boolean.TRUE.equals(marker) ? Store.Removal.HIDDEN : Store.Removal.FREED;
            } catch (NoSuchKeyException e) {
                return Store.Removal.FREED;
            }
        });
    }

    void putJson(String path, String json, Origin origin) {
        put(path, JSON, json.getBytes(UTF_8), origin);
    }

    void put(String path, String contentType, byte[] body, Origin origin) {
        connection.step(
                connection.put(),
                s3 -> s3.putObject(smallObject(path, contentType, body, origin), RequestBody.fromBytes(body)));
    }

    /** As {@link #putJson}, but returns false, and changes nothing, if the path is taken. */
    boolean createJson(String path, String json, Origin origin) {
        byte[] body = json.getBytes(UTF_8);
        PutObjectRequest object = smallObject(path, JSON, body, origin);
        String etag = HexFormat.of().formatHex(Digests.md5().digest(body));
        var creation = new Creation(object, body.length, etag, () -> new ByteArrayInputStream(body));
        return connection.step(
                connection.put(),
                s3 -> creation.attempt(
                        s3,
                        condition -> s3.putObject(
                                object.toBuilder().ifNoneMatch(condition).build(), RequestBody.fromBytes(body))));
    }

    PutObjectRequest smallObject(String path, String contentType, byte[] body, Origin origin) {
        String digest = Base64.getEncoder().encodeToString(Digests.md5().digest(body));
        return newObject(path, contentType, origin).contentMD5(digest).build();
    }

    /**
     * Sends parts while the file grows, and returns its size. {@code --s3-timeout} counts from when it is published. It
     * fails, and gives up its parts, if the name is taken or {@code beforeItAppears} fails.
     */
    long upload(SnapshotName name, GrowingFile content, Origin origin, UploadNotes notes, Runnable beforeItAppears) {
        PutObjectRequest object = newObject(name.toString(), Format.of(name).mediaType(), origin)
                .storageClass(nullIfEmpty(connection.settings().writing().storageClass()))
                .build();
        try (var upload = new ObjectUpload(connection, object, content, notes);
                Task<Long> task = Task.start(() -> upload.run(beforeItAppears))) {
            content.awaitPublished();
            return connection.await("take the upload", task);
        }
    }

    private PutObjectRequest.Builder newObject(String path, String contentType, Origin origin) {
        S3Settings.Writing writing = connection.settings().writing();
        return PutObjectRequest.builder()
                .bucket(bucket)
                .key(prefix + path)
                .contentType(contentType)
                .metadata(OriginHeaders.of(origin))
                .serverSideEncryption(nullIfEmpty(writing.encryption()))
                .ssekmsKeyId(nullIfEmpty(writing.kmsKeyId()))
                .applyMutation(request -> writing.lock()
                        .ifPresent(lock -> request.objectLockMode(lock.mode().name())
                                .objectLockRetainUntilDate(connection
                                        .now()
                                        .plus(lock.period())
                                        .plusSeconds(1)
                                        .truncatedTo(ChronoUnit.SECONDS))));
    }

    private static @Nullable String nullIfEmpty(String text) {
        return text.isEmpty() ? null : text;
    }
}
