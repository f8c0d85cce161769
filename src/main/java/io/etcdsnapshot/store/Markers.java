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
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Each store gets a marker with a random id when it is first changed, and this node keeps a copy. A directory that lacks its marker
 * is a share that is not mounted, and two stores with one marker are one place. Markers are only ever compared, byte for byte.
 */
public final class Markers {
    private static final int LARGEST = 4 << 10;

    /** The node's copy of the marker under which it has changed a store. */
    private static final String ACCEPTED = "marker";

    /** That of the one that it saw there last, which stands in while the store is down. */
    private static final String SEEN = "seen";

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

    private final class Marked implements PlaceCheck {
        private final StoreSite site;
        private final BlobFolder folder;
        private final String path;
        private final Runnable vetting;
        private final Set<Use> admitted = ConcurrentHashMap.newKeySet();
        private volatile boolean warned;
        private volatile boolean created;

        /** The one that we are giving it, which a reader may meet before it has been accepted. */
        private volatile Optional<String> offered = Optional.empty();

        Marked(StoreSite site, Runnable vetting) {
            this.site = site;
            this.folder = site.folder();
            this.path = site.layout().marker();
            this.vetting = vetting;
        }

        @Override
        public void admit(Use use) {
            if (admitted.isEmpty()) {
                vetting.run();
            }
            // A share can be unmounted at any time.
            Optional<String> accepted = folder.traits().isOnDisk() ? noted(ACCEPTED) : Optional.empty();
            Optional<String> found = accepted.flatMap(_ -> read());
            boolean isOurNewOne = use == Use.READ && found.isPresent() && found.equals(offered);
            if (!found.equals(accepted) && !isOurNewOne) {
                requireSameShare(use, found);
            }
            if (use != Use.READ && !(admitted.contains(use) && found.equals(accepted))) {
                marker(use).ifPresent(own -> requireNoTwin(own, use));
            }
            admitted.add(use);
        }

        private void requireSameShare(Use use, Optional<String> found) {
            List<Instant> copies = folder.list("").stream()
                    .flatMap(blob -> SnapshotName.parse(blob.name()).time().stream())
                    .toList();
            // A script may delete old files. A copy that came after the marker shows the share as well.
            if (found.isEmpty()
                    && copies.stream()
                            .anyMatch(
                                    Instant.ofEpochMilli(note(ACCEPTED).toFile().lastModified())::isBefore)) {
                return;
            }
            Failure failure = Failure.of(
                    folder.location("") + " is not the place that this node has used, since it "
                            + (found.isEmpty() ? "lacks the" : "has another") + " marker " + path,
                    "mount the share, or if this is the right place, run `rm "
                            + Text.shellWord(note(ACCEPTED).toString()) + "`");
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

        /** Keys may lack the right to it, and a full share must still be pruned. */
        private Optional<String> marker(Use use) {
            // A server would take it for a snapshot, so a machine that only prunes there leaves none.
            boolean mayCreate =
                    use == Use.WRITE || (use == Use.DELETE && !site.layout().isNamedAsAServers());
            try {
                return read().or(() -> mayCreate ? create() : Optional.empty());
            } catch (Failure e) {
                if (use == Use.DELETE ? Transient.caused(e) : Transient.cutsOff(e)) {
                    throw e;
                }
                reporter.debug("Going on without the marker of " + site.id() + ": " + e.sentence());
                return noted(SEEN);
            }
        }

        /** Other nodes know a share by the marker that it had. One that two stores had is not used again. */
        private Optional<String> create() {
            String marker = noted(ACCEPTED)
                    .filter(old -> others().stream()
                            .noneMatch(other -> other.asFarAsKnown(_ -> true).equals(Optional.of(old))))
                    .orElseGet(
                            () -> Json.compact(Json.object()
                                            .put("version", 1)
                                            .put("id", UUID.randomUUID().toString())) + "\n");
            offered = Optional.of(marker);
            created = folder.create(
                    path,
                    Payload.of(marker.getBytes(UTF_8)),
                    new Label(
                            Label.Kind.SIDECAR,
                            Label.JSON,
                            Map.of(),
                            site.clock().instant()));
            return read();
        }

        private List<Marked> others() {
            return stores.stream().filter(not(this::equals)).toList();
        }

        private void requireNoTwin(String own, Use use) {
            if (use != Use.PROBE) {
                keep(SEEN, own);
            }
            List<Marked> others = others();
            int twin = Task.map(
                            others,
                            others.size(),
                            other -> other.asFarAsKnown(seen -> use == Use.WRITE && !seen.equals(own)))
                    .indexOf(Optional.of(own));
            if (twin == 0 && created) {
                var _ = folder.delete(path); // It has landed in the snapshot directory.
            }
            boolean givesWay = twin >= 0 && twin < stores.indexOf(this);
            if (givesWay || (twin >= 0 && use != Use.WRITE)) {
                Marked later = givesWay ? this : others.get(twin);
                throw Failure.of(
                        folder.location("") + " is the location of the store "
                                + others.get(twin).site.id() + " too, since both have the same marker",
                        "give each store its own " + folder.traits().folderKey()
                                + ", or if one is only a copy of the other, delete "
                                + later.folder.location(later.path));
            } else if (use != Use.PROBE) {
                keep(ACCEPTED, own);
            }
        }

        /** @param willDo whether a marker that we have seen there before spares asking the store */
        private Optional<String> asFarAsKnown(Predicate<String> willDo) {
            return reporter.attempt("the marker of " + site.id(), () -> {
                        Optional<String> seen = noted(SEEN);
                        if (seen.filter(willDo).isPresent()) {
                            return seen;
                        }
                        try (Task<Optional<String>> look = Task.start(this::read)) {
                            return Attempt.of(() -> look.join(PATIENCE).orElse(seen))
                                    .value()
                                    .orElse(seen);
                        }
                    })
                    .orElse(Optional.empty());
        }

        private Path note(String name) {
            return notes.apply(folder.address()).resolve(name);
        }

        private Optional<String> noted(String name) {
            return Optional.of(note(name))
                    .filter(Files::isReadable)
                    .flatMap(SmallFiles::readIfPresent)
                    .map(bytes -> new String(bytes, UTF_8));
        }

        private void keep(String name, String marker) {
            try {
                if (!noted(name).equals(Optional.of(marker))) {
                    PrivateFiles.createDirectories(Trees.parent(note(name)));
                    PrivateFiles.replace(note(name), marker.getBytes(UTF_8), "rw-------");
                }
            } catch (IOException e) {
                reporter.debug(Failure.cannot("write", note(name), e).sentence());
            }
        }
    }
}
