package io.etcdsnapshot.store.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Orphans;
import io.etcdsnapshot.store.Store;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The snapshot directory. */
public sealed class LocalStore implements Store permits DirectoryStore {
    /** Ends the name of a suspect copy that could not be given a summary. With no time at its end, it is in no series. */
    private static final String SET_APART = ".suspect";

    private final StoreId id;

    private final SnapshotDir dir;
    private final Headroom headroom;
    private final Reporter reporter;
    private final Sidecars sidecars;
    private final Summaries summaries;
    private final String prefix;
    private final Map<SnapshotName, Path> links = new ConcurrentHashMap<>();
    private final Set<SnapshotName> unusableLinks = ConcurrentHashMap.newKeySet();
    private @Nullable Attempt<Set<String>> nestedNames;

    public LocalStore(StoreId id, SnapshotDir dir, Summaries.Place place, Headroom headroom, Reporter reporter) {
        this.id = id;
        this.dir = dir;
        this.headroom = headroom;
        this.reporter = reporter;
        this.sidecars = new Sidecars(dir.sidecars(), reporter);
        this.summaries = new Summaries(dir, place, reporter);
        String spelled = dir.asConfigured();
        this.prefix = "file://" + (spelled.isEmpty() || spelled.endsWith("/") ? spelled : spelled + "/");
    }

    public Path directory() {
        return dir.path();
    }

    public Path path(SnapshotName name) {
        return dir.path().resolve(name.toString());
    }

    /** Creates the default directory. Any other has to be there. */
    public void create() {
        requireDirectory();
        try {
            PrivateFiles.createDirectories(dir.path());
        } catch (IOException e) {
            throw Failure.cannot("create", dir.path(), e);
        }
    }

    public void requireDirectory() {
        if (!dir.isDefault() && Files.notExists(dir.path())) {
            throw Failure.of(
                    "the snapshot directory " + dir.path() + " does not exist",
                    "create it, or mount the share that holds it");
        }
    }

    @Override
    public StoreId id() {
        return id;
    }

    @Override
    public String scheme() {
        return "file";
    }

    @Override
    public String prefix() {
        return prefix;
    }

    @Override
    public int parallelism() {
        return 1;
    }

    @Override
    public Optional<SnapshotName> nameAt(String location) {
        return Store.super.nameAt(location).or(() -> Store.nameBehind(dir.path() + "/", location));
    }

    @Override
    public List<Copy> list() {
        synchronized (this) {
            nestedNames = null;
        }
        return fileNames().stream()
                .map(SnapshotName::parse)
                .filter(SnapshotName::isListed)
                .flatMap(name -> stat(name).stream())
                .sorted(Copy.OLDEST_FIRST)
                .toList();
    }

    @Override
    public List<String> neighbours() {
        return NearbyDirectories.of(dir);
    }

    private List<String> fileNames() {
        requireDirectory();
        try (Stream<Path> entries = Files.list(dir.path())) {
            return entries.map(entry -> entry.getFileName().toString()).toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw Failure.cannot("list", dir.path(), e);
        } catch (UncheckedIOException e) {
            throw Failure.cannot("list", dir.path(), requireNonNull(e.getCause()));
        }
    }

    @Override
    public Optional<Copy> find(SnapshotName name) {
        requireDirectory();
        return stat(name);
    }

    private Optional<Copy> stat(SnapshotName name) {
        try {
            var file = Files.readAttributes(path(name), BasicFileAttributes.class, NOFOLLOW_LINKS);
            links.remove(name);
            if (file.isSymbolicLink()) {
                file = follow(name).orElse(file);
            }
            return file.isRegularFile()
                    ? Optional.of(Copy.found(
                            id(),
                            name,
                            location(name),
                            file.size(),
                            file.lastModifiedTime().toInstant()))
                    : Optional.empty();
        } catch (NoSuchFileException | InvalidPathException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw Failure.cannot("read", path(name), e);
        }
    }

    /** One link that leads nowhere must not cost the listing. */
    private Optional<BasicFileAttributes> follow(SnapshotName link) {
        try {
            Path target = path(link).toRealPath();
            links.put(link, target);
            return Optional.of(Files.readAttributes(target, BasicFileAttributes.class));
        } catch (IOException e) {
            if (!(e instanceof NoSuchFileException) && unusableLinks.add(link)) {
                reporter.warn("Passing over a link: "
                        + Failure.cannot("follow the link", path(link), e).sentence());
            }
            return Optional.empty();
        }
    }

