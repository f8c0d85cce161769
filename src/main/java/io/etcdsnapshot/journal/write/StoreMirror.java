package io.etcdsnapshot.journal.write;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainIndex;
import io.etcdsnapshot.journal.format.ChainListing;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.journal.format.SegmentName;
import io.etcdsnapshot.journal.format.Tier;
import io.etcdsnapshot.store.JournalFolder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    StoreMirror(StoreRoute route, SegmentUploader uploader, Bases bases) {
        this.route = route;
        this.folder = route.folder();
        this.uploader = uploader;
        this.journal = bases.journal();
        this.rollUploads = new CostlyWork(bases.clock());
        this.reporter = bases.reporter();
    }

    /** @param onMissing told once the missing segments are waiting */
    void compare(Runnable onMissing, Expiry expiry) {
        folder.tryAgain();
        // Those that are sent during the listing would look missing.
        Set<SealedFile> underWay = uploader.waiting();
        ChainListing stored = journal.listingOf(folder);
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
        if (!route.terms().appendOnly()) {
            expire(stored.chains(), own, expiry).forEach(chain -> kept.remove(chain.id()));
        }
        own.reversed().forEach(chain -> kept.put(chain.id(), mirror(chain, twinOf(chain, stored))));
        index(List.copyOf(kept.values()), own, stored);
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
    private Chain mirror(Chain own, Chain twin) {
        var disk = new DiskContent(journal, own);
        boolean mayRemove = !route.terms().appendOnly();
        boolean isForked = twin.isForked()
                || (mayRemove ? twin.files() : twin.sealed().stream())
                        .map(SealedFile::name)
                        .anyMatch(disk::contradicts);
        if (isForked && !twin.isForked()) {
            // Else our rolls would hide what the store has of the other course.
            twin.markForked();
        }
        var sent = new ArrayList<SealedFile>();
        missing(own, twin)
                .filter(file -> file.tier() != Tier.BATCH)
                .forEach(file -> rollUploads.run(
                        () -> uploader.send(own.note().orElseThrow(), file).ifPresent(sent::add)));
        Chain now = twin.with(sent);
        if (mayRemove && !isForked && !now.superseded().isEmpty()) {
            now.removeRolledUp(now.superseded().stream()
                    .filter(file -> disk.holds(file.name()))
                    .toList());
        }
        return now;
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
                folder.removeAll(earlier.stream().map(ChainIndex.File::path).toList());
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

    /** Returns those that it has removed. */
    private List<Chain> expire(List<Chain> stored, List<Chain> own, Expiry expiry) {
        List<Chain> expired = expiry.among(Expiry.ours(stored, own)).stream()
                // One that is still on disk would only be sent again.
                .filter(chain -> own.stream().noneMatch(mine -> mine.id().equals(chain.id())))
                .toList();
        for (Chain chain : expired) {
            chain.remove();
            reporter.info("Removed the chain " + chain.location() + ", which is older than --keep.");
        }
        return expired;
    }
}
