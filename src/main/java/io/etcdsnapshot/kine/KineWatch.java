package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.Watch;
import io.etcdsnapshot.format.Damaged;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;

/** Polls the table. It has the files open only while it looks, so that whoever repairs or replaces them meets no lock of ours. */
final class KineWatch implements Watch {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
    private static final int BATCH_BYTES = 2 << 20;

    /** The last revision that was handed over, and what tells its history from another. */
    private record Cursor(long revision, long digest, long markerRow) {}

    private record Look(KineTable.Head head, List<Revision> revisions, Cursor cursor) {}

    private final KineSource source;
    private final InstantSource clock;
    private final Queue<News> inbox = new ArrayDeque<>();
    private volatile Cursor cursor;
    private volatile boolean open = true;
    private boolean again;
    private long nextPoll = System.nanoTime();
    private long nextProbe = System.nanoTime();

    KineWatch(KineSource source, long held, boolean again, InstantSource clock) {
        this.source = source;
        this.clock = clock;
        this.again = again;
        this.cursor = new Cursor(held, Revision.UNKNOWN, source.standing().id());
    }

    @Override
    public Optional<News> next(Duration limit) {
        long wait = nextPoll - System.nanoTime();
        if (inbox.isEmpty() && wait > 0) {
            Interrupted.sleep(Duration.ofNanos(Math.min(wait, limit.toNanos())));
        } else if (inbox.isEmpty()) {
            poll();
        }
        return Optional.ofNullable(inbox.poll());
    }

    private void poll() {
        long begun = System.nanoTime();
        Instant asked = clock.instant();
        Cursor before = cursor;
        Look look = inHistoryOf(before, read -> rowsBehind(before, read));
        // A late reader would miss changes in silence, and deletions first.
        if (look.head().compacted() > before.revision()) {
            inbox.add(Lost.COMPACTED);
            return;
        }
        cursor = look.cursor();
        again = false;
        if (!look.revisions().isEmpty()) {
            inbox.add(new Changes(look.revisions(), clock.instant()));
        }
        if (begun - nextProbe >= 0) {
            LostWrites.byPartedFiles(source.files()).ifPresent(problem -> {
                throw Failure.of(source + " is damaged: " + problem, "run `etcd-snapshot doctor`");
            });
            nextProbe = begun + PROBE_INTERVAL.toNanos();
            inbox.add(new Reached(look.head().revision(), asked));
        }
        // While no server runs, SQLite reads the whole log at each opening.
        long now = System.nanoTime();
        nextPoll = cursor.revision() < look.head().revision()
                ? now
                : now + Math.max(POLL_INTERVAL.toNanos(), Math.min(now - begun, PROBE_INTERVAL.toNanos()));
    }

    private Look rowsBehind(Cursor before, KineTable.Read read) throws SQLException, Damaged {
        var revisions = new ArrayList<Revision>();
        long bytes = 0;
        try (ResultSet rows = read.sql()
                .query(
                        "SELECT " + KineRow.COLUMNS + " FROM kine WHERE id > ? ORDER BY id",
                        before.revision() - (again ? 1 : 0))) {
            while ((revisions.size() < 2 || (bytes < BATCH_BYTES && !read.isOverdue())) && rows.next()) {
                revisions.add(KineRow.of(rows).asChange());
                bytes += revisions.getLast().size();
            }
        }
        Cursor after = revisions.isEmpty()
                ? before
                : new Cursor(revisions.getLast().number(), revisions.getLast().digest(), before.markerRow());
        return new Look(read.head(), revisions, after);
    }

    private <T> T inHistoryOf(Cursor known, KineTable.Query<T> query) {
        source.requireInUse().run();
        return KineTable.ask(source.files(), read -> {
            if (read.head().markerRow() != known.markerRow()
                    || read.head().revision() < known.revision()
                    || !Revision.agree(known.digest(), read.digestOf(known.revision()))) {
                throw Failure.of(source + " has been replaced");
            }
            return query.in(read);
        });
    }

    @Override
    public boolean isOpen() {
        return open
                && Attempt.of(() -> inHistoryOf(cursor, KineTable.Read::head))
                        .failure()
                        .isEmpty();
    }

    @Override
    public void close() {
        open = false;
    }
}
