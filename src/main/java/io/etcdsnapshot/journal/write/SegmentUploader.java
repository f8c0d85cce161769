package io.etcdsnapshot.journal.write;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.ClockStep;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.store.JournalFolder;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;

/** Sends the disk's files of segments to one store. New ones wait in a queue of their own, which nothing large holds up. */
final class SegmentUploader {
    /** While a store is down, no more are remembered than this. Comparing it with the disk finds the rest. */
    private static final int MOST_WAITING = 5000;

    private record Parcel(ChainNote note, SealedFile file) {}

    private final StoreRoute route;
    private final JournalFolder folder;
    private final JournalDisk journal;

    /** The newest chain goes first, and each in its order, since a segment is of no use without the one before. */
    private final NavigableSet<Parcel> waiting = new ConcurrentSkipListSet<>(
            Comparator.<Parcel>comparingLong(parcel -> -parcel.note().number())
                    .thenComparingLong(parcel -> parcel.file().name().last())
                    .thenComparing(parcel -> parcel.file().name().checksum()));

    /** These go before any segment, whose times they call into doubt. */
    private final Queue<ClockStep> steps = new ConcurrentLinkedQueue<>();

    private final Set<ChainId> noted = ConcurrentHashMap.newKeySet();

    SegmentUploader(StoreRoute route, JournalDisk journal) {
        this.route = route;
        this.folder = route.folder();
        this.journal = journal;
    }

    void add(ChainNote note, SealedFile file) {
        waiting.add(new Parcel(note, file));
    }

    /** Returns whether it has dropped what was waiting, so that the store must be compared with the disk. */
    boolean dropBacklog() {
        boolean isLong = waiting.size() >= MOST_WAITING;
        if (isLong) {
            waiting.clear();
        }
        return isLong;
    }

    void add(ClockStep step) {
        steps.add(step);
    }

    boolean isIdle() {
        return steps.isEmpty() && waiting.isEmpty();
    }

    Set<SealedFile> waiting() {
        return waiting.stream().map(Parcel::file).collect(toSet());
    }

    /** @param onGone told of one that was rolled up, or expired, before it had arrived */
    void sendWaiting(Runnable onGone) {
        while (!isIdle()) {
            folder.tryAgain();
            Optional<Parcel> next = waiting.stream().findFirst();
            for (; !steps.isEmpty(); steps.remove()) {
                steps.element().writeTo(folder);
            }
            next.ifPresent(parcel -> {
                if (send(parcel.note(), parcel.file()).isEmpty()
                        || Files.notExists(journal.folder().path(parcel.file().path()))) {
                    onGone.run();
                }
                waiting.remove(parcel);
            });
        }
    }

    /** Returns the store's file, unless the disk no longer has a sound one. */
    Optional<SealedFile> send(ChainNote note, SealedFile file) {
        note(file.chain(), note);
        try {
            return file.copyTo(folder, route.terms());
        } catch (Damaged e) {
            journal.spoil(file.chain());
            return Optional.empty();
        }
    }

    /** A chain's note goes before anything else of it. */
    void note(ChainId chain, ChainNote note) {
        if (!noted.contains(chain)) {
            folder.put(chain.note(), note.bytes());
            noted.add(chain);
        }
    }

    /** Takes in which notes the store really has. */
    void learn(List<Chain> stored) {
        noted.clear();
        stored.stream().filter(chain -> chain.note().isPresent()).map(Chain::id).forEach(noted::add);
    }
}
