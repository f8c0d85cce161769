package io.etcdsnapshot.journal.read;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.journal.format.ChainListing;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.SegmentName;
import io.etcdsnapshot.journal.format.Stretch;
import io.etcdsnapshot.store.JournalFolder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** Reads files of segments in a given order, while the next small ones are fetched. One that is never asked for cannot fail anything. */
final class ReadAhead implements AutoCloseable {
    /** A larger one is read as it comes, so that memory stays flat. */
    private static final int SMALL = 256 << 10;

    private final JournalFolder folder;
    private final Deque<SegmentFile> files;
    private final Identities identities;
    private final LongConsumer onRead;
    private final Map<SegmentFile, Task<Optional<InputStream>>> fetching = new HashMap<>();

    /** @param onRead told the size of each of these files that is done with */
    ReadAhead(JournalFolder folder, List<? extends SegmentFile> files, Identities identities, LongConsumer onRead) {
        this.folder = folder;
        this.files = new ArrayDeque<>(files);
        this.identities = identities;
        this.onRead = onRead;
    }

    /** Shows how far the reading of these has come. */
    static LongConsumer progress(List<SegmentFile> all, Transfer transfer, Reporter reporter) {
        long total = all.stream().mapToLong(SegmentFile::size).sum();
        var done = new AtomicLong();
        return size -> reporter.progress(transfer, done.addAndGet(size), total);
    }

    /** That of the file whose turn it is. */
    SegmentName nextName() {
        return files.element().name();
    }

    boolean hasNext() {
        return !files.isEmpty();
    }

    /**
     * As {@link SegmentFile#read}. After a failure it goes on with the one behind. For a file that has been rolled up since it was
     * listed, it reads that roll, so the visitor may be shown some segments a second time.
     */
    Stretch next(Segment.Visitor visitor) throws IOException {
        if (!folder.isOnDisk()) {
            files.stream()
                    .limit(folder.parallelism())
                    .filter(file -> file.size() <= SMALL)
                    .forEach(file -> fetching.computeIfAbsent(file, _ -> Task.start(() -> fetch(file))));
        }
        SegmentFile file = files.remove();
        long size = file.size();
        try (Task<Optional<InputStream>> fetched = fetching.remove(file)) {
            Optional<InputStream> stored = fetched == null ? file.open() : fetched.join();
            while (stored.isEmpty()) {
                file = rollOf(file);
                stored = file.open();
            }
            return file.read(stored.get(), identities, visitor);
        } finally {
            onRead.accept(size);
        }
    }

    private Optional<InputStream> fetch(SegmentFile file) {
        return file.open().map(stored -> {
            try (stored) {
                return new ByteArrayInputStream(stored.readNBytes(SMALL + 1));
            } catch (IOException e) {
                throw Failure.cannot("read", folder.location(file.chain().toString()), e);
            }
        });
    }

    /** It stands in for all the files to come that it has taken the place of. */
    private SealedFile rollOf(SegmentFile gone) {
        SealedFile roll = ChainListing.of(folder, List.of(), gone.chain()::equals, ChainListing.Depth.NEEDED)
                .chain(gone.chain())
                .flatMap(chain -> chain.holderOf(gone.name().last()))
                .filter(not(gone::equals))
                .orElseThrow(() -> Failure.of(
                        gone.name().inWords() + " of "
                                + folder.location(gone.chain().toString()) + " has gone since it was listed",
                        "try again"));
        while (hasNext()
                && files.element().chain().equals(roll.chain())
                && roll.name().includes(files.element().name().last())) {
            onRead.accept(files.remove().size());
        }
        return roll;
    }

    @Override
    public void close() {
        fetching.values().forEach(Task::close);
    }
}
