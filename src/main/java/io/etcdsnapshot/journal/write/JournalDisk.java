package io.etcdsnapshot.journal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainListing;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.ClockStep;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.local.JournalDirectory;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** This node's chains in its own journal directory, for the one process that holds that directory's lock. */
public final class JournalDisk {

    /** In a chain's folder, with the reason why it will never be continued. */
    private static final String END = "end";

    /** Where the journal stands. */
    sealed interface State {}

    /** Its newest chain can be continued. */
    record Open(Chain chain, ChainNote note, Segment.Header next) implements State {}

    /**
     * It takes a new base.
     *
     * @param gap why, as a clause; empty if there is no chain yet
     */
    record Ended(Optional<ChainNote> last, String gap) implements State {}

    private final JournalDirectory folder;
    private final String node;
    private final Reporter reporter;

    /** The chains that are to get no further changes. Any thread may find that. */
    private final Set<ChainId> retired = ConcurrentHashMap.newKeySet();

    /** Those of which a warning has told. */
    private final Set<ChainId> spoiled = ConcurrentHashMap.newKeySet();

    public JournalDisk(JournalDirectory folder, String node, Reporter reporter) {
        this.folder = folder;
        this.reporter = reporter;
        this.node = node;
    }

    JournalDirectory folder() {
        return folder;
    }

    String node() {
        return node;
    }

    /** Oldest first. Nodes may share the directory. */
    List<Chain> chains() {
        return listingOf(folder, ChainListing.Depth.ALL).chains();
    }

    /** Those that a store should have. */
    List<Chain> begunChains() {
        return chains().stream().filter(Chain::isBegun).toList();
    }

    /** This node's chains in any store. */
    ChainListing listingOf(JournalFolder store, ChainListing.Depth depth) {
        return ChainListing.of(store, id -> id.node().equals(node), depth);
    }

    /** Whether the journal has gone on to a later one. */
    static boolean isFinished(Chain chain, List<Chain> all) {
        return all.stream()
                .anyMatch(other ->
                        other.number() > chain.number() && !other.segments().isEmpty());
    }

    /**
     * Puts right whatever a crash has left. Each connection starts here, so the way back from a crash is no rare path.
     *
     * @param onSealed told if a tail was left
     */
    State recover(Runnable onSealed) {
        List<Chain> chains = chains();
        if (chains.isEmpty()) {
            return new Ended(Optional.empty(), "");
        }
        Chain newest = chains.getLast();
        if (newest.note().isEmpty()) {
            return new Ended(Optional.empty(), "the journal's notes are garbled");
        } else if (newest.wasDropped()) {
            return new Ended(newest.note(), "the node's disk had no room");
        } else if (newest.segments().isEmpty()) {
            newest.remove(); // It was never begun.
            return recover(onSealed);
        } else if (newest.segments().getLast() instanceof SegmentFile.Tail) {
            sealTail(newest.id()).ifPresent(_ -> onSealed.run());
            return recover(onSealed);
        }
        folder.remove(newest.id().path(SegmentFile.Tail.FILE));
        if (newest.steps().anyMatch(ClockStep::endsItsChain)) {
            return new Ended(newest.note(), Follower.CLOCK_SET_BACK);
        }
        return folder.read(newest.id().path(END), ChainNote.LARGEST)
                .<State>map(why -> new Ended(newest.note(), new String(why, UTF_8).strip()))
                .orElseGet(() -> open(newest));
    }

    /** The newest chain, if it has a base, but has lost something between that and its end. */
    static Optional<ChainId> broken(List<Chain> chains) {
        return chains.reversed().stream()
                .findFirst()
                .filter(newest ->
                        !newest.bases().isEmpty() && !newest.segments().isEmpty())
                .filter(newest -> Span.allOf(chains).stream()
                        .noneMatch(span -> span.includes(newest.segments().getLast())))
                .map(Chain::id);
    }

    private State open(Chain newest) {
        try {
            return new Open(
                    newest,
                    newest.note().orElseThrow(),
                    newest.sealed().getLast().check().segments().last().next());
        } catch (IOException e) {
            return new Ended(newest.note(), "the journal's last segment was damaged");
        }
    }

    /** Makes a segment of the tail's whole records, if it has any. */
    Optional<Sealing> sealTail(ChainId chain) {
        Optional<Sealing> sealed = SegmentFile.Tail.of(folder, chain).map(this::store);
        folder.remove(chain.path(SegmentFile.Tail.FILE));
        return sealed;
    }

    /** A new segment, and its file. */
    record Sealing(Segment segment, SealedFile file) {}

    /** Every chain starts with one that holds nothing, so that it alone tells where to go on. */
    Sealing storeEmpty(ChainId chain, Segment.Header header) {
        return store(SegmentFile.Tail.empty(chain, header));
    }

    private Sealing store(SegmentFile.Tail tail) {
        return new Sealing(tail.segment(), SealedFile.seal(folder, tail));
    }

    /** Of a chain that has lost something. */
    void spoil(ChainId chain) {
        retire(chain);
        if (spoiled.add(chain)) {
            reporter.warn(
                    "Part of the chain " + folder.location(chain.toString())
                            + " is missing or damaged. If it is the newest, a new one begins; `etcd-snapshot verify` tells more.");
        }
    }

    /** Has a new chain take over from this one. */
    void retire(ChainId chain) {
        retired.add(chain);
    }

    boolean isRetired(ChainId chain) {
        return retired.contains(chain);
    }

    void note(ChainId chain, ChainNote note) {
        folder.put(chain.note(), note.bytes());
    }

    /** It is written down, because what showed that etcd has another history may not show again. */
    void end(ChainId chain, String why) {
        folder.put(chain.path(END), (why + "\n").getBytes(UTF_8));
    }
}
