package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.scratch.ScratchFile;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds the journal's changes, which come newest first, so that they can be gone through oldest first. Their values lie in a scratch file. */
final class ChangeSpool implements AutoCloseable {
    /** Each takes about a kibibyte of memory, with its row of the table. */
    private static final int MOST_CHANGES = 500_000;

    /** @param length of its row, or 0 for a deletion */
    record Held(ChangeSearch.Change change, long offset, int length) {}

    private final ScratchFile file;
    private final List<Held> newestFirst = new ArrayList<>();
    private long size;

    private @Nullable FileChannel reading;

    ChangeSpool(ScratchFile file) {
        this.file = file;
    }

    /** Takes a change's value. The change itself is added once its turn has come. */
    Held hold(ChangeSearch.Change change) {

        byte[] row = change.effect().value().map(Entry::row).orElse(new byte[0]);
        file.write(row, 0, row.length);
        size += row.length;
        return new Held(change.withoutValue(), size - row.length, row.length);
    }

    boolean add(Held held) {
        if (newestFirst.size() == MOST_CHANGES) {
            throw Failure.usage(
                    "the window has more than " + MOST_CHANGES + " writes",
                    "narrow it with --from and --to, a namespace or a kind");
        }
        return newestFirst.add(held);
    }

    List<Held> oldestFirst() {
        return newestFirst.reversed();
    }

    /** Empty for a deletion. Nothing more can be held after this. */
    Optional<Entry> valueOf(Held held) {
        if (held.length() == 0) {
            return Optional.empty();
        }
        try {
            if (reading == null) {
                reading = file.open();
            }
            byte[] row =
                    Channels.newInputStream(reading.position(held.offset())).readNBytes(held.length());
            return new Revision(held.change().revision(), List.of(new Revision.Write(false, row, 0)))
                    .effects()
                    .getFirst()
                    .value();
        } catch (IOException e) {
            throw Failure.cannot("read", "a scratch file", e);
        }
    }

    @Override
    public void close() {
        try (file;
                FileChannel _ = reading) {
            // Both are closed.
        } catch (IOException _) {
            // It was only read.
        }
    }
}
