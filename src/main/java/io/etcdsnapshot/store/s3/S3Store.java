package io.etcdsnapshot.store.s3;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.ExtraMetadata;
import io.etcdsnapshot.store.GrowingFile;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.StoreEvent;
import java.nio.file.Path;
import java.time.Clock;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.InvalidObjectStateException;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * One folder of one bucket. Every request stays inside the folder, so credentials limited to it are enough. Nothing is
 * set up until it is needed, since the settings themselves may have to be fetched.
 */
public final class S3Store implements RemoteStore, AutoCloseable {

    private static final String METADATA = ".metadata/";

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

    private Folder folder() {
        return new Folder(connection.get());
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
        return folder().list("").stream()
                .map(object -> copy(prefix, object))
                .filter(found -> found.size() > 0 && found.name().isListed())
                .sorted(Copy.OLDEST_FIRST)
                .toList();
    }

    @Override
    public Optional<Copy> find(SnapshotName name) {
        return folder().find(name.toString()).map(object -> copy(prefix(), object));
    }

    private Copy copy(String prefix, S3Object object) {
        String name = Folder.nameOf(object);
        return Copy.found(id, SnapshotName.parse(name), prefix + name, object.size(), object.lastModified());
    }

    @Override
    public Optional<Origin> origin(Copy copy) {
        return folder().headers(copy.name().toString()).map(OriginHeaders::read);
    }

    @Override
    public Map<String, String> metadata(Copy copy) {
        return hasMetadata(copy)
                ? ExtraMetadata.parse(
                        folder().range(METADATA + copy.name(), 0, SmallFiles.LIMIT), copy.name(), reporter)
                : Map.of();
    }

    private synchronized boolean hasMetadata(Copy copy) {
        if (withMetadata == null) {
            withMetadata = folder().list(METADATA).stream()
                    .filter(object -> object.size() > 0)
                    .map(Folder::nameOf)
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
        return length == 0 ? new byte[0] : folder().range(copy.name().toString(), offset, length);
    }

    @Override
    public <T> T read(Copy copy, Format.Reader<T> reader) {
        return folder().read(copy.name().toString(), reader);
    }

    @Override
    public Removal remove(Copy copy) {
        Removal removal = folder().delete(copy.name().toString());
        try {
            if (hasMetadata(copy)) {
                folder().delete(METADATA + copy.name());
            }
        } catch (Failure e) {
            reporter.report(new StoreEvent.MetadataNotRemoved(copy.location(), e));
        }
        return removal;
    }

    @Override
    public Copy put(SnapshotName name, GrowingFile content, Marks marks) {
        UploadNotes notes = notes();
        notes.abortLeftovers(); // This upload's note would replace that of a crashed one for the same name.

        // The metadata goes first: a server that sees the snapshot records it at once, and never looks again.
        var metadataTrouble = new CompletableFuture<Optional<Failure>>();
        Runnable beforeItAppears = () -> metadataTrouble.complete(Attempt.failureOf(() -> putMetadata(name, marks)));
        long size = folder().upload(name, content, marks.origin(), notes, beforeItAppears);
        metadataTrouble
                .join()
                .ifPresent(failure -> reporter.report(new StoreEvent.MetadataNotStored(location(name), failure)));
        return Copy.found(id, name, location(name), size, clock.instant());
    }

    private void putMetadata(SnapshotName name, Marks marks) {
        if (!marks.metadata().isEmpty()) {
            folder().putJson(METADATA + name, ExtraMetadata.format(marks.metadata()), marks.origin());
            synchronized (this) {
                withMetadata = null;
            }
        }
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
        Folder folder = folder(); // Unusable settings are one fault, not four.
        String path = METADATA + ".probe-" + node;
        var lacking = new EnumMap<Right, Failure>(Right.class);
        for (Right right : Right.values()) {
            Runnable probe = switch (right) {
                case LIST -> () -> folder.find(".probe");
                case PUT -> () -> folder.putJson(path, "{}", Origin.UNKNOWN);
                case GET -> () -> folder.range(path, 0, 2);
                case DELETE -> () -> folder.delete(path);
            };
            Attempt.failureOf(probe).ifPresent(failure -> lacking.put(right, failure));
        }
        return lacking;
    }

    @Override
    public void close() {
        connection.close();
    }
}
