package io.etcdsnapshot.journal.format;

import static java.util.Comparator.comparingLong;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.JournalFolder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A base and the segments up to the next, as one store holds them.
 *
 * @param note absent if it cannot be read, which keeps nothing from being recovered
 * @param bases none while it is on its way, and several if the store's format has changed
 * @param segments in the order of their numbers
 */
public record Chain(
        JournalFolder folder, ChainId id, Optional<ChainNote> note, List<Base> bases, List<SegmentFile> segments) {
    static final Comparator<Chain> OLDEST_FIRST =
            comparingLong(Chain::number).thenComparing(chain -> chain.id().toString());

    /** The snapshot that a chain's revisions are added to. */
    public record Base(StoredCopy stored, long revision, Verdict verdict) {
        public static Base of(StoredCopy stored, long revision) {
            var _ = stored.origin(); // A store that will not say fails the listing.
            return new Base(stored, revision, stored.verdict());
        }

        public Copy copy() {
            return stored.copy();
        }

        public boolean isGood() {
            return verdict.isGood();
        }

        public boolean isUsable() {
            return canStartFrom(verdict);
        }

        public Instant time() {
            return stored.created();
        }
    }

    /** A base that has lost its keys is suspect, but what follows it is recorded and can be built all the same. */
    public static boolean canStartFrom(Verdict verdict) {
        return verdict.isGood()
                || (verdict instanceof Verdict.Suspect(var suspicions)
                        && suspicions.stream().allMatch(each -> each.kind() == Suspicion.Kind.SHRUNK));
    }

    /** Every chain in a folder, oldest first. */
    public static List<Chain> allIn(JournalFolder folder) {
        return allIn(
                folder,
                folder.listBases().stream()
                        .map(copy -> StoredCopy.alone(folder.bases(), copy))
                        .toList());
    }

    public static List<Chain> allIn(JournalFolder folder, List<StoredCopy> bases) {
        // One that has lost its note can still be recovered.
        List<ChainId> ids = Stream.concat(
                        folder.list("").keySet().stream().map(ChainId::ofNote),
                        bases.stream().map(base -> ChainId.ofBase(base.name())))
                .flatMap(Optional::stream)
                .distinct()
                .toList();
        return Task.map(ids, folder.isOnDisk() ? 1 : 8, id -> of(folder, id, bases)).stream()
                .flatMap(Optional::stream)
                .sorted(OLDEST_FIRST)
                .toList();
    }

    /** Empty if it has been removed since it was listed. */
    private static Optional<Chain> of(JournalFolder folder, ChainId id, List<StoredCopy> copies) {
        List<Base> bases = copies.stream()
                .flatMap(copy -> id.revisionOf(copy.name()).map(revision -> Base.of(copy, revision)).stream())
                .toList();
        List<SegmentFile> segments = segmentsOf(folder, id);
        Optional<byte[]> note = folder.read(id.note(), ChainNote.LARGEST);
        return Optional.of(new Chain(folder, id, note.flatMap(ChainNote::read), bases, segments))
                .filter(_ -> note.isPresent() || !segments.isEmpty());
    }

    private static List<SegmentFile> segmentsOf(JournalFolder folder, ChainId id) {
        // The tail is read first. If it is sealed meanwhile, the listing has it.
        Optional<SegmentFile> tail = folder.id().equals(StoreId.LOCAL)
                ? SegmentFile.Tail.content(folder, id).flatMap(bytes -> tailOf(id, bytes))
                : Optional.empty();
        var segments = new ArrayList<SegmentFile>();
        folder.list(id.toString())
                .forEach((file, size) ->
                        SegmentFile.Sealed.listed(folder, id, file, size).ifPresent(segments::add));
        segments.sort(comparingLong(segment -> segment.name().number()));
        tail.filter(open -> segments.isEmpty()
                        || segments.getLast().name().number() < open.name().number())
                .ifPresent(segments::add);
        return segments;
    }

    private static Optional<SegmentFile> tailOf(ChainId id, byte[] sealed) {
        try {
            return Optional.of(new SegmentFile.Tail(id, SegmentFormat.read(sealed), sealed.length));
        } catch (Damaged _) {
            return Optional.empty(); // It is fetched again.
        }
    }

    /** Whether the journal of a span began afresh with this chain, at some time after it. */
    public boolean restartsAfter(Span earlier) {
        return note.filter(own -> !own.gap().isEmpty()
                        && own.journal().equals(earlier.chain().journal())
                        && own.number() > earlier.chain().number())
                .isPresent();
    }

    public long number() {
        return note.map(ChainNote::number).orElse(0L);
    }

    /** Empty if it is unknown. */
    public String journal() {
        return note.map(ChainNote::journal).orElse("");
    }

    public Optional<Base> goodBase() {
        return bases.stream().filter(Base::isGood).findFirst();
    }

    public Optional<Base> usableBase() {
        return goodBase().or(() -> bases.stream().filter(Base::isUsable).findFirst());
    }

    public long size() {
        return bases.stream().mapToLong(base -> base.copy().size()).sum()
                + segments.stream().mapToLong(SegmentFile::size).sum();
    }

    public String location() {
        return folder.location(id.toString());
    }

    /** The base goes first, so that what is left is never taken to be whole, and the note last, so that it is found again. */
    public void remove() {
        bases.forEach(base -> {
            var _ = folder.bases().remove(base.copy());
        });
        folder.removeSubfolder(id.toString());
        folder.remove(id.note());
    }
}