    @Override
    public Optional<Path> linkTarget(Copy copy) {
        return Optional.ofNullable(links.get(copy.name()));
    }

    @Override
    public Optional<Path> file(Copy copy) {
        return Optional.of(path(copy.name()));
    }

    /** A server also lists what lies in subdirectories, as if it lay at the top. What cannot be looked up may be there. */
    @Override
    public boolean holds(SnapshotName name) {
        requireDirectory();
        return !isCertainlyGone(name)
                || nested().value()
                        .map(names -> names.contains(name.toString()))
                        .orElse(true);
    }

    private boolean isCertainlyGone(SnapshotName name) {
        return Files.notExists(path(name), NOFOLLOW_LINKS);
    }

    private synchronized Attempt<Set<String>> nested() {
        if (nestedNames == null) {
            nestedNames = Attempt.of(this::walk);
            nestedNames.failure().ifPresent(failure -> reporter.debug(failure.sentence()));
        }
        return nestedNames;
    }

    private Set<String> walk() {
        try (Stream<Path> below = Files.walk(dir.path().resolve("."))) {
            return below.filter(file -> file.getNameCount() > dir.path().getNameCount() + 2)
                    .map(file -> file.getFileName().toString())
                    .collect(toSet());
        } catch (NoSuchFileException e) {
            return Set.of();
        } catch (IOException e) {
            throw Failure.cannot("look below", dir.path(), e);
        } catch (UncheckedIOException e) {
            throw Failure.cannot("look below", dir.path(), requireNonNull(e.getCause()));
        }
    }

    @Override
    public Optional<Summary> summary(Copy copy) {
        return summaries.read(copy.name());
    }

    @Override
    public void describe(Copy copy, Summary summary) {
        if (!PrivateFiles.isOwn(path(copy.name()))) {
            throw Failure.of(copy.location() + " is another user's, who could not read a summary of ours");
        }
        summaries.write(copy.name(), summary);
    }

    @Override
    public void sweepSummaries(Orphans orphans) {
        summaries.sweep(orphans, this::holds);
    }

    @Override
    public Optional<Origin> origin(Copy copy) {
        return stat(copy.name())
                .map(_ -> new Origin(
                        "",
                        "",
                        new ClusterId.Unknown(EtcdIdentity.UNKNOWN),
                        TokenMark.read(path(copy.name()), reporter)));
    }

    @Override
    public Map<String, String> metadata(Copy copy) {
        return sidecars.read(copy.name());
    }

    @Override
    public Optional<KeysFile> keys(Copy copy) {
        return new KeysFiles(dir.path()).read(copy.name());
    }

    @Override
    public <T> T read(Copy copy, Format.Reader<T> reader) {
        try (InputStream content = Files.newInputStream(path(copy.name()))) {
            return reader.read(content);
        } catch (IOException e) {
            throw Failure.cannot("read", path(copy.name()), e);
        }
    }

    @Override
    public byte[] readRange(Copy copy, long offset, int length) {
        try (FileChannel file = FileChannel.open(path(copy.name()))) {
            return Channels.newInputStream(file.position(offset)).readNBytes(length);
        } catch (NoSuchFileException e) {
            return new byte[0];
        } catch (IOException e) {
            throw Failure.cannot("read", path(copy.name()), e);
        }
    }

    /** Whether this second is in use, by a snapshot in either form or by one that the server is downloading. */
    public boolean isTaken(SnapshotName name) {
        return summaries.exists(name)
                || Stream.of("", Suffix.ZIP.text(), SnapshotName.PART)
                        .anyMatch(ending -> Files.exists(dir.path().resolve(name.stem() + ending), NOFOLLOW_LINKS));
    }

    /** Refuses unless {@code size} more bytes fit. */
    public void requireRoom(long size) {
        headroom.require(dir.path(), size);
    }

    /** Starts a file, which nobody sees until it is given to {@link #publish}. */
    public ScratchFile stage(SnapshotName name, long largestSize) {
        return ScratchFile.toBecome(path(name), largestSize, headroom);
    }

