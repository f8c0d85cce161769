package io.etcdsnapshot.journal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.Comparator.reverseOrder;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.text.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A base and the segments up to the next, as one store holds them.
 *
 * @param note absent if it cannot be read, which keeps nothing from being recovered
 * @param bases none while it is on its way, and several if the store's format has changed
 * @param segments the fewest files that hold them all, in the order of their numbers
 * @param superseded the files whose segments a roll has too, as far as their names tell
 * @param sidecars the names of the small files that lie beside its note
 */
public record Chain(
        JournalFolder folder,
        ChainId id,
        Optional<ChainNote> note,
        List<Base> bases,
        List<SegmentFile> segments,
        List<SealedFile> superseded,
        Set<String> sidecars) {
    public static final Comparator<Chain> OLDEST_FIRST =
            comparingLong(Chain::number).thenComparing(chain -> chain.id().toString());

    private static final Comparator<SealedFile> WIDEST_FIRST = comparingLong(
                    (SealedFile file) -> file.name().first())
            .thenComparingLong(file -> -file.name().last())
            .thenComparing(SealedFile::tier, reverseOrder());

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

    static Chain of(
            JournalFolder folder,
            ChainId id,
            Optional<ChainNote> note,
            List<Base> bases,
            List<SealedFile> files,
            Optional<SegmentFile.Tail> tail,
            Set<String> sidecars) {
        Set<SealedFile> needed = fewestOf(files, sidecars.contains(id.forkMark()));
        var segments = new ArrayList<SegmentFile>(needed);
        segments.sort(comparingLong(file -> file.name().last()));
        tail.filter(open -> segments.isEmpty()
                        || segments.getLast().name().last() < open.name().last())
                .ifPresent(segments::add);
        return new Chain(
                folder,
                id,
                note,
                bases,
                segments,
                files.stream()
                        .filter(not(needed::contains))
                        .sorted(comparingLong(file -> file.name().first()))
                        .toList(),
                sidecars);
    }

    /** They are followed back from each end. One within a roll is a leftover, unless the chain has forked. */
    private static Set<SealedFile> fewestOf(List<SealedFile> files, boolean forked) {
        var byId = new LinkedHashMap<SegmentName.Id, SealedFile>();
        files.stream()
                .sorted(WIDEST_FIRST)
                .forEach(file -> byId.putIfAbsent(file.name().id(), file));
        Set<SegmentName.Id> followed =
                files.stream().map(file -> file.name().before()).collect(toSet());
        List<SealedFile> ends = byId.values().stream()
                .filter(file -> !followed.contains(file.name().id()))
                .filter(end -> forked
                        || files.stream()
                                .noneMatch(
                                        roll -> roll.name().goesPast(end.name().last())))
                .toList();
        var needed = new LinkedHashSet<SealedFile>();
        for (SealedFile last : ends) {
            SealedFile file = last;
            while (file != null && needed.add(file)) {
                file = byId.get(file.name().before());
            }
        }
        return needed;
    }

    /** Of a store that has nothing of it. */
    public static Chain none(JournalFolder folder, ChainId id) {
        return new Chain(folder, id, Optional.empty(), List.of(), List.of(), List.of(), Set.of());
    }

    /** As it is once it has these too. */
    public Chain with(List<SealedFile> more) {
        return of(folder, id, note, bases, Stream.concat(files(), more.stream()).toList(), Optional.empty(), sidecars);
    }

    /** Whether its journal's directory was put back from an image, and then gave the same numbers to other segments. */
    public boolean isForked() {
        return sidecars.contains(id.forkMark());
    }

    public Chain markForked() {
        mark(folder, id.forkMark());
        return new Chain(
                folder,
                id,
                note,
                bases,
                segments,
                superseded,
                Stream.concat(sidecars.stream(), Stream.of(id.forkMark())).collect(toSet()));
    }

    /** Writes a sidecar whose name says all that there is to say. */
    static void mark(JournalFolder folder, String sidecar) {
        folder.put(sidecar, ("{\"version\":" + ChainNote.VERSION + "}\n").getBytes(UTF_8));
    }

    /** It reads the file, whatever an index says. */
    public boolean hasLegibleNote() {
        return folder.read(id.note(), ChainNote.LARGEST)
                .map(Json::parse)
                .flatMap(ChainNote::read)
                .isPresent();
    }

    public Stream<ClockStep> steps() {
        return ClockStep.among(id, sidecars);
    }

    public Stream<ChainIndex.File> indexes() {
        return ChainIndex.File.among(id, sidecars);
    }

    /** All that it has but the tail, needed or not. */
    public Stream<SealedFile> files() {
        return Stream.concat(sealed().stream(), superseded.stream());
    }

    /** Its {@link #segments}, without the tail. */
    public List<SealedFile> sealed() {
        return segments.stream()
                .filter(SealedFile.class::isInstance)
                .map(SealedFile.class::cast)
                .toList();
    }

    /** The file that has the segment of that number. */
    public Optional<SealedFile> holderOf(long number) {
        return sealed().stream().filter(file -> file.name().includes(number)).findFirst();
    }

    /** The first file that follows a segment which is missing. What its very first follows may have expired. */
    public Optional<SegmentName> afterAHole(List<Chain> all) {
        List<Chain> before = all.stream()
                .filter(other ->
                        other.number() == number() - 1 && other.journal().equals(journal()) && !other.wasDropped())
                .toList();
        Set<SegmentName.Id> present = Stream.concat(before.stream(), Stream.of(this))
                .flatMap(each -> each.segments.stream())
                .map(file -> file.name().id())
                .collect(toSet());
        return segments.stream()
                .skip(before.isEmpty() ? 1 : 0)
                .map(SegmentFile::name)
                .filter(name -> name.first() > 1 && !present.contains(name.before()))
                .findFirst();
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

    public boolean isBegun() {
        return note.isPresent() && !segments.isEmpty();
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
                + Stream.concat(segments.stream(), superseded.stream())
                        .mapToLong(SegmentFile::size)
                        .sum();
    }

    public String location() {
        return folder.location(id.toString());
    }

    /** The base goes first, so that what is left is never taken to be whole, and the note last, so that it is found again. */
    public void remove() {
        removeContent();
        folder.removeAll(List.copyOf(sidecars));
        folder.remove(id.note());
    }

    /** For one that goes before its time. The steps of the clock stay, with the note that places them, since they tell of later chains too. */
    public void drop() {
        if (steps().findAny().isPresent()) {
            removeContent();
        } else {
            remove();
        }
    }

    /** For the newest. Its note stays in any case, since the next chain takes its number from that. */
    public void dropNewest() {
        mark(folder, id.dropMark());
        removeContent();
    }

    /** Whether nothing is left of it but what {@link #drop} or {@link #dropNewest} keeps. */
    public boolean wasDropped() {
        return bases.isEmpty()
                && segments.isEmpty()
                && (steps().findAny().isPresent() || sidecars.contains(id.dropMark()));
    }

    private void removeContent() {
        bases.forEach(base -> {
            var _ = folder.bases().remove(base.copy());
        });
        folder.removeAll(files().filter(file -> file.tier() == Tier.ROLLS)
                .map(SealedFile::path)
                .toList());
        folder.removeSubfolder(id.toString());
    }

    /** Removes files that have been rolled up. The first goes first, so that a reader who lists meanwhile sees a hole, and looks again. */
    public void removeRolledUp(List<SealedFile> files) {
        List<String> paths = files.stream().map(SealedFile::path).toList();
        paths.stream().limit(1).forEach(folder::remove);
        folder.removeAll(paths.stream().skip(1).toList());
        files.stream()
                .filter(file -> file.tier() == Tier.BATCH)
                .map(file -> id.path(file.name().batchFolder()))
                .distinct()
                .forEach(folder::removeIfEmpty);
    }
}
