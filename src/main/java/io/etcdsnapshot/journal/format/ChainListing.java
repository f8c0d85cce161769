package io.etcdsnapshot.journal.format;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the chains in a store. It looks into no batch that has been rolled up, so its cost does not grow with their segments. */
public final class ChainListing {
    /** A listing takes several requests, between which the journal may roll up what it has yet to see. */
    private static final int MOST_LOOKS = 3;

    public enum Depth {
        /** Enough to find every segment once. */
        NEEDED,
        /** Also the files that have been rolled up. */
        ALL
    }

    private final JournalFolder folder;
    private final Depth depth;
    private final Map<ChainId, List<StoredCopy>> bases = new HashMap<>();
    private final NavigableSet<String> top;
    private final Map<String, List<Map.Entry<String, Long>>> rolls;
    private final Set<String> chainFolders;
    private final ChainIndex index;
    private final List<Chain> chains;
    private volatile boolean metEmptyBatch;

    private ChainListing(JournalFolder folder, List<StoredCopy> copies, Predicate<ChainId> wanted, Depth depth) {
        this.folder = folder;
        // The node's own disk is cheap to list, and whoever asks for what is hidden gets all of it.
        this.depth = isOwnDisk() || folder.showsHidden() ? Depth.ALL : depth;
        copies.forEach(copy -> ChainId.ofBase(copy.name())
                .ifPresent(
                        id -> bases.computeIfAbsent(id, _ -> new ArrayList<>()).add(copy)));
        JournalFolder.Entries entries = folder.list("");
        this.top = new TreeSet<>(entries.files().keySet());
        this.chainFolders = entries.folders();
        // One that has lost its note can still be recovered.
        List<ChainId> ids = Stream.concat(
                        top.stream().flatMap(name -> ChainId.ofNote(name).stream()), bases.keySet().stream())
                .filter(wanted)
                .distinct()
                .toList();
        this.rolls = ids.isEmpty() ? Map.of() : rollsIn(folder);
        // Whoever asks for what is hidden does not trust what is shown.
        this.index = folder.showsHidden()
                ? ChainIndex.EMPTY
                : ChainIndex.read(
                        folder,
                        ids.stream()
                                .flatMap(id -> ChainIndex.File.among(id, sidecarsOf(id)))
                                .toList());
        this.chains = Task.map(ids, folder.parallelism(), this::find).stream()
                .flatMap(Optional::stream)
                .sorted(Chain.OLDEST_FIRST)
                .toList();
    }

    /** Of the wanted chains alone. Their bases are compared with no other copy. */
    public static ChainListing of(JournalFolder folder, Predicate<ChainId> wanted, Depth depth) {
        return of(
                folder,
                folder.listBases().stream()
                        .map(copy -> StoredCopy.alone(folder.bases(), copy))
                        .toList(),
                wanted,
                depth);
    }

    public static ChainListing of(
            JournalFolder folder, List<StoredCopy> bases, Predicate<ChainId> wanted, Depth depth) {
        var listing = new ChainListing(folder, bases, wanted, depth);
        for (int looks = 1; looks < MOST_LOOKS && listing.mayBeTorn(); looks++) {
            Set<SealedFile> seen = listing.files();
            listing = new ChainListing(folder, bases, wanted, depth);
            if (listing.files().equals(seen)) {
                break;
            }
        }
        return listing;
    }

    /** Oldest first. */
    public List<Chain> chains() {
        return chains;
    }

    /** All that the store's indexes say. */
    public ChainIndex index() {
        return index;
    }

    public Optional<Chain> chain(ChainId id) {
        return chains.stream().filter(chain -> chain.id().equals(id)).findFirst();
    }

    private Set<SealedFile> files() {
        return chains.stream().flatMap(Chain::files).collect(toSet());
    }

    private boolean mayBeTorn() {
        return metEmptyBatch
                || chains.stream()
                        .filter(not(Chain::wasDropped))
                        .anyMatch(chain -> chain.segments().isEmpty()
                                || chain.afterAHole(chains).isPresent()
                                || chain.bases().stream()
                                        .anyMatch(base -> base.revision()
                                                < chain.segments()
                                                        .getFirst()
                                                        .name()
                                                        .from()));
    }

