package io.etcdsnapshot.journal.write;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainIndex;
import io.etcdsnapshot.journal.format.ChainListing;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.journal.format.SegmentName;
import io.etcdsnapshot.journal.format.Tier;
import io.etcdsnapshot.store.JournalFolder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Makes one store's chains like those on the disk: it sends what is missing, and removes what has been rolled up or has expired. */
final class StoreMirror {

    private final StoreRoute route;
    private final JournalFolder folder;
    private final SegmentUploader uploader;
    private final JournalDisk journal;
    private final CostlyWork rollUploads;
    private final Reporter reporter;

    /** It only keeps the log short. What is left is found again by the next comparison. */
    private final Retry removing;

    StoreMirror(StoreRoute route, SegmentUploader uploader, Bases bases) {
        this.route = route;
        this.folder = route.folder();
        this.uploader = uploader;
        this.journal = bases.journal();
        this.rollUploads = new CostlyWork(bases.clock());
        this.reporter = bases.reporter();
        this.removing = new Retry("Removing files from the store " + folder.id(), Duration.ZERO, reporter);
    }

    /**
     * Returns the finished chains of which the store now has all that the disk has.
     *
     * @param onMissing told once the missing segments are waiting
     */
    Set<ChainId> compare(Runnable onMissing, Expiry expiry) {
        folder.tryAgain();
        // Those that are sent during the listing would look missing.
        Set<SealedFile> underWay = uploader.waiting();
        ChainListing stored = journal.listingOf(
                folder, route.terms().appendOnly() ? ChainListing.Depth.NEEDED : ChainListing.Depth.ALL);
        // The disk is listed last, so that it has all that this journal has sent.
        List<Chain> own = journal.begunChains();
        uploader.learn(stored.chains());
        for (Chain chain : own) {
            Chain twin = twinOf(chain, stored);
            chain.steps().filter(not(twin.steps().toList()::contains)).forEach(uploader::add);
            missing(chain, twin)
                    .filter(file -> file.tier() == Tier.BATCH && !underWay.contains(file))
                    .forEach(file -> uploader.add(chain.note().orElseThrow(), file));
        }
        onMissing.run();
        var kept = new LinkedHashMap<ChainId, Chain>();
        stored.chains().forEach(chain -> kept.put(chain.id(), chain));
        Optional<Failure> unsent = Attempt.failureOf(() ->
                own.reversed().forEach(chain -> kept.put(chain.id(), sendRolls(chain, twinOf(chain, stored)))));
        // A store that will not delete must still get all that it lacks, and a full one must still be tidied.
        if (!route.terms().appendOnly()) {
            Attempt.failureOf(() -> tidy(kept, own, expiry)).ifPresentOrElse(removing::failed, removing::succeeded);
        }
        if (unsent.isPresent()) {
            throw unsent.get();
        }
        index(List.copyOf(kept.values()), own, stored);
        return own.stream()
                .filter(chain ->
                        JournalDisk.isFinished(chain, own) && isWhollyIn(requireNonNull(kept.get(chain.id())), chain))
                .map(Chain::id)
                .collect(toSet());
    }

    /** As far as a listing tells. */
    static boolean isWhollyIn(Chain twin, Chain own) {
        return own.sealed().equals(own.segments())
                && missing(own, twin).findAny().isEmpty()
                && (own.usableBase().isEmpty() || twin.usableBase().isPresent());
    }

    private Chain twinOf(Chain own, ChainListing stored) {
        return stored.chain(own.id()).orElse(Chain.none(folder, own.id()));
    }

    private static Stream<SealedFile> missing(Chain own, Chain twin) {
        Map<SegmentName, List<SealedFile>> there = twin.files().collect(groupingBy(SealedFile::name));
        return own.sealed().stream()
                .filter(file -> there.getOrDefault(file.name(), List.of()).stream()
                        .allMatch(copy -> copy.tier().compareTo(file.tier()) < 0));
    }

    /** Returns the store's chain as it is now. */
    private Chain sendRolls(Chain own, Chain twin) {
        // Else our rolls would hide what the store has of the other course.
        Chain marked = !twin.isForked()
                        && twin.sealed().stream()
                                .map(SealedFile::name)
                                .anyMatch(new DiskContent(journal, own)::contradicts)
                ? twin.markForked()
                : twin;
        var sent = new ArrayList<SealedFile>();
        missing(own, twin)
                .filter(file -> file.tier() != Tier.BATCH)
                .forEach(file -> rollUploads.run(
                        () -> uploader.send(own.note().orElseThrow(), file).ifPresent(sent::add)));
        return marked.with(sent);
    }

    private void tidy(Map<ChainId, Chain> kept, List<Chain> own, Expiry expiry) {
        Set<ChainId> onDisk = own.stream().map(Chain::id).collect(toSet());
        List<Chain> stored = kept.values().stream().sorted(Chain.OLDEST_FIRST).toList();
        for (Chain chain : expiry.among(Expiry.ours(stored, own))) {
            // One that is still on disk would only be sent again.
            if (!onDisk.contains(chain.id())) {
                Expiry.remove(chain, reporter);
                kept.remove(chain.id());
            }
        }
        for (Chain chain : own) {
            Optional.ofNullable(kept.get(chain.id()))
                    .filter(not(Chain::isForked))
                    .ifPresent(new DiskContent(journal, chain)::removeHeld);
        }
    }

    /** Gives the store a new index of this journal's chains, if it lacks one that tells as much. */
    private void index(List<Chain> kept, List<Chain> own, ChainListing before) {
        Set<String> journals = own.stream().map(Chain::journal).collect(toSet());
        List<Chain> ours = kept.stream()
                .filter(chain -> journals.contains(chain.journal()))
                .toList();
        var index = new ChainIndex(ours.stream()
                .collect(toMap(Chain::id, chain -> ChainIndex.Entry.of(chain, wholeIn(chain, own, before.index())))));
        if (index.addsTo(before.index())) {
            List<ChainIndex.File> earlier =
                    ours.stream().flatMap(Chain::indexes).toList();
            index.write(
                    folder,
                    earlier.stream().mapToLong(ChainIndex.File::serial).max().orElse(0) + 1);
            if (!route.terms().appendOnly()) {
                Attempt.failureOf(() -> folder.removeAll(
                                earlier.stream().map(ChainIndex.File::path).toList()))
                        .ifPresent(removing::failed);
            }
        }
    }

    /** The large rolls of a finished chain, if they are all that the store and the disk have of it. */
    private static Set<String> wholeIn(Chain stored, List<Chain> own, ChainIndex before) {
        Set<String> rolls = ChainIndex.idsOf(stored.sealed());
        boolean isWhole = own.stream()
                .filter(chain -> chain.id().equals(stored.id()))
                .findFirst()
                .map(chain -> JournalDisk.isFinished(chain, own)
                        && ChainIndex.idsOf(chain.sealed()).equals(rolls))
                .orElseGet(() -> before.of(stored.id())
                        .filter(entry -> entry.rolls().equals(rolls))
                        .isPresent());
        return isWhole && stored.sealed().stream().allMatch(file -> file.tier() == Tier.ROLLS) ? rolls : Set.of();
    }
}
