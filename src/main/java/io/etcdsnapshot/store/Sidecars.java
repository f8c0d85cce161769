package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.blob.Archived;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Label;
import io.etcdsnapshot.store.blob.Payload;
import io.etcdsnapshot.store.blob.Transient;
import io.etcdsnapshot.text.Json;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The small blobs that go with a store's copies: a server's extra metadata, our summaries, and the node's keys. */
public final class Sidecars {
    private static final String DIRECTORY = "directory";

    private final BlobFolder folder;
    private final Layout layout;
    private final Clock clock;
    private final Reporter reporter;
    private final Set<SnapshotName> archived = ConcurrentHashMap.newKeySet();

    /** The paths in a bucket's folder of sidecars. One listing tells which there are, which spares a request for each copy. */
    private @Nullable Set<String> present;

    Sidecars(BlobFolder folder, Layout layout, Clock clock, Reporter reporter) {
        this.folder = folder;
        this.layout = layout;
        this.clock = clock;
        this.reporter = reporter;
    }

    synchronized void forget() {
        present = null;
    }

    private synchronized Set<String> listed() {
        if (present == null) {
            present = folder.list(layout.sidecars()).stream()
                    .map(blob -> layout.sidecars() + blob.name())
                    .collect(toCollection(HashSet::new));
        }
        return present;
    }

    private synchronized boolean isListed(String path) {
        return listed().contains(path);
    }

    /** The paths that start so, which all lie in one folder. */
    synchronized List<String> startingWith(String start) {
        String place = start.substring(0, start.lastIndexOf('/') + 1);
        Stream<String> paths = folder.traits().isOnDisk()
                ? unlessClosed(() -> folder.list(place), _ -> List.<Blob>of()).stream()
                        .map(blob -> place + blob.name())
                : listed().stream();
        return paths.filter(path -> path.startsWith(start)).toList();
    }

    private synchronized void note(Consumer<Set<String>> change) {
        if (present != null) {
            change.accept(present);
        }
    }

    /** On a disk, what cannot be looked up counts as absent: that place may be none of our business, and closed to us. */
    public boolean has(String path) {
        return folder.traits().isOnDisk()
                ? unlessClosed(() -> folder.stat(path).isPresent(), _ -> false)
                : isListed(path);
    }

    /** One file that cannot be read holds up nothing else in its directory. */
    private <T> T unlessClosed(Supplier<T> look, Function<Failure, T> otherwise) {
        try {
            return look.get();
        } catch (Failure e) {
            if (!folder.traits().isOnDisk() || Transient.cutsOff(e)) {
                throw e;
            }
            reporter.debug(e.sentence());
            return otherwise.apply(e);
        }
    }

    private Optional<byte[]> content(SnapshotName of, String path, int limit) {
        try {
            return folder.traits().isOnDisk() || has(path) ? folder.read(path, 0, limit) : Optional.empty();
        } catch (Failure e) {
            if (!Archived.caused(e)) {
                throw e;
            } else if (archived.add(of)) {
                reporter.warn("The metadata or summary of " + folder.location(of.toString())
                        + " is archived, so it is taken to have none.");
            }
            return Optional.empty();
        }
    }

    Map<String, String> metadata(SnapshotName name) {
        return unlessClosed(() -> content(name, layout.metadata(name), SmallFiles.LIMIT), _ -> Optional.<byte[]>empty())
                .filter(json -> json.length > 0)
                .map(json -> ExtraMetadata.parse(json, name, reporter))
                .orElse(Map.of());
    }

    Optional<KeysFile> keys(SnapshotName name) {
        return content(name, layout.keys(name), KeysFile.LARGEST).map(KeysFile::new);
    }

    Optional<Summary> summary(SnapshotName name) {
        List<String> places = layout.summaries(name);
        return unlessClosed(
                () -> json(name, places.getFirst())
                        .or(() -> places.stream()
                                .skip(1)
                                .filter(this::has)
                                .findFirst()
                                .flatMap(path -> json(name, path)))
                        .map(SummaryJson::read),
                e -> Optional.of(Summary.illegible("its summary is out of reach (" + e.problem() + ")")));
    }

    private Optional<JsonNode> json(SnapshotName of, String path) {
        return content(of, path, SummaryJson.LARGEST).map(Json::parse);
    }

    public void putSummary(SnapshotName name, Summary summary) {
        String path = placeFor(name, summary);
        put(folder, path, Label.JSON, bytes(path, summary), summary.origin());
    }

    /** Stores a summary, unless the name has that of another database. Of two clusters that upload under one name at once, only one gets past this. */
    boolean claim(BlobFolder through, SnapshotName name, Summary summary, Origin origin) {
        String path = placeFor(name, summary);
        byte[] json = bytes(path, summary);
        if (!through.create(path, Payload.of(json), label(Label.JSON, origin))) {
            byte[] there = through.read(path, 0, SummaryJson.LARGEST).orElse(json);
            // Each encryption of one database gives other bytes. With the same database, an earlier attempt at this
            // upload left it.
            if (!SummaryJson.read(Json.parse(there))
                    .fingerprint()
                    .database()
                    .equals(summary.fingerprint().database())) {
                return false;
            } else if (!Arrays.equals(there, json)) {
                through.replace(path, json, label(Label.JSON, origin));
            }
        }
        note(paths -> paths.add(path));
        return true;
    }

