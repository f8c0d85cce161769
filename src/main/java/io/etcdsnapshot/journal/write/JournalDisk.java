package io.etcdsnapshot.journal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.SegmentFormat;
import io.etcdsnapshot.journal.format.SegmentName;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.os.Heap;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.local.JournalDirectory;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** This node's chains in its own journal directory, for the one process that holds that directory's lock. */
public final class JournalDisk {
    static final StoreFormat TERMS = StoreFormat.plain(StoreFormat.Compression.ZSTD);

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

    /** The chains that have turned out to be of no use for further changes. Any thread may find that. */
    private final Set<ChainId> spoiled = ConcurrentHashMap.newKeySet();

    public JournalDisk(JournalDirectory folder, String node) {
        this.folder = folder;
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
        return Chain.allIn(folder).stream()
                .filter(chain -> chain.id().node().equals(node))
                .toList();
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
        } else if (newest.segments().isEmpty()) {
            newest.remove(); // It was never begun.
            return recover(onSealed);
        } else if (newest.segments().getLast() instanceof SegmentFile.Tail) {
            sealTail(newest.id()).ifPresent(_ -> onSealed.run());
            return recover(onSealed);
        }
        folder.remove(newest.id().path(SegmentFile.Tail.FILE));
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
                    newest.segments().getLast().read(Identities.NONE).next());
        } catch (IOException e) {
            return new Ended(newest.note(), "the journal's last segment was damaged");
        }
    }

    /** Makes a segment of the tail's whole records, if it has any. */
    Optional<Sealing> sealTail(ChainId chain) {
        Optional<Sealing> sealed = SegmentFile.Tail.content(folder, chain).map(bytes -> store(chain, bytes));
        folder.remove(chain.path(SegmentFile.Tail.FILE));
        return sealed;
    }

    /** A new segment, and its file. */
    record Sealing(Segment segment, SegmentFile.Sealed file, int plainSize) {}

    /** Every chain starts with one that holds nothing, so that it alone tells where to go on. */
    Sealing storeEmpty(ChainId chain, Segment.Header header) {
        return store(chain, SegmentFormat.sealed(SegmentFormat.start(header)).orElseThrow());
    }

    private Sealing store(ChainId chain, byte[] bytes) {
        Heap.trim();
        try {
            Segment segment = SegmentFormat.read(bytes);
            return new Sealing(
                    segment,
                    SegmentFile.Sealed.write(folder, TERMS, chain, SegmentName.of(segment), bytes),
                    bytes.length);
        } catch (Damaged e) {
            throw Failure.cannot("seal", folder.path(chain.path(SegmentFile.Tail.FILE)), e);
        }
    }

    /** Returns whether that is news. */
    boolean markSpoiled(ChainId chain) {
        return spoiled.add(chain);
    }

    boolean isSpoiled(ChainId chain) {
        return spoiled.contains(chain);
    }

    void note(ChainId chain, ChainNote note) {
        folder.put(chain.note(), note.bytes());
    }

    /** It is written down, because what showed that etcd has another history may not show again. */
    void end(ChainId chain, String why) {
        folder.put(chain.path(END), (why + "\n").getBytes(UTF_8));
    }
}
