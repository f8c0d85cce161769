package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.GrowingFile;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.StoreEvent;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.InvalidObjectStateException;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * One folder of one bucket. Every request stays inside the folder, so credentials limited to it are enough. Nothing is
 * set up until it is needed, since the settings themselves may have to be fetched.
 */
public final class S3Store implements RemoteStore, AutoCloseable {
    static final String PUT = "put objects (s3:PutObject)";
    private static final String GET = "get objects (s3:GetObject)";
    private static final String LIST = "list objects (s3:ListBucket)";
    private static final String DELETE = "delete objects (s3:DeleteObject)";
    private static final String METADATA = ".metadata/";
    private static final int RANGE_NOT_SATISFIABLE = 416;

    private final StoreId id;
    private final String node;
    private final Path notesDirectory;
    private final Clock clock;
    private final Reporter reporter;
    private final Lazy<Connection> connection;

    /** The names that have a metadata object. One listing tells this for all, which spares a request for each. */
    private @Nullable Set<String> withMetadata;

    /** @param notesDirectory where this node notes its unfinished uploads */
    public S3Store(
            StoreId id, Supplier<S3Settings> settings, String node, Path notesDirectory, Host host, Reporter reporter) {
        this.id = id;
        this.node = node;
        this.notesDirectory = notesDirectory;
        this.clock = host.clock();
        this.reporter = reporter;
        this.connection = new Lazy<>(() -> new Connection(settings.get(), host, reporter), Connection::close, clock);
    }

    /** Begins to set the client up, beside whatever the caller does next. */
    public void warmUp() {
        var _ = connection.start();
    }

    public Bucket bucket() {
        return connection.get().settings().bucket();
    }

    private String key(Object path) {
        return bucket().keyPrefix() + path;
    }

    @Override
    public StoreId id() {
        return id;
    }

    @Override
    public String scheme() {
        return "s3";
    }