    private String placeFor(SnapshotName name, Summary summary) {
        String amongSidecars = layout.summaryAmongSidecars(name);
        boolean hidden = layout.hidesSummaries()
                && (has(layout.hiddenSummary(name))
                        || (has(amongSidecars)
                                ? isANeighbours(name, amongSidecars)
                                : !(summary.addedLater() && mayBeAServers())));
        return hidden ? layout.hiddenSummary(name) : amongSidecars;
    }

    /** In its own directory, a server would take a hidden file for a snapshot. */
    private boolean mayBeAServers() {
        return layout.isNamedAsAServers() || has(layout.sidecars());
    }

    /** How the path of a check's result starts. It is empty for a directory that is not shown to be either ours or a server's. */
    Optional<String> placeForResults(SnapshotName beside) {
        List<String> places = layout.checkResults();
        if (!layout.hidesSummaries()) {
            return Optional.of(places.getFirst());
        } else if (!layout.isNamedAsAServers() && (has(layout.marker()) || wasSavedHere(beside))) {
            return Optional.of(places.getLast());
        }
        return Optional.of(places.getFirst())
                .filter(_ -> layout.sidecars().equals(Layout.SIDECARS_OF_A_SERVER) && mayBeAServers());
    }

    private boolean wasSavedHere(SnapshotName name) {
        return has(layout.hiddenSummary(name))
                && summary(name).filter(not(Summary::addedLater)).isPresent();
    }

    void requireOwn(Copy copy) {
        if (!folder.ask(copy.name().toString(), Blobs::isOwn)) {
            throw Failure.of(copy.location() + " is another user's, who could not read a file of ours beside it");
        }
    }

    /** A new file that tells of no one copy. */
    void add(String path, JsonNode json) {
        var _ = folder.create(
                path, Payload.of((Json.compact(json) + "\n").getBytes(UTF_8)), label(Label.JSON, Origin.UNKNOWN));
        note(paths -> paths.add(path));
    }

    private byte[] bytes(String path, Summary summary) {
        ObjectNode json = SummaryJson.of(summary);
        layout.directoryName()
                .filter(_ -> path.startsWith(layout.sidecars()))
                .ifPresent(own -> json.put(DIRECTORY, own));
        return (Json.compact(json) + "\n").getBytes(UTF_8);
    }

    private boolean isANeighbours(SnapshotName name, String path) {
        return layout.directoryName()
                .filter(_ -> path.startsWith(layout.sidecars()))
                .flatMap(own -> unlessClosed(() -> json(name, path), _ -> Optional.<JsonNode>empty())
                        .map(json -> !json.path(DIRECTORY).asText(own).equals(own)))
                .orElse(false);
    }

    void putKeys(BlobFolder through, SnapshotName name, Marks marks) {
        marks.keys().ifPresent(keys -> put(through, layout.keys(name), Label.BYTES, keys.bytes(), marks.origin()));
    }

    /** A copy is as good without, so this returns a warning if it fails. */
    public Optional<String> putMetadata(SnapshotName name, Marks marks) {
        byte[] json = ExtraMetadata.format(marks.metadata()).getBytes(UTF_8);
        return marks.metadata().isEmpty()
                ? Optional.empty()
                : Attempt.failureOf(() -> put(folder, layout.metadata(name), Label.JSON, json, marks.origin()))
                        .map(failure -> folder.location(name.toString()) + " is stored without its extra metadata: "
                                + failure.sentence());
    }

    private void put(BlobFolder through, String path, String mediaType, byte[] content, Origin origin) {
        through.write(path, content, label(mediaType, origin));
        note(paths -> paths.add(path));
    }

    private Label label(String mediaType, Origin origin) {
        return new Label(Label.Kind.SIDECAR, mediaType, OriginTags.of(origin), clock.instant());
    }

    /** Those that stay do no harm, so a failure is only worth a warning. */
    public void remove(SnapshotName name) {
        Attempt.failureOf(() -> {
                    delete(layout.metadata(name));
                    removeSummary(name);
                })
                .ifPresent(failure -> reporter.warn(
                        "The metadata of " + folder.location(name.toString()) + " may be left: " + failure.sentence()));
    }

    /** With it go the keys that it tells of. */
    public void removeSummary(SnapshotName name) {
        delete(layout.keys(name));
        withdrawSummary(name);
    }

    void withdrawSummary(SnapshotName name) {
        layout.summaries(name).stream()
                .filter(path -> has(path) && !isANeighbours(name, path))
                .forEach(this::delete);
    }

    void delete(String path) {
        if (has(path)) {
            var _ = unlessClosed(() -> folder.delete(path), _ -> Blobs.Removal.FREED);
            note(paths -> paths.remove(path));
        }
    }

    /** When each summary in the usual place was written, by the name of its copy. */
    Map<SnapshotName, Instant> summariesWritten() {
        String start = layout.hidesSummaries() ? "." : "";
        var written = new HashMap<SnapshotName, Instant>();
        for (Blob blob : folder.list(layout.hidesSummaries() ? "" : layout.sidecars())) {
            int end = blob.name().length() - SummaryJson.SUFFIX.length();
            if (blob.name().startsWith(start) && blob.name().endsWith(SummaryJson.SUFFIX) && end > start.length()) {
                written.put(SnapshotName.parse(blob.name().substring(start.length(), end)), blob.modified());
            }
        }
        return written;
    }
}
