package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.journal.format.Position;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.SegmentFormat;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Appends to one chain's tail, and makes a segment of that whenever it is due. After a failure, it can only be closed. */
final class Recorder implements AutoCloseable {
    private static final int FULL = 4 << 20;
    private static final Duration SYNC_AFTER = Duration.ofMillis(400);

    private static final long NEVER = Long.MAX_VALUE;

    private final JournalDisk journal;
    private final ChainId chain;
    private final Duration sealAfter;
    private final Consumer<JournalDisk.Sealing> onSealed;
    private final Predicate<Revision> canWait;
    private final LongSupplier nanoTime;
    private final long start;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();

    private Segment.Header header;
    private Position position;
    private @Nullable FileChannel tail;
    private long size;

    /** In nanoseconds since the start. */
    private long syncAt = NEVER;

    private long sealAt = NEVER;

    /** @param canWait true of a revision that the stores need not get before the idle interval is over */
    Recorder(
            JournalDisk journal,
            ChainId chain,
            Segment.Header next,
            Duration sealAfter,
            Predicate<Revision> canWait,
            LongSupplier nanoTime,
            Consumer<JournalDisk.Sealing> onSealed) {
        this.canWait = canWait;
        this.nanoTime = nanoTime;
        this.start = nanoTime.getAsLong();
        this.journal = journal;
        this.chain = chain;
        this.header = next;
        this.position = next.start();
        this.sealAfter = sealAfter;
        this.onSealed = onSealed;
    }

    Position position() {
        return position;
    }

    /** The late revisions get segments of their own, so that a listing tells just which times are uncertain. */
    void add(Item item) {
        Position before = position;
        Position after = before.after(item);
        if (before.hasCaughtUp() && !after.hasCaughtUp()) {
            seal();
        }
        if (size == 0) {
            append(SegmentFormat.start(header));
            sealAt = after(Period.IDLE_INTERVAL);
        }
        append(SegmentFormat.of(item));
        position = after;
        if (item instanceof Item.Arrival(var revision, var _)) {
            syncAt = Math.min(syncAt, after(SYNC_AFTER));
            if (!canWait.test(revision)) {
                sealAt = Math.min(sealAt, after(sealAfter));
            }
        }
        if (size >= FULL || (!before.hasCaughtUp() && after.hasCaughtUp())) {
            seal();
        }
    }

    private void append(byte[] record) {
        pending.writeBytes(record);
        size += record.length;
    }

    private long after(Duration wait) {
        return nanoTime.getAsLong() - start + wait.toNanos();
    }

    /** Writes what has been added, does what is due, and returns how long it is until more is. */
    Duration tend() {
        long now = after(Duration.ZERO);
        if (now >= sealAt) {
            seal();
        } else if (now >= syncAt) {
            write(true);
            syncAt = NEVER;
        } else {
            write(false);
        }
        return Duration.ofNanos(Math.min(syncAt, sealAt) - now);
    }

    private void write(boolean sync) {
        Path file = journal.folder().path(chain.path(SegmentFile.Tail.FILE));
        try {
            if (tail == null && size > 0) {
                tail = FileChannel.open(PrivateFiles.create(file), StandardOpenOption.WRITE);
                PrivateFiles.sync(Trees.parent(file));
            }
            if (tail != null) {
                pending.writeTo(Channels.newOutputStream(tail));
                pending.reset();
                if (sync) {
                    tail.force(false);
                }
            }

        } catch (IOException e) {
            throw Failure.cannot("write", file, e);
        }
    }

    /** Returns what the next segment starts with. */
    Segment.Header seal() {
        if (size > 0) {
            write(false);
            closeTail();
            JournalDisk.Sealing sealed = journal.sealTail(chain)
                    .filter(made -> made.segment().end().equals(position))
                    .orElseThrow(() -> Failure.of(
                            "something else has changed " + journal.folder().path(chain.toString())));
            header = sealed.segment().next();
            onSealed.accept(sealed);
        }
        return header;
    }

    private void closeTail() {
        try (FileChannel _ = tail) {
            tail = null;
            size = 0;
            syncAt = NEVER;
            sealAt = NEVER;
        } catch (IOException _) {
            // Whatever is missing from it is fetched again.
        }
    }

    /** Seals as much as has reached the file, as the next start would have to. */
    @Override
    public void close() {
        closeTail();
        Interrupted.despite(() -> journal.sealTail(chain).ifPresent(onSealed));
    }
}
