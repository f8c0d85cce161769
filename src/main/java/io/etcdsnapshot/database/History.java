package io.etcdsnapshot.database;

import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Tree;
import io.etcdsnapshot.format.Damaged;
import java.io.IOException;

/** Reads the {@code key} bucket, which holds every change that has not been compacted away, oldest first. */
final class History {
    private final LastRows lastRows;
    private final Landmarks landmarks = new Landmarks();
    private long rows;
    private boolean bumped;

    /** A new etcd is at revision 1, which has no row. */
    private long revision = 1;

    private long sub;
    private long lastIncomplete;
    private long pageAfterIt;

    History(LastRows lastRows) {
        this.lastRows = lastRows;
    }

    void add(Row row) throws IOException {
        Change change = Change.read(row);
        boolean sameRevision = change.revision() == revision;
        if (change.sub() != (sameRevision ? sub + 1 : 0)) {
            incomplete(change.revision(), row);
        } else if (change.revision() - revision > 1) {
            incomplete(change.revision() - 1, row);
        }
        revision = change.revision();
        sub = change.sub();

        switch (change.kind()) {
            case PUT -> lastRows.put(change.key(), rows);
            case DELETE -> lastRows.delete(change.key());
            case BUMP -> {
                // etcd takes it for the value of a key with no name.
                lastRows.put(change.key(), rows);
                bumped = true;
            }
        }
        landmarks.see(row, change);
        rows++;
    }

    private void incomplete(long lacking, Row next) {
        lastIncomplete = lacking;
        pageAfterIt = next.page();
    }

    /** Only a compaction removes rows, so behind its mark every revision must be there, whole. */
    void requireCompleteAfter(long compacted) throws Damaged {
        if (lastIncomplete > compacted) {
            throw Tree.damaged(pageAfterIt, "follows a gap: changes of revision " + lastIncomplete + " are missing");
        }
    }

    long lastRevision() {
        return revision;
    }

    long liveKeys() {
        return lastRows.liveKeys() - (bumped && lastRows.isExact() ? 1 : 0);
    }

    Landmarks landmarks() {
        return landmarks;
    }
}
