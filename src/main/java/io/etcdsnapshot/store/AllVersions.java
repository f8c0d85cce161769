package io.etcdsnapshot.store;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A store with the copies that a delete marker or an overwrite hides. It only reads. */
final class AllVersions extends BlobStore {
    /** Follows the name in a hidden copy's location. */
    private static final String VERSION = "?versionId=";

    private final Map<Copy, Blob> versions = new ConcurrentHashMap<>();
    private final Lazy<Map<String, List<Blob>>> sidecarVersions =
            new Lazy<>(() -> folder.ask(site.layout().sidecars(), Blobs::versions).stream()
                    .collect(groupingBy(blob -> site.layout().sidecars() + blob.name())));

    AllVersions(StoreSite site) {
        super(site);
    }

    /** Of one name's versions the first comes first: we never overwrite, so the later ones are somebody else's. */
    @Override
    public List<Copy> list() {
        return folder.ask("", Blobs::versions).reversed().stream()
                .filter(Blob::isFile)
                .filter(this::counts)
                .map(blob -> {
                    String location =
                            prefix() + blob.name() + (blob.version().isEmpty() ? "" : VERSION + blob.version());
                    Copy copy =
                            Copy.found(id(), SnapshotName.parse(blob.name()), location, blob.size(), blob.modified());
                    versions.put(copy, blob);
                    return copy;
                })
                .sorted(Copy.OLDEST_FIRST.thenComparing(copy -> versionOf(copy).modified()))
                .toList();
    }

    List<Copy> onlyHidden() {
        return list().stream()
                .filter(copy -> !versionOf(copy).version().isEmpty())
                .toList();
    }

    @Override
    public List<Copy> hidden() {
        return List.of();
    }

    private Blob versionOf(Copy copy) {
        return requireNonNull(versions.get(copy));
    }

    @Override
    BlobFolder holding(Copy copy) {
        return folder.at(versionOf(copy));
    }

    @Override
    public Optional<Copy> find(SnapshotName name) {
        return list().stream().filter(copy -> copy.name().equals(name)).findFirst();
    }

    @Override
    public Optional<SnapshotName> nameAt(String location) {
        int version = location.lastIndexOf(VERSION);
        return super.nameAt(version < 0 ? location : location.substring(0, version));
    }

    /** Its summary may have been overwritten too. Its own was written within moments of it, and gives its size. */
    @Override
    public Optional<Summary> summary(Copy copy) {
        Supplier<Stream<Summary>> all =
                () -> beside(copy, site.layout().summaryAmongSidecars(copy.name()), SummaryJson.LARGEST)
                        .map(json -> SummaryJson.read(Json.parse(json)));
        return all.get()
                .filter(each -> each.describes(copy))
                .findFirst()
                .or(() -> all.get().findFirst());
    }

    @Override
    public Optional<KeysFile> keys(Copy copy) {
        Optional<Fingerprint.Digest> wanted =
                summary(copy).flatMap(summary -> summary.envelope().keys());
        return beside(copy, site.layout().keys(copy.name()), KeysFile.LARGEST)
                .map(KeysFile::new)
                .filter(keys -> wanted.map(keys.digest()::equals).orElse(true))
                .findFirst();
    }

    /** Each version of one of a copy's sidecars, the nearest in time first. They are fetched as they are wanted. */
    private Stream<byte[]> beside(Copy copy, String path, int limit) {
        Instant written = versionOf(copy).modified();
        return sidecarVersions.get().getOrDefault(path, List.of()).reversed().stream()
                .sorted(comparing(
                        version -> Duration.between(written, version.modified()).abs()))
                .flatMap(version -> folder.at(version).read(path, 0, limit).stream());
    }

    @Override
    public Optional<Instant> received(Copy copy) {
        return Optional.of(versionOf(copy).modified());
    }

    /** No command that changes a store takes {@code --deleted}, but one that reads may want to add a summary. */
    @Override
    public void describe(Copy copy, Summary summary) {
        throw Failure.of("nothing is written under --deleted");
    }
}
