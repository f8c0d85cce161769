package io.etcdsnapshot.store.s3;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Orphans;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.ObjectVersion;

/** A folder with the copies that a delete marker or an overwrite hides. It only reads. */
final class AllVersions implements RemoteStore {
    /** Follows the name in a hidden copy's location. */
    static final String VERSION = "?versionId=";

    private final S3Store store;
    private final Supplier<Folder> folder;
    private final Map<Copy, ObjectVersion> versions = new ConcurrentHashMap<>();
    private final Map<Copy, Optional<Summary>> summaries = new ConcurrentHashMap<>();
    private @Nullable Map<String, List<ObjectVersion>> sidecars;

    AllVersions(S3Store store, Supplier<Folder> folder) {
        this.store = store;
        this.folder = folder;
    }

    /** Of one name's versions the first comes first: we never overwrite, so the later ones are somebody else's. */
    @Override
    public List<Copy> list() {
        String prefix = prefix();
        var copies = new ArrayList<Copy>();
        for (ObjectVersion version : folder.get().versions("").reversed()) {
            String name = Folder.nameIn(version.key());
            String location =
                    prefix + name + (Boolean.TRUE.equals(version.isLatest()) ? "" : VERSION + version.versionId());
            Copy copy = Copy.found(id(), SnapshotName.parse(name), location, version.size(), version.lastModified());
            if (copy.size() > 0 && copy.name().isListed()) {
                versions.put(copy, version);
                copies.add(copy);
            }
        }
        copies.sort(Copy.OLDEST_FIRST.thenComparing(copy -> versionOf(copy).lastModified()));
        return copies;
    }

    List<Copy> onlyHidden() {
        return list().stream()
                .filter(copy -> !Boolean.TRUE.equals(versionOf(copy).isLatest()))
                .toList();
    }

    private ObjectVersion versionOf(Copy copy) {
        return requireNonNull(versions.get(copy));
    }

    private Folder holding(Copy copy) {
        return folder.get().at(versionOf(copy));
    }

    @Override
    public Optional<Copy> find(SnapshotName name) {
        return list().stream().filter(copy -> copy.name().equals(name)).findFirst();
    }

    @Override
    public Optional<SnapshotName> nameAt(String location) {
        int version = location.lastIndexOf(VERSION);
        return store.nameAt(version < 0 ? location : location.substring(0, version));
    }

    @Override
    public Optional<Origin> origin(Copy copy) {
        return holding(copy).headers(copy.name().toString()).map(OriginHeaders::read);
    }

    /** Its summary may have been overwritten too. Its own was written within moments of it, and gives its size. */
    @Override
    public Optional<Summary> summary(Copy copy) {
        Optional<Summary> summary = summaries.get(copy);
        if (summary == null) {
            Supplier<Stream<Summary>> all = () -> beside(copy, SummaryJson.SUFFIX, SummaryJson.LARGEST)
                    .map(json -> SummaryJson.read(Json.parse(json)));
            summary = all.get()
                    .filter(each -> each.describes(copy))
                    .findFirst()
                    .or(() -> all.get().findFirst());
            summaries.put(copy, summary);
        }
        return summary;
    }

    @Override
    public Optional<KeysFile> keys(Copy copy) {
        Optional<Fingerprint.Digest> wanted =
                summary(copy).flatMap(summary -> summary.envelope().keys());
        return beside(copy, KeysFile.SUFFIX, KeysFile.LARGEST)
                .map(KeysFile::new)
                .filter(keys -> wanted.map(keys.digest()::equals).orElse(true))
                .findFirst();
    }

    /** Each version of one of a copy's sidecars, the nearest in time first. They are fetched as they are wanted. */
    private Stream<byte[]> beside(Copy copy, String suffix, int limit) {
        Instant written = versionOf(copy).lastModified();
        return sidecars().getOrDefault(copy.name() + suffix, List.of()).reversed().stream()
                .sorted(comparing(version ->
                        Duration.between(written, version.lastModified()).abs()))
                .map(version -> folder.get().at(version).range(SidecarObjects.FOLDER + copy.name() + suffix, 0, limit));
    }

    private synchronized Map<String, List<ObjectVersion>> sidecars() {
        if (sidecars == null) {
            sidecars = folder.get().versions(SidecarObjects.FOLDER).stream()
                    .collect(groupingBy(version -> Folder.nameIn(version.key())));
        }
        return sidecars;
    }

    @Override
    public <T> T read(Copy copy, Format.Reader<T> reader) {
        return S3Store.reading(copy, () -> holding(copy).read(copy.name().toString(), reader));
    }

    @Override
    public byte[] readRange(Copy copy, long offset, int length) {
        return length == 0
                ? new byte[0]
                : S3Store.reading(copy, () -> holding(copy).range(copy.name().toString(), offset, length));
    }

    @Override
    public StoreId id() {
        return store.id();
    }

    @Override
    public String scheme() {
        return store.scheme();
    }

    @Override
    public String prefix() {
        return store.prefix();
    }

    @Override
    public int parallelism() {
        return store.parallelism();
    }

    @Override
    public Map<String, String> metadata(Copy copy) {
        return store.metadata(copy);
    }

    @Override
    public Optional<Instant> received(Copy copy) {
        return Optional.of(versionOf(copy).lastModified());
    }

    @Override
    public void describe(Copy copy, Summary summary) {
        throw Failure.of("nothing is written under --deleted");
    }

    @Override
    public Map<Right, Failure> lackingRights(Set<Right> needed) {
        throw onlyReads();
    }

    @Override
    public Copy put(SnapshotName name, GrowingFile content, Marks marks) {
        throw onlyReads();
    }

    @Override
    public Removal remove(Copy copy) {
        throw onlyReads();
    }

    @Override
    public void sweepSummaries(Orphans orphans) {
        throw onlyReads();
    }

    @Override
    public void abortLeftovers() {
        throw onlyReads();
    }

    private static RuntimeException onlyReads() {
        return new UnsupportedOperationException("no command that changes a store takes --deleted");
    }
}
