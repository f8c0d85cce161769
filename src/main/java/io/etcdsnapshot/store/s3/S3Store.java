package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Log;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotNames;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.GrowingFile;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.InvalidObjectStateException;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Object;

/** One folder of one bucket. Every request stays inside the folder, so credentials limited to it are enough. */
public final class S3Store implements Store {
    static final String PUT = "put objects (s3:PutObject)";
    private static final String GET = "get objects (s3:GetObject)";
    private static final String LIST = "list objects (s3:ListBucket)";
    private static final String DELETE = "delete objects (s3:DeleteObject)";
    private static final String METADATA = ".metadata/";

    private final S3Settings settings;
    private final Connection connection;
    private final String bucket;
    private final String folder;
    private final Log log;
    private final Set<String> withMetadata = ConcurrentHashMap.newKeySet();
    private boolean metadataListed;

    public S3Store(S3Settings settings, Host host, Log log) {
        settings.secrets().forEach(log::conceal);
        this.settings = settings;
        this.connection = new Connection(settings, host, log);
        this.bucket = settings.bucket().name();
        this.folder = settings.bucket().keyPrefix();
        this.log = log;
    }

    public Bucket bucket() {
        return settings.bucket();
    }

    @Override
    public Storage storage() {
        return Storage.S3;
    }

    @Override
    public String prefix() {
        return settings.bucket().locationPrefix();
    }

    @Override
    public List<Copy> list() {
        return objectsIn(listedFolder()).stream()
                .map(this::snapshot)
                .filter(found -> found.size() > 0 && SnapshotNames.isListed(found.name()))
                .sorted(Copy.OLDEST_FIRST)
                .toList();
    }

    /** Amazon keeps a key's leading slash. MinIO drops it, and then lists the key only without it. */
    private String listedFolder() {
        if (!folder.startsWith("/") || !objectsIn(folder).isEmpty()) {
            return folder;
        }
        Optional<S3Object> twin = objectsIn(folder.substring(1)).stream().findFirst();
        return twin.flatMap(object -> origin(snapshot(object))).isPresent() ? folder.substring(1) : folder;
    }

    private List<S3Object> objectsIn(String prefix) {
        return connection.step(LIST, s3 -> {
            var objects = new ArrayList<S3Object>();
            for (ListObjectsV2Response page : s3.listObjectsV2Paginator(
                    request -> request.bucket(bucket).prefix(prefix).delimiter("/"))) {
                objects.addAll(page.contents());
            }
            return objects;
        });
    }

    /** By listing, not by HEAD, whose refusals have no body to say what is wrong. */
    @Override
    public Optional<Copy> find(String name) {
        String key = listedFolder() + name;
        return connection
                .step(
                        LIST,
                        s3 -> s3.listObjectsV2(request -> request.bucket(bucket)
                                .prefix(key)
                                .delimiter("/")
                                .maxKeys(1)))
                .contents()
                .stream()
                .map(this::snapshot)
                .filter(found -> found.name().equals(name))
                .findFirst();
    }

    private Copy snapshot(S3Object object) {
        String name = nameOf(object);
        return Copy.found(Storage.S3, name, location(name), object.size(), object.lastModified());
    }

    private static String nameOf(S3Object object) {
        return object.key().substring(object.key().lastIndexOf('/') + 1);
    }

    @Override
    public Optional<Origin> origin(Copy snapshot) {
        return getIfPresent(s3 -> OriginHeaders.read(
                s3.headObject(request -> request.bucket(bucket).key(folder + snapshot.name()))
                        .metadata()));
    }

    @Override
    public Map<String, String> metadata(Copy snapshot) {
        return hasMetadata(snapshot)
                ? getIfPresent(s3 -> Json.strings(
                                Json.parse(range(s3, folder + METADATA + snapshot.name(), 0, SmallFiles.LIMIT))))
                        .orElse(Map.of())
                : Map.of();
    }

    /** One listing tells this for all snapshots, which spares a request for each. */
    private synchronized boolean hasMetadata(Copy snapshot) {
        if (!metadataListed) {
            objectsIn(listedFolder() + METADATA).stream()
                    .filter(object -> object.size() > 0)
                    .map(S3Store::nameOf)
                    .forEach(withMetadata::add);
            metadataListed = true;
        }
        return withMetadata.contains(snapshot.name());
    }

    @Override
    public boolean looksWhole(Copy snapshot) {
        try {
            return Store.looksWhole(
                    snapshot,
                    length -> getIfPresent(s3 -> range(s3, folder + snapshot.name(), snapshot.size() - length, length))
                            .orElse(new byte[0]));
        } catch (Failure e) {
            if (Causes.include(e, InvalidObjectStateException.class)) {
                return true; // An archived object cannot be read, and it was only ever stored complete.
            }
            throw e;
        }
    }

    private byte[] range(S3Client s3, String key, long offset, int length) {
        return s3.getObjectAsBytes(request ->
                        request.bucket(bucket).key(key).range("bytes=" + offset + "-" + (offset + length - 1)))
                .asByteArray();
    }

