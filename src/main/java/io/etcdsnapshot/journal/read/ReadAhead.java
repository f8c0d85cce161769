package io.etcdsnapshot.journal.read;

import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.store.JournalFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;

/** Goes through segments in order, while the next few are fetched. One that is never asked for cannot fail anything. */
final class ReadAhead implements AutoCloseable {
    private final Iterator<SegmentFile> files;
    private final Identities identities;
    private final int width;
    private final Queue<Task<Segment>> begun = new ArrayDeque<>();

    ReadAhead(JournalFolder folder, List<SegmentFile> files, Identities identities) {
        this.files = files.iterator();
        this.identities = identities;
        this.width = folder.isOnDisk() ? 2 : 8;
    }

    boolean hasNext() {
        return !begun.isEmpty() || files.hasNext();
    }

    /** As {@link SegmentFile#read}. After a failure it goes on with the one behind. */
    Segment next() throws IOException {
        while (begun.size() < width && files.hasNext()) {
            SegmentFile file = files.next();
            begun.add(Task.start(() -> read(file)));
        }
        try (Task<Segment> first = begun.remove()) {
            return first.join();
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    private Segment read(SegmentFile file) {
        try {
            return file.read(identities);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        begun.forEach(Task::close);
    }
}
