package io.etcdsnapshot.store;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.text.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Each cluster leaves a note in a store with its first good copy. Notes outlast pruning, and a listing shows them all. So they tell
 * when a cluster began, that one has lost all its copies, and that a folder is not shared.
 */
public final class ClusterNotes {
    private static final Pattern NAME = Pattern.compile("(\\p{XDigit}{12})-(\\d{1,11})");
    private static final int LARGEST = 4 << 10;

    /**
     * One note, as far as its name tells.
     *
     * @param since the time of the snapshot that came with it, unless its writer could not tell that this was its first
     */
    public record Note(String path, String subject, Optional<Instant> since) {
        /** False only if it is known to be the earlier. */
        public boolean mayBeAfter(Instant time) {
            return since.map(time::isBefore).orElse(true);
        }

        public boolean isOfAny(Set<String> clusters) {
            return clusters.stream().map(Layout::subjectOf).anyMatch(subject::equals);
        }
    }

    /** What is in a note. Text that cannot be read is empty, and a port that is not known is 0. */
    public record Content(String location, String cluster, String node, int port) {
        /** Two etcds of one node can run side by side if their ports differ. */
        public boolean isOf(String otherNode, int clientPort) {
            return !node.isEmpty() && node.equals(otherNode) && EtcdIdentity.mayBeOnePort(port, clientPort);
        }
    }

    private final StoreSite site;
    private final Sidecars sidecars;

    /** A note is never rewritten, and each is compared with all the others. */
    private final Map<Note, Content> contents = new ConcurrentHashMap<>();

    ClusterNotes(StoreSite site, Sidecars sidecars) {
        this.site = site;
        this.sidecars = sidecars;
    }

    public List<Note> all() {
        String start = site.layout().clusterNotes();
        return sidecars.startingWith(start).stream()
                .map(path -> NAME.matcher(path.substring(start.length())))
                .filter(Matcher::matches)
                .map(name -> new Note(
                        start + name.group(),
                        name.group(1),
                        Optional.of(Instant.ofEpochSecond(Long.parseLong(name.group(2))))
                                .filter(Instant.EPOCH::isBefore)))
                .toList();
    }

    public Content read(Note note) {
        return contents.computeIfAbsent(note, this::fetch);
    }

    private Content fetch(Note note) {
        JsonNode json = Json.parse(site.folder().read(note.path(), 0, LARGEST).orElse(new byte[0]));
        return new Content(
                site.folder().location(note.path()),
                json.path("cluster").asText(),
                json.path("node").asText(),
                json.path("port").asInt());
    }

    /** Whether the node that left this note has gone on to leave another cluster's, from the same port. */
    public boolean hasSuccessor(Note note) {
        return all().stream()
                .filter(other -> !other.subject().equals(note.subject())
                        && other.mayBeAfter(note.since().orElse(Instant.MAX)))
                .map(this::read)
                .anyMatch(later -> read(note).isOf(later.node(), later.port()));
    }

    /** Whether they tell of more than one cluster that ought to be saving still, or of another than those which have copies. */
    public boolean areOfSeveral(Set<String> withCopies) {
        List<Note> current = all().stream().filter(not(this::hasSuccessor)).toList();
        return current.stream().map(Note::subject).distinct().count() > 1
                || (!withCopies.isEmpty() && current.stream().anyMatch(note -> !note.isOfAny(withCopies)));
    }

    /** Keys that may not list always write the same name, so that their notes do not pile up. */
    void add(Origin origin, Instant taken) {
        origin.cluster().label().ifPresent(label -> {
            Optional<List<Note>> known = Attempt.of(this::all).value();
            if (known.orElse(List.of()).stream().noneMatch(note -> note.isOfAny(Set.of(label)))) {
                sidecars.add(
                        site.layout().clusterNotes() + Layout.subjectOf(label) + "-"
                                + (known.isPresent() ? taken.getEpochSecond() : 0),
                        Json.object()
                                .put("version", 1)
                                .put("cluster", label)
                                .put("node", origin.node())
                                .put("port", origin.etcd().clientPort()));
            }
        });
    }
}
