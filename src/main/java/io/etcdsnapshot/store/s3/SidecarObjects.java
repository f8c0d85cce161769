package io.etcdsnapshot.store.s3;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.ExtraMetadata;
import io.etcdsnapshot.store.Orphans;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.text.Json;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.InvalidObjectStateException;
import software.amazon.awssdk.services.s3.model.S3Object;

/** The small objects that go with the copies: a server's extra metadata, our summaries, and the node's keys. */
final class SidecarObjects {
    /** A server looks for no snapshot in here. */
    static final String FOLDER = ".metadata/";

    private final Supplier<Folder> folder;
    private final Function<SnapshotName, String> location;
    private final Reporter reporter;
    private final Map<SnapshotName, Optional<Summary>> summaries = new ConcurrentHashMap<>();
    private final Set<SnapshotName> archived = ConcurrentHashMap.newKeySet();

    /** When each was written, by its name. One listing tells which there are, which spares a request for each copy. */
    private @Nullable Map<String, Instant> present;

    SidecarObjects(Supplier<Folder> folder, Function<SnapshotName, String> location, Reporter reporter) {
        this.folder = folder;
        this.location = location;
        this.reporter = reporter;
    }

    static boolean isArchived(Failure refusal) {
        return Causes.include(refusal, InvalidObjectStateException.class);
    }

    synchronized void forget() {
        present = null;
        summaries.clear();
    }

    private synchronized Map<String, Instant> present() {
        if (present == null) {
            present = folder.get().list(FOLDER).stream()
                    .collect(toMap(Folder::nameOf, S3Object::lastModified, (a, _) -> a, ConcurrentHashMap::new));
        }
        return present;
    }

    private synchronized void added(String object) {
        if (present != null) {
            present.put(object, Instant.MAX);
        }
    }

    Map<String, String> metadata(SnapshotName name) {
        return content(name, name.toString(), SmallFiles.LIMIT)
                .filter(json -> json.length > 0)
                .map(json -> ExtraMetadata.parse(json, name, reporter))
                .orElse(Map.of());
    }

    Optional<Summary> summary(SnapshotName name) {
        Optional<Summary> summary = summaries.get(name);
        if (summary == null) {
            summary = content(name, name + SummaryJson.SUFFIX, SummaryJson.LARGEST)
                    .map(json -> SummaryJson.read(Json.parse(json)));
            summaries.put(name, summary);
        }
        return summary;
    }

    Optional<KeysFile> keys(SnapshotName name) {
        return content(name, name + KeysFile.SUFFIX, KeysFile.LARGEST).map(KeysFile::new);
    }

    void putKeys(SnapshotName name, KeysFile keys, Origin origin) {
        folder.get().put(FOLDER + name + KeysFile.SUFFIX, "application/octet-stream", keys.bytes(), origin);
        added(name + KeysFile.SUFFIX);
    }

    private Optional<byte[]> content(SnapshotName of, String object, int limit) {
        try {
            return present().containsKey(object)
                    ? Optional.of(folder.get().range(FOLDER + object, 0, limit))
                    : Optional.empty();
        } catch (Failure e) {
            if (!isArchived(e)) {
                throw e;
            } else if (archived.add(of)) {
                reporter.warn("The metadata or summary of " + location.apply(of)
                        + " is archived, so it is taken to have none.");
            }
            return Optional.empty();
        }
    }

    /**
     * Stores a summary, unless the name has that of another database. Of two clusters that upload under one name at once, only
     * one gets past this.
     */
    boolean claim(SnapshotName name, Summary summary, Origin origin) {
        String object = name + SummaryJson.SUFFIX;
        String json = Json.compact(SummaryJson.of(summary)) + "\n";
        if (!folder.get().createJson(FOLDER + object, json, origin)) {
            Summary there = SummaryJson.read(Json.parse(folder.get().range(FOLDER + object, 0, SummaryJson.LARGEST)));
            // Each encryption of one database gives other bytes.
            if (!there.fingerprint().database().equals(summary.fingerprint().database())) {
                return false;
            }
            folder.get().putJson(FOLDER + object, json, origin); // An earlier attempt at this same upload left it.
        }
        added(object);
        summaries.remove(name);
        return true;
    }

    void replace(SnapshotName name, Summary summary) {
        folder.get()
                .putJson(
                        FOLDER + name + SummaryJson.SUFFIX,
                        Json.compact(SummaryJson.of(summary)) + "\n",
                        summary.origin());
        added(name + SummaryJson.SUFFIX);
        summaries.put(name, Optional.of(summary));
    }

    /** Undoes {@link #claim}, but leaves a summary that says suspect, since the copy there may have the same bytes. */
    void withdraw(SnapshotName name, Summary summary) {
        forget();
        if (summary(name)
                .filter(there -> there.fingerprint().matches(summary.fingerprint())
                        && there.suspicions().isEmpty())
                .isPresent()) {
            delete(name + SummaryJson.SUFFIX);
            summaries.remove(name);
        }
    }

    void putMetadata(SnapshotName name, Marks marks) {
        if (!marks.metadata().isEmpty()) {
            folder.get().putJson(FOLDER + name, ExtraMetadata.format(marks.metadata()), marks.origin());
            added(name.toString());
        }
    }

    void remove(SnapshotName name) {
        delete(name.toString());
        delete(name + KeysFile.SUFFIX);
        delete(name + SummaryJson.SUFFIX);
        summaries.remove(name);
    }

    private void delete(String object) {
        if (present().containsKey(object)) {
            folder.get().delete(FOLDER + object);
            present().remove(object);
        }
    }

    /** Removes the summaries whose copies were neither listed nor are there now. */
    void sweep(Orphans orphans, Predicate<SnapshotName> wasListed, Predicate<SnapshotName> isThere) {
        Map.copyOf(present()).forEach((object, written) -> {
            int end = object.length() - SummaryJson.SUFFIX.length();
            // Metadata is named as its snapshot, and that may end in anything.
            if (object.endsWith(SummaryJson.SUFFIX) && end > 0 && !wasListed.test(SnapshotName.parse(object))) {
                SnapshotName name = SnapshotName.parse(object.substring(0, end));
                if (!wasListed.test(name)
                        && orphans.mayGo(written, () -> summary(name).orElse(Summary.illegible("it has gone")))
                        && !isThere.test(name)) {
                    delete(name + KeysFile.SUFFIX);
                    delete(object);
                }
            }
        });
    }
}
