package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Label;
import io.etcdsnapshot.store.blob.Payload;
import io.etcdsnapshot.store.blob.Transient;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * Each store gets a marker with a random id when it is first changed, and this node keeps a copy. A directory that lacks its marker
 * is a share that is not mounted, and two stores with one marker are one place. Markers are only ever compared, byte for byte.
 */
public final class Markers {
    private static final int LARGEST = 4 << 10;

    /** A store that is down must not hold up the others. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Function<String, Path> notes;
    private final Reporter reporter;
    private final List<Marked> stores = new ArrayList<>();

    /** @param notes this node's directory for what it knows of the store at an address */
    public Markers(StoreSite local, Function<String, Path> notes) {
        this.notes = notes;
        this.reporter = local.reporter();
        // It never gets a marker, but shows that of a store which is the same directory.
        stores.add(new Marked(local, () -> {}));
    }

    /**
     * Of two stores in one place, the one that is added later gives way.
     *
     * @param vetting fails if the place will not do, whatever its marker
     */
    public StoreSite add(StoreSite site, Runnable vetting) {
        stores.add(new Marked(site, vetting));
        return site.at(stores.getLast());
    }

    private final class Marked implements Place {
        private final StoreSite site;
        private final BlobFolder folder;
        private final String path;
        private final Runnable vetting;
        private volatile boolean vetted;
        private volatile boolean warned;
        private volatile boolean created;

        /** Whether it has been found to be no other store's place. */
        private volatile boolean alone;

        Marked(StoreSite site, Runnable vetting) {
            this.site = site;
            this.folder = site.folder();
            this.path = site.layout().marker();
            this.vetting = vetting;
        }

        @Override
        public void admit(Use use) {
            if (!vetted) {
                vetting.run();
                vetted = true;
            }
            // A share can be unmounted at any time.
            Optional<String> remembered = folder.traits().isOnDisk() ? remembered() : Optional.empty();
            Optional<String> found = remembered.flatMap(_ -> read());
            if (!found.equals(remembered)) {
                requireSameShare(use, found);
            }
            if (use != Use.READ && (!alone || !found.equals(remembered))) {
                // Keys may lack the right, and a full share must still be pruned.
                Attempt<Optional<String>> marker = Attempt.of(() -> use == Use.TRY ? read() : readOrWrite());
                marker.failure().filter(Transient::cutsOff).ifPresent(failure -> {
                    throw failure;
                });
                marker.value()
                        .orElse(Optional.empty())
                        .ifPresentOrElse(own -> compare(own, use), () -> alone = use != Use.TRY);
            }
        }

        private void requireSameShare(Use use, Optional<String> found) {
            List<Instant> copies = folder.list("").stream()
                    .flatMap(blob -> SnapshotName.parse(blob.name()).time().stream())
                    .toList();
            // A script may delete old files. A copy that came after the marker shows the share as well.
            if (found.isEmpty()
                    && copies.stream()
                            .anyMatch(Instant.ofEpochMilli(note().toFile().lastModified())::isBefore)) {
                return;
            }
            Failure failure = Failure.of(
                    folder.location("") + " is not the place that this node has used, since it "
                            + (found.isEmpty() ? "lacks the" : "has another") + " marker " + path,
                    "mount the share, or if you have emptied or replaced it, run `rm "
                            + Text.shellWord(note().toString()) + "`");
            if (use != Use.READ || copies.isEmpty()) {
                throw failure;
            } else if (!warned) {
                warned = true;
                reporter.warn(failure.sentence() + ".");
            }
        }

        private Optional<String> read() {
            return folder.read(path, 0, LARGEST).map(bytes -> new String(bytes, UTF_8));
        }

        /** A server would take the marker for a snapshot. */
        private Optional<String> readOrWrite() {
            return read().or(() -> {
                if (!site.layout().isNamedAsAServers()) {
                    String marker = remembered()
                            .orElseGet(() -> Json.compact(Json.object()
                                            .put("version", 1)
                                            .put("id", UUID.randomUUID().toString()))
                                    + "\n");
                    created = folder.create(
                            path,
                            Payload.of(marker.getBytes(UTF_8)),
                            new Label(
                                    Label.Kind.SIDECAR,
                                    Label.JSON,
                                    Map.of(),
                                    site.clock().instant()));
                }
                return read();
            });
        }

        private void compare(String own, Use use) {
            List<Marked> others = stores.stream().filter(not(this::equals)).toList();
            List<Optional<String>> theirs = Task.map(others, others.size(), Marked::asFarAsKnown);
            int twin = theirs.indexOf(Optional.of(own));
            if (twin == 0 && created) {
                var _ = folder.delete(path); // It has landed in the snapshot directory.
            }
            if (twin >= 0 && (stores.indexOf(others.get(twin)) < stores.indexOf(this) || use != Use.WRITE)) {
                throw onePlaceWith(others.get(twin));
            } else if (use != Use.TRY) {
                remember(own);
                alone = twin < 0;
            }
        }

        private Failure onePlaceWith(Marked other) {
            Marked later = stores.indexOf(other) < stores.indexOf(this) ? this : other;
            return Failure.of(
                    folder.location("") + " is the location of the store " + other.site.id()
                            + " too, since both have the same marker",
                    "give each store its own " + folder.traits().folderKey()
                            + ", or if one is only a copy of the other, delete " + later.folder.location(later.path));
        }

        private Optional<String> asFarAsKnown() {
            try (Task<Optional<String>> look = Task.start(() -> remembered().or(this::read))) {
                return reporter.attempt(
                                "the marker of " + site.id(),
                                () -> look.join(PATIENCE).orElse(Optional.empty()))
                        .orElse(Optional.empty());
            }
        }

        private Path note() {
            return notes.apply(folder.address()).resolve("marker");
        }

        private Optional<String> remembered() {
            return Optional.of(note())
                    .filter(Files::isReadable)
                    .flatMap(SmallFiles::readIfPresent)
                    .map(bytes -> new String(bytes, UTF_8));
        }

        private void remember(String marker) {
            try {
                if (!remembered().equals(Optional.of(marker))) {
                    PrivateFiles.createDirectories(Trees.parent(note()));
                    PrivateFiles.replace(note(), marker.getBytes(UTF_8), "rw-------");
                }
            } catch (IOException e) {
                reporter.debug(Failure.cannot("write", note(), e).sentence());
            }
        }
    }
}
