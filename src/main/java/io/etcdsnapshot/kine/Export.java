package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.ConvertedState;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.database.bolt.Window;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Suspicion;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** Turns the table's state at one revision into an etcd snapshot, which lies in a scratch file until it is closed. */
final class Export implements SnapshotSource.Stream {
    private static final int ATTEMPTS = 10;
    private static final int BATCH_BYTES = 2 << 20;

    /** A compaction has passed the revision, and may have taken rows of its state. */
    private static final class Overtaken extends RuntimeException {}

    private final ScratchFile pages;
    private final long digest;
    private final List<Suspicion> suspicions;

    private Export(ScratchFile pages, long digest, List<Suspicion> suspicions) {
        this.pages = pages;
        this.digest = digest;
        this.suspicions = suspicions;
    }

    /**
     * Damage that leaves the live rows readable makes it suspect. Any other is thrown.
     *
     * @param patient whether to check every page, however long that takes, if no server minds
     * @param doubts what is known against the file already
     */
    static Export of(
            SqliteFiles files, boolean patient, List<Suspicion> doubts, ScratchSpace scratch, Reporter reporter)
            throws Damaged {
        List<Suspicion> known = Stream.concat(doubts.stream(), LostWrites.in(files).map(Export::damage).stream())
                .toList();
        return KineTable.use(files, table -> {
            var live = new LiveRows(table);
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                live.catchUp();
                reporter.debug("Reading the live rows of revision " + live.revision());
                try {
                    return into(scratch.file(live.size(), reporter), table, live, patient, known);
                } catch (Overtaken _) {
                    reporter.debug("A compaction has passed revision " + live.revision());
                }
            }
            throw Failure.busy(
                    files + " is compacted faster than its keys can be read",
                    "try again when the machine is less busy");
        });
    }

    static void requireHistoryAt(long revision, KineTable.Read read) throws Damaged {
        if (read.head().compacted() > read.head().revision()) {
            throw new Damaged("it claims to be compacted beyond its last row");
        } else if (read.head().compacted() > revision) {
            throw new Overtaken();
        }
    }

    private static Export into(
            ScratchFile pages, KineTable table, LiveRows live, boolean patient, List<Suspicion> known) throws Damaged {
        boolean done = false;
        try {
            Audit.Tally found = pages.edit(file -> copy(table, live, new ConvertedState(file), pages::requireRoom));
            Optional<String> problem = live.damage().or(() -> audit(table, live.revision(), found, patient));
            done = true;
            return new Export(
                    pages,
                    live.digest(),
                    Stream.concat(known.stream(), problem.map(Export::damage).stream())
                            .toList());
        } catch (Damaged e) {
            throw e;
        } catch (IOException e) {
            throw Failure.cannot("write", pages, e);
        } finally {
            if (!done) {
                pages.close();
            }
        }
    }

    /** Nothing is written during a read, since a slow disk would prolong that. */
    private static Audit.Tally copy(KineTable table, LiveRows live, ConvertedState state, Runnable requireRoom)
            throws IOException {
        Audit.Tally found = Audit.Tally.NONE;
        for (PrimitiveIterator.OfLong ids = Arrays.stream(live.ids()).iterator(); ids.hasNext(); requireRoom.run()) {
            for (KineRow row : table.read(read -> batch(ids, live.revision(), read))) {
                state.add(row.asState());
                found = found.and(row.id(), row.name());
            }
        }
        state.finishAt(live.revision());
        return found;
    }

    private static List<KineRow> batch(PrimitiveIterator.OfLong ids, long revision, KineTable.Read read)
            throws SQLException, Damaged {
        requireHistoryAt(revision, read);
        var rows = new ArrayList<KineRow>();
        long bytes = 0;
        do {
            long id = ids.nextLong();
            Optional<KineRow> row = read.row(id);
            if (row.isPresent()) {
                rows.add(row.get());
                bytes += row.get().value().length;
            } else if (id > read.head().compacted()) {
                throw new Damaged("its row " + id + " cannot be found by its id");
            }
        } while (ids.hasNext() && bytes < BATCH_BYTES && !read.isOverdue());
        return rows;
    }

    private static Optional<String> audit(KineTable table, long revision, Audit.Tally found, boolean patient) {
        try {
            Audit.run(table, revision, found, patient);
            return Optional.empty();
        } catch (Damaged e) {
            return Optional.of(Causes.message(e));
        }
    }

    private static Suspicion damage(String problem) {
        return new Suspicion(Suspicion.Kind.DAMAGED_SOURCE, "its SQLite file is damaged: " + problem);
    }

    @Override
    public long size() {
        return pages.size() + Checksum.LENGTH;
    }

    @Override
    public Fingerprint transferTo(OutputStream out, LongConsumer progress) throws IOException {
        var checksum = new Checksum();
        byte[] block = new byte[Window.SIZE];
        try (InputStream in = Channels.newInputStream(pages.open())) {
            for (long done = 0, count; (count = in.read(block)) >= 0; progress.accept(done += count)) {
                checksum.update(block, 0, (int) count);
                out.write(block, 0, (int) count);
            }
        }
        byte[] trailer = checksum.trailer();
        checksum.update(trailer, 0, trailer.length);
        out.write(trailer);
        return checksum.verify();
    }

    @Override
    public List<Suspicion> suspicions() {
        return suspicions;
    }

    @Override
    public long digest() {
        return digest;
    }

    @Override
    public void close() {
        pages.close();
    }
}
