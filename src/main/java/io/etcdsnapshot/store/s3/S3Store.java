package io.etcdsnapshot.store.s3;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Archived;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.Orphans;
import io.etcdsnapshot.store.RemoteStore;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * One folder of one bucket. Every request that matters stays inside the folder, so credentials limited to it are enough. Nothing is
 * set up until it is needed, since the settings themselves may have to be fetched.
 */
public final class S3Store implements RemoteStore, AutoCloseable {

    private static final String METADATA = SidecarObjects.FOLDER;

    private final StoreId id;
    private final String node;
    private final String subfolder;
    private final Path notesDirectory;
    private final Clock clock;
    private final Reporter reporter;
    private final Lazy<Connection> connection;

    private final SidecarObjects sidecars;

    /** What the last listing showed, and what has been asked of those objects since. */
    private volatile Optional<Set<SnapshotName>> listed = Optional.empty();

    private final Map<Copy, Optional<Origin>> origins = new ConcurrentHashMap<>();

    /** @param notesDirectory where this node notes its unfinished uploads */
    public S3Store(
            StoreId id, Supplier<S3Settings> settings, String node, Path notesDirectory, Host host, Reporter reporter) {
        this(
                id,
                new Lazy<>(() -> new Connection(settings.get(), host, reporter), Connection::close, host.clock()),
                "",
                node,
                notesDirectory,
                host.clock(),
                reporter);
    }

    private S3Store(
            StoreId id,
            Lazy<Connection> connection,
            String subfolder,
            String node,
            Path notesDirectory,
            Clock clock,
            Reporter reporter) {
        this.id = id;
        this.connection = connection;
        this.subfolder = subfolder;
        this.node = node;
        this.notesDirectory = notesDirectory;
        this.clock = clock;
        this.reporter = reporter;
        this.sidecars = new SidecarObjects(this::folder, this::location, reporter);
    }

    /**
     * It shares this store's client.
     *
     * @param ownNotes a directory apart from that of the saves, which would take its uploads for a crashed run's
     */
    public JournalFolder journal(Path ownNotes, boolean withHidden) {
        String bases = JournalFolder.NAME + "/" + JournalFolder.BASES + "/";
        return new JournalObjects(
                connection, new S3Store(id, connection, bases, node, ownNotes, clock, reporter), withHidden);
    }

    /** Begins to set the client up, beside whatever the caller does next. */
    public void warmUp() {
        var _ = connection.start();
    }

    public Bucket bucket() {
        return connection.get().settings().bucket();
    }

    private Folder folder() {
        return new Folder(connection.get(), subfolder);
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
        return bucket().locationPrefix() + subfolder;
    }

    @Override
    public int parallelism() {
        return 8;
    }

    @Override
    public List<Copy> list() {
        sidecars.forget();
        origins.clear();
        String prefix = prefix();
        List<Copy> copies = folder().list("").stream()
                .map(object -> copy(prefix, object))
                .filter(found -> found.size() > 0 && found.name().isListed())
                .sorted(Copy.OLDEST_FIRST)
                .toList();
        listed = Optional.of(copies.stream().map(Copy::name).collect(toSet()));
        return copies;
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
        Optional<Origin> origin = origins.get(copy);
        if (origin == null) {
            origin = folder().headers(copy.name().toString()).map(OriginHeaders::read);
            origins.put(copy, origin);
        }
        return origin;
    }

    @Override
    public Map<String, String> metadata(Copy copy) {
        return sidecars.metadata(copy.name());
    }

    @Override
    public Optional<Summary> summary(Copy copy) {
        return sidecars.summary(copy.name());
    }

    @Override
    public void describe(Copy copy, Summary summary) {
        sidecars.replace(copy.name(), summary);
    }

    @Override
    public Optional<KeysFile> keys(Copy copy) {
        return sidecars.keys(copy.name());
    }

    @Override
    public List<String> neighbours() {
        return new NearbyFolders(connection.get(), reporter).locations();
    }

    @Override
    public List<Copy> hidden() {
        return new AllVersions(this, this::folder).onlyHidden();
    }

    @Override
    public boolean isLocked() {
        // A bucket that will not say may be.
        return writing().lock().isPresent()
                || reporter.attempt("the bucket's locks", () -> new Locks(connection.get()).areOn())
                        .orElse(true);
    }

    @Override
    public RemoteStore withHidden() {
        return new AllVersions(this, this::folder);
    }

    @Override
    public void sweepSummaries(Orphans orphans) {
        Set<SnapshotName> seen =
                listed.orElseGet(() -> list().stream().map(Copy::name).collect(toSet()));
        // A listing may be late or incomplete, so an object that it lacks is asked for once more.
        sidecars.sweep(
                orphans,
                seen::contains,
                name -> folder().headers(name.toString()).isPresent());
    }

    @Override
    public boolean looksWhole(Copy copy) {
        try {
            return RemoteStore.super.looksWhole(copy);
        } catch (Failure e) {
            if (Archived.caused(e)) {
                return true; // It cannot be read, and it was only ever stored complete.
            }
            throw e;
        }
    }