    private <T> Optional<T> getIfPresent(Function<S3Client, T> request) {
        return connection.step(GET, s3 -> {
            try {
                return Optional.of(request.apply(s3));
            } catch (NoSuchKeyException e) {
                return Optional.empty();
            }
        });
    }

    /** A download that still moves has no overall limit. */
    @Override
    public <T> T read(Copy snapshot, Reader<T> reader) {
        try (Task<T> task = Task.start(() -> {
            var content = connection.send(
                    GET, s3 -> s3.getObject(request -> request.bucket(bucket).key(folder + snapshot.name())));
            try {
                return reader.read(content);
            } catch (IOException | SdkException e) {
                throw connection.failure(
                        "broke off while sending " + snapshot.name() + " (" + Causes.rootMessage(e) + ")",
                        "try again",
                        e);
            } finally {
                content.abort(); // Closing would read the rest.
            }
        })) {
            return task.join();
        }
    }

    /** One object a request: stores disagree on the digest that a batch needs. */
    @Override
    public Removal remove(Copy snapshot) {
        Removal removal = delete(snapshot.name());
        Attempt.failureOf(() -> {
                    if (hasMetadata(snapshot)) {
                        delete(METADATA + snapshot.name());
                    }
                })
                .ifPresent(failure ->
                        log.warn("The metadata object of " + snapshot.name() + " may be left: " + failure.sentence()));
        return removal;
    }

    private Removal delete(String path) {
        return connection.step(DELETE, s3 -> {
            try {
                return Boolean.TRUE.equals(s3.deleteObject(
                                        request -> request.bucket(bucket).key(folder + path))
                                .deleteMarker())
                        ? Removal.HIDDEN
                        : Removal.FREED;
            } catch (NoSuchKeyException e) {
                return Removal.FREED;
            }
        });
    }

    /**
     * Uploads a file while it grows. The object appears only once the file is published, and {@code --s3-timeout}
     * counts from then. On any failure or interrupt, the parts are given up.
     */
    public Copy put(String name, GrowingFile file, Origin origin, Map<String, String> metadata, UploadNotes notes) {
        PutObjectRequest object = request(
                        name, SnapshotNames.isCompressed(name) ? "application/zip" : "application/octet-stream", origin)
                .toBuilder()
                .storageClass(nullIfEmpty(settings.writing().storageClass()))
                .build();
        var metadataTrouble = new AtomicReference<Optional<Failure>>(Optional.empty());
        // The metadata goes first: a server that sees the snapshot records it at once, and never looks again.
        Runnable beforeItAppears = () -> {
            if (!metadata.isEmpty()) {
                metadataTrouble.set(Attempt.failureOf(
                        () -> putSmall(METADATA + name, Json.compact(Json.object(metadata)), origin)));
                withMetadata.add(name);
            }
        };
        try (var upload = new ObjectUpload(connection, object, file, notes);
                Task<Long> task = Task.start(() -> upload.run(beforeItAppears))) {
            file.awaitPublished();
            long size = connection.await("take the upload", task);
            requireNonNull(metadataTrouble.get())
                    .ifPresent(failure ->
                            log.warn("The extra metadata of " + name + " is not in S3: " + failure.sentence()));
            return Copy.found(Storage.S3, name, location(name), size, Instant.now());
        }
    }

    private void putSmall(String path, String json, Origin origin) {
        byte[] body = json.getBytes(UTF_8);
        String digest = Base64.getEncoder().encodeToString(Digests.md5().digest(body));
        connection.step(
                PUT,
                s3 -> s3.putObject(
                        request(path, "application/json", origin).toBuilder()
                                .contentMD5(digest)
                                .build(),
                        RequestBody.fromBytes(body)));
    }

    private PutObjectRequest request(String path, String contentType, Origin origin) {
        return PutObjectRequest.builder()
                .bucket(bucket)
                .key(folder + path)
                .contentType(contentType)
                .metadata(OriginHeaders.of(origin))
                .serverSideEncryption(nullIfEmpty(settings.writing().encryption()))
                .ssekmsKeyId(nullIfEmpty(settings.writing().kmsKeyId()))
                .build();
    }

    private static @Nullable String nullIfEmpty(String text) {
        return text.isEmpty() ? null : text;
    }

    public UploadNotes notesIn(Path directory, String node) {
        return new UploadNotes(directory, node, settings.bucket(), connection, log);
    }

    /** Tries each right on a small object where no server looks for snapshots. The value is why it is lacking. */
    public SequencedMap<String, Optional<Failure>> probeRights(String node) {
        String path = METADATA + ".probe-" + node;
        var rights = new LinkedHashMap<String, Optional<Failure>>();
        rights.put("list", Attempt.failureOf(() -> find(".probe")));
        rights.put("put", Attempt.failureOf(() -> putSmall(path, "{}", Origin.UNKNOWN)));
        rights.put("get", Attempt.failureOf(() -> getIfPresent(s3 -> range(s3, folder + path, 0, 2))));
        rights.put("delete", Attempt.failureOf(() -> delete(path)));
        return rights;
    }
}