    /** The rest of each one's name and its size, by the key of its chain. */
    private static Map<String, List<Map.Entry<String, Long>>> rollsIn(JournalFolder folder) {
        var rolls = new HashMap<String, List<Map.Entry<String, Long>>>();
        folder.list(Tier.ROLLS_FOLDER).files().forEach((file, size) -> {
            String[] parts = file.split("_", 2);
            rolls.computeIfAbsent(parts[0], _ -> new ArrayList<>()).add(Map.entry(parts[parts.length - 1], size));
        });
        return rolls;
    }

    /** Empty if it has been removed since it was listed. */
    private Optional<Chain> find(ChainId id) {
        Optional<ChainIndex.Entry> entry = index.of(id);
        // The tail is read first. If it is sealed meanwhile, the listing has it.
        Optional<SegmentFile.Tail> tail = isOwnDisk() ? SegmentFile.Tail.of(folder, id) : Optional.empty();
        Set<String> sidecars = sidecarsOf(id);
        var files = new ArrayList<>(files(id, Tier.ROLLS, rolls.getOrDefault(id.key(), List.of())));
        boolean isForAll = depth == Depth.ALL || sidecars.contains(id.forkMark());

        if ((chainFolders.contains(id.toString()) || tail.isPresent()) && (isForAll || !isAllIn(files, entry))) {
            files.addAll(inFolderOf(id, isForAll));
        }
        Optional<JsonNode> note = entry.filter(_ -> top.contains(id.note()))
                .map(known -> known.note().json())
                .or(() -> folder.read(id.note(), ChainNote.LARGEST).map(Json::parse));
        return Optional.of(
                        Chain.of(folder, id, note.flatMap(ChainNote::read), basesOf(id, entry), files, tail, sidecars))
                .filter(chain -> note.isPresent() || !chain.segments().isEmpty());
    }

    private List<Chain.Base> basesOf(ChainId id, Optional<ChainIndex.Entry> entry) {
        var own = new ArrayList<Chain.Base>();
        for (StoredCopy copy : bases.getOrDefault(id, List.of())) {
            entry.map(known -> known.bases().get(copy.name())).ifPresent(copy::presume);
            own.add(Chain.Base.of(copy, ChainId.revisionOf(copy.name())));
        }
        return own;
    }

    /** Whether the index says that the chain has nothing but these large rolls. */
    private static boolean isAllIn(List<SealedFile> largeRolls, Optional<ChainIndex.Entry> entry) {
        return !largeRolls.isEmpty()
                && entry.map(ChainIndex.Entry::rolls).equals(Optional.of(ChainIndex.idsOf(largeRolls)));
    }

    private Set<String> sidecarsOf(ChainId id) {
        return top.subSet(id.sidecar(""), id.sidecar("~")).stream()
                .filter(not(id.note()::equals))
                .collect(toSet());
    }

    private List<SealedFile> inFolderOf(ChainId id, boolean withEveryBatch) {
        JournalFolder.Entries entries = folder.list(id.toString());
        var files = new ArrayList<>(files(id, Tier.CHAIN, entries.files().entrySet()));
        // An append-only store keeps each batch beside its roll.
        Set<String> rolledUp = withEveryBatch
                ? Set.of()
                : files.stream()
                        .map(SealedFile::name)
                        .filter(SegmentName::endsABatch)
                        .map(SegmentName::batchFolder)
                        .collect(toSet());
        List<String> batches =
                entries.folders().stream().filter(not(rolledUp::contains)).toList();
        Task.map(batches, folder.parallelism(), batch -> inBatch(id, batch)).forEach(files::addAll);
        return files;
    }

    private List<SealedFile> inBatch(ChainId id, String batch) {
        Map<String, Long> sizes = folder.list(id.path(batch)).files();
        if (sizes.isEmpty()) {
            metEmptyBatch = true;
        }
        return files(id, Tier.BATCH, sizes.entrySet());
    }

    private List<SealedFile> files(ChainId id, Tier tier, Collection<Map.Entry<String, Long>> sizes) {
        return sizes.stream()
                .flatMap(each -> SealedFile.listed(folder, id, tier, each.getKey(), each.getValue()).stream())
                .toList();
    }

    private boolean isOwnDisk() {
        return folder.id().equals(StoreId.LOCAL);
    }
}