    @Override
    public byte[] readRange(Copy copy, long offset, int length) {
        return length == 0
                ? new byte[0]
                : reading(copy, () -> folder().range(copy.name().toString(), offset, length));
    }

    @Override
    public <T> T read(Copy copy, Format.Reader<T> reader) {
        return reading(copy, () -> folder().read(copy.name().toString(), reader));
    }

    static <T> T reading(Copy copy, Supplier<T> request) {
        try {
            return request.get();
        } catch (Failure e) {
            throw SidecarObjects.isArchived(e) ? Archived.failure(copy.location(), e) : e;
        }
    }

    @Override
    public Removal remove(Copy copy) {
        Removal removal = folder().delete(copy.name().toString());
        origins.remove(copy);
        Attempt.failureOf(() -> sidecars.remove(copy.name()))
                .ifPresent(failure ->
                        reporter.warn("The metadata of " + copy.location() + " may be left: " + failure.sentence()));
        return removal;
    }

    @Override
    public Copy put(SnapshotName name, GrowingFile content, Marks marks) {
        UploadNotes notes = notes();
        notes.abortLeftovers(); // This upload's note would replace that of a crashed one for the same name.
        var trouble = new ConcurrentLinkedQueue<String>();
        long size;
        try {
            size = folder().upload(
                            name,
                            content,
                            marks.origin(),
                            notes,
                            () -> prepare(name, marks, content.summary().beside(marks), trouble::add));
        } catch (Failure e) {
            if (Causes.include(e, FileAlreadyExistsException.class)
                    && !writing().appendOnly()) {
                // Another writer has taken the name since our summary was stored, and it would speak against that copy.
                Attempt.failureOf(() -> sidecars.withdraw(name, content.summary()))
                        .ifPresent(failure -> reporter.warn(
                                "The metadata of " + location(name) + " may be left: " + failure.sentence()));
            }
            throw e;
        }
        trouble.forEach(reporter::warn);
        listed = listed.map(
                names -> Stream.concat(names.stream(), Stream.of(name)).collect(toSet()));
        writing().lock().ifPresent(_ -> confirmLock(name));
        return Copy.found(id, name, location(name), size, clock.instant());
    }

    private S3Settings.Writing writing() {
        return connection.get().settings().writing();
    }

    /** Some stores ignore the request for a lock. */
    private void confirmLock(SnapshotName name) {
        Attempt<Boolean> locked = Attempt.of(() -> new Locks(connection.get()).isLocked(name.toString()));
        locked.failure()
                .ifPresent(failure -> reporter.warn(
                        "The lock on " + location(name) + " could not be confirmed: " + failure.sentence()));
        if (!locked.value().orElse(true)) {
            throw Failure.of(
                    location(name) + " was stored, but the store did not lock it",
                    "use a bucket that was made with Object Lock, or take s3-lock out");
        }
    }

    /**
     * Stores what has to be there before the copy is. No crash may leave a suspect copy without its summary, and a server
     * that sees a snapshot records it at once, with whatever metadata it finds.
     */
    private void prepare(SnapshotName name, Marks marks, Summary summary, Consumer<String> trouble) {
        // Some stores ignore the condition on the upload itself. Keys that may only write cannot look.
        if (reporter.attempt(
                        "a look for " + location(name),
                        () -> folder().headers(name.toString()).isPresent())
                .orElse(false)) {
            throw nameTaken(name);
        }
        switch (Attempt.of(() -> sidecars.claim(name, summary, marks.origin()))) {
            case Attempt.Succeeded<Boolean>(var claimed) when !claimed -> throw nameTaken(name);
            case Attempt.Succeeded<Boolean> _ -> {}
            case Attempt.Failed<Boolean>(var failure)
            when summary.suspicions().isEmpty() ->
                trouble.accept(location(name) + " is stored without its summary: " + failure.sentence());
            case Attempt.Failed<Boolean>(var failure) ->
                throw failure.within("a suspect snapshot is not uploaded without its summary");
        }
        marks.keys().ifPresent(keys -> sidecars.putKeys(name, keys, marks.origin()));
        Attempt.failureOf(() -> sidecars.putMetadata(name, marks))
                .ifPresent(failure -> trouble.accept(
                        location(name) + " is stored without its extra metadata: " + failure.sentence()));
    }

    private Failure nameTaken(SnapshotName name) {
        return Failure.of(
                "the bucket already has another snapshot at " + location(name) + ", which is left as it is",
                "give each cluster its own --s3-folder");
    }

    @Override
    public void abortLeftovers() {
        notes().abortLeftovers();
    }

    private UploadNotes notes() {
        // Two stores in one bucket upload side by side, and must not take each other's notes for a crashed run's.
        return new UploadNotes(
                notesDirectory, id.isBuiltIn() ? node : node + "/" + id, bucket(), connection.get(), reporter);
    }

    @Override
    public Map<Right, Failure> lackingRights(Set<Right> needed) {
        // Unusable settings are one fault, not four.
        return new Probe(connection.get(), METADATA + ".probe-" + node + (id.isBuiltIn() ? "" : "-" + id), reporter)
                .lacking(needed);
    }

    @Override
    public void close() {
        connection.close();
    }
}