    @Override
    public String prefix() {
        return bucket().locationPrefix();
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public int parallelism() {
        return 8;
    }

    @Override
    public List<Copy> list() {
        synchronized (this) {
            withMetadata = null;
        }
        String prefix = prefix();
        return objectsIn(listedFolder()).stream()
                .map(object -> copy(prefix, object))
                .filter(found -> found.size() > 0 && found.name().isListed())
                .sorted(Copy.OLDEST_FIRST)
                .toList();
    }

    /** Amazon keeps a key's leading slash. MinIO drops it, and then lists the key only without it. */
    private String listedFolder() {
        String folder = bucket().keyPrefix();
        if (!folder.startsWith("/") || !objectsIn(folder).isEmpty()) {
            return folder;
        }
        Optional<S3Object> twin = objectsIn(folder.substring(1)).stream().findFirst();
        return twin.flatMap(object -> origin(copy(prefix(), object))).isPresent() ? folder.substring(1) : folder;
    }

    private List<S3Object> objectsIn(String folder) {
        return step(LIST, s3 -> {
            var objects = new ArrayList<S3Object>();
            for (ListObjectsV2Response page : s3.listObjectsV2Paginator(
                    request -> request.bucket(bucket().name()).prefix(folder).delimiter("/"))) {
                objects.addAll(page.contents());
            }
            return objects;
        });
    }

    /** By listing, not by HEAD, whose refusals have no body to say what is wrong. */
    @Override
    public Optional<Copy> find(SnapshotName name) {
        String key = listedFolder() + name;
        ListObjectsV2Response first = step(
                LIST,
                s3 -> s3.listObjectsV2(request -> request.bucket(bucket().name())
                        .prefix(key)
                        .delimiter("/")
                        .maxKeys(1)));
        return first.contents().stream()
                .map(object -> copy(prefix(), object))
                .filter(found -> found.name().equals(name))
                .findFirst();
    }

    private Copy copy(String prefix, S3Object object) {
        String name = nameOf(object);
        return Copy.found(id, SnapshotName.parse(name), prefix + name, object.size(), object.lastModified());
    }

    private static String nameOf(S3Object object) {
        return object.key().substring(object.key().lastIndexOf('/') + 1);
    }

    @Override
    public Optional<Origin> origin(Copy copy) {
        return getIfPresent(s3 ->
                        s3.headObject(request -> request.bucket(bucket().name()).key(key(copy.name()))))
                .map(head -> OriginHeaders.read(head.metadata()));
    }

    @Override
    public Map<String, String> metadata(Copy copy) {
        return hasMetadata(copy)
                ? Json.strings(Json.parse(range(METADATA + copy.name(), 0, SmallFiles.LIMIT)))
                : Map.of();
    }

    private synchronized boolean hasMetadata(Copy copy) {
        if (withMetadata == null) {
            withMetadata = objectsIn(listedFolder() + METADATA).stream()
                    .filter(object -> object.size() > 0)
                    .map(S3Store::nameOf)
                    .collect(toSet());
        }
        return withMetadata.contains(copy.name().toString());
    }

    @Override
    public boolean looksWhole(Copy copy) {
        try {
            return RemoteStore.super.looksWhole(copy);
        } catch (Failure e) {
            if (Causes.include(e, InvalidObjectStateException.class)) {
                return true; // An archived object cannot be read, and it was only ever stored complete.
            }
            throw e;
        }
    }

    @Override
    public byte[] readRange(Copy copy, long offset, int length) {
        return length == 0 ? new byte[0] : range(copy.name().toString(), offset, length);
    }

    private byte[] range(String path, long offset, int length) {
        String range = "bytes=" + offset + "-" + (offset + length - 1);
        return getIfPresent(s3 -> s3.getObjectAsBytes(request ->
                                request.bucket(bucket().name()).key(key(path)).range(range))
                        .asByteArray())
                .orElse(new byte[0]);
    }

    private <T> Optional<T> getIfPresent(Function<S3Client, T> request) {
        return step(GET, s3 -> {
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
    @Override
    public <T> T read(Copy copy, Format.Reader<T> reader) {
        Connection s3 = connection.get();
        try (Task<T> task = Task.start(() -> {
            var content = s3.send(
                    GET,
                    client -> client.getObject(
                            request -> request.bucket(bucket().name()).key(key(copy.name()))));
            try {
                return reader.read(content);
            } catch (IOException | SdkException e) {
                throw s3.failure(
                        "broke off while sending " + copy.name() + " (" + Causes.rootMessage(e) + ")", "try again", e);
            } finally {
                content.abort(); // Closing would read the rest.
            }
        })) {
            return task.join();
        }
    }

    /** One object a request: stores disagree on the digest that a batch needs. */
    @Override
    public Removal remove(Copy copy) {
        Removal removal = delete(copy.name().toString());
        try {
            if (hasMetadata(copy)) {
                delete(METADATA + copy.name());
            }
        } catch (Failure e) {
            reporter.report(new StoreEvent.MetadataNotRemoved(copy.location(), e));
        }
        return removal;
    }

    private Removal delete(String path) {
        return step(DELETE, s3 -> {
            try {
                Boolean marker = s3.deleteObject(
                                request -> request.bucket(bucket().name()).key(key(path)))
                        .deleteMarker();
                return Boolean.TRUE.equals(marker) ? Removal.HIDDEN : Removal.FREED;
            } catch (NoSuchKeyException e) {
                return Removal.FREED;
            }
        });
    }

    /** The parts go up while the file grows, and {@code --s3-timeout} counts from when it is published. */
    @Override
    public Copy put(SnapshotName name, GrowingFile content, Marks marks) {
        Connection s3 = connection.get();
        abortLeftovers(); // This upload's note would replace that of a crashed one for the same name.
        PutObjectRequest object = request(name.toString(), Format.of(name).mediaType(), marks.origin()).toBuilder()
                .storageClass(nullIfEmpty(s3.settings().writing().storageClass()))
                .build();
        // The metadata goes first: a server that sees the snapshot records it at once, and never looks again.
        var metadataTrouble = new CompletableFuture<Optional<Failure>>();
        Runnable beforeItAppears = () -> metadataTrouble.complete(Attempt.failureOf(() -> putMetadata(name, marks)));
        try (var upload = new ObjectUpload(s3, object, content, notes());
                Task<Long> task = Task.start(() -> upload.run(beforeItAppears))) {
            content.awaitPublished();
            long size = s3.await("take the upload", task);
            metadataTrouble
                    .join()
                    .ifPresent(failure -> reporter.report(new StoreEvent.MetadataNotStored(location(name), failure)));
            return Copy.found(id, name, location(name), size, clock.instant());
        }
    }

    private void putMetadata(SnapshotName name, Marks marks) {
        if (!marks.metadata().isEmpty()) {
            putSmall(METADATA + name, Json.compact(Json.object(marks.metadata())), marks.origin());
            synchronized (this) {
                withMetadata = null;
            }
        }
    }

    private void putSmall(String path, String json, Origin origin) {
        byte[] body = json.getBytes(UTF_8);
        String digest = Base64.getEncoder().encodeToString(Digests.md5().digest(body));
        PutObjectRequest object = request(path, "application/json", origin).toBuilder()
                .contentMD5(digest)
                .build();
        step(PUT, s3 -> s3.putObject(object, RequestBody.fromBytes(body)));
    }

    private PutObjectRequest request(String path, String contentType, Origin origin) {
        S3Settings.Writing writing = connection.get().settings().writing();
        return PutObjectRequest.builder()
                .bucket(bucket().name())
                .key(key(path))
                .contentType(contentType)
                .metadata(OriginHeaders.of(origin))
                .serverSideEncryption(nullIfEmpty(writing.encryption()))
                .ssekmsKeyId(nullIfEmpty(writing.kmsKeyId()))
                .build();
    }

    private static @Nullable String nullIfEmpty(String text) {
        return text.isEmpty() ? null : text;
    }

    @Override
    public void abortLeftovers() {
        notes().abortLeftovers();
    }

    private UploadNotes notes() {
        return new UploadNotes(notesDirectory, node, bucket(), connection.get(), reporter);
    }

    @Override
    public Map<Right, Failure> lackingRights() {
        var _ = connection.get(); // Unusable settings are one fault, not four.
        String path = METADATA + ".probe-" + node;
        var lacking = new EnumMap<Right, Failure>(Right.class);
        for (Right right : Right.values()) {
            Runnable probe = switch (right) {
                case LIST -> () -> find(SnapshotName.parse(".probe"));
                case PUT -> () -> putSmall(path, "{}", Origin.UNKNOWN);
                case GET -> () -> range(path, 0, 2);
                case DELETE -> () -> delete(path);
            };
            Attempt.failureOf(probe).ifPresent(failure -> lacking.put(right, failure));
        }
        return lacking;
    }

    private <T> T step(String action, Function<S3Client, T> requests) {
        return connection.get().step(action, requests);
    }

    @Override
    public void close() {
        connection.close();
    }
}