    /** Makes a staged file a copy. Empty, with nothing replaced, if the name has been taken since. */
    public Optional<Copy> publish(ScratchFile file, SnapshotName wanted, Marks marks, Summary summary) {
        if (Files.exists(path(wanted), NOFOLLOW_LINKS)) {
            return Optional.empty(); // Its summary is not ours to replace either.
        }

        file.growing().describeAs(summary);
        // The summary goes first, so that no crash leaves a suspect copy looking good.
        SnapshotName name = storeSummary(wanted, summary);

        try {
            // So does the sidecar: a server that sees the snapshot records it at once, and never looks again.
            if (!marks.metadata().isEmpty()) {
                Attempt.failureOf(() -> sidecars.write(name, marks.metadata()))
                        .ifPresent(failure -> reporter.warn(
                                location(name) + " is stored without its extra metadata: " + failure.sentence()));
            }
            marks.keys().ifPresent(keys -> new KeysFiles(dir.path()).write(name, keys));
            if (!file.publishAs(path(name))) {
                summaries.remove(name);
                return Optional.empty();
            }
            Instant modified = Instant.ofEpochMilli(path(name).toFile().lastModified());
            return Optional.of(Copy.found(id(), name, location(name), file.size(), modified));
        } finally {
            removeOrphanedSidecars(name);
        }
    }

    /** Returns the name that the copy may bear. */
    private SnapshotName storeSummary(SnapshotName name, Summary summary) {
        Optional<Failure> failure = Attempt.failureOf(() -> summaries.write(name, summary));
        if (failure.isEmpty()) {
            return name;
        } else if (summary.suspicions().isEmpty()) {
            reporter.warn(location(name) + " is stored without its summary: "
                    + failure.get().sentence());
            return name;
        }
        var apart = new SnapshotName(name.stem() + SET_APART, name.suffixes());
        reporter.warn("The snapshot is stored as " + location(apart)
                + ", outside its series, because its summary could not be written: "
                + failure.get().sentence());
        return apart;
    }

    @Override
    public Copy put(SnapshotName name, GrowingFile content, Marks marks) {
        return put(name, content, marks, () -> {});
    }

    /** @param onProgress run whenever some more has been written */
    Copy put(SnapshotName name, GrowingFile content, Marks marks, Runnable onProgress) {
        create();
        requireRoom(content.awaitPublished());
        try (InputStream source = content.follow();
                ScratchFile file = stage(name, content.largestSize())) {
            byte[] block = new byte[256 << 10];
            for (int count; (count = source.read(block)) >= 0; onProgress.run()) {
                file.write(block, 0, count);
            }
            return publish(file, name, marks, content.summary().beside(marks))
                    .orElseThrow(() -> Failure.of(path(name) + " exists already"));
        } catch (IOException e) {
            throw Failure.cannot("read", "the snapshot", e);
        }
    }

    @Override
    public Removal remove(Copy copy) {
        try {
            Files.deleteIfExists(path(copy.name()));
        } catch (IOException e) {
            throw Failure.cannot("remove files in", dir.path(), e);
        }
        removeOrphanedSidecars(copy.name());
        return Removal.FREED;
    }

    private void removeOrphanedSidecars(SnapshotName name) {
        if (isCertainlyGone(name)) {
            sidecars.remove(name);
            summaries.remove(name);
        }
    }

    /** Removes the hidden {@code .part} files that killed runs left. The caller holds this node's lock. */
    public void sweep(String series, String node, Instant now) {
        sweep(hidden -> hidden.seriesOn(node).equals(Optional.of("." + series)), now);
    }

    public void sweep(Predicate<SnapshotName> isOurs, Instant now) {
        for (String name : fileNames()) {
            if (name.startsWith(".") && name.endsWith(SnapshotName.PART)) {
                SnapshotName hidden = SnapshotName.parse(name.substring(0, name.length() - SnapshotName.PART.length()));
                File file = dir.path().resolve(name).toFile();
                // On a shared disk, another node's may still be growing.
                boolean ours = isOurs.test(hidden);
                boolean stale =
                        file.lastModified() < now.minus(Orphans.ABANDONED_AFTER).toEpochMilli();
                if (ours || (stale && hidden.time().isPresent())) {
                    var _ = file.delete(); // One that stays does no harm to this save.
                }
            }
        }
    }
}
