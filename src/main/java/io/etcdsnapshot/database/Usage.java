package io.etcdsnapshot.database;

import io.etcdsnapshot.database.bolt.Meta;
import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Tree;
import java.io.IOException;

/**
 * What a database's bytes are spent on. The four parts add up to its size.
 *
 * @param live the rows that hold today's values
 * @param history earlier values and deletions, which a compaction removes
 * @param structure the tree itself, the unfilled part of its pages, and etcd's small buckets
 * @param free pages that hold nothing, which a defragmentation gives back
 */
public record Usage(long live, long history, long structure, long free) {
    /** Is told of each row of the history. */
    @FunctionalInterface
    public interface Observer {
        void see(Key key, long bytes, boolean live);
    }

    /** The key space must hold every key of the database. */
    public static Usage of(Database database, KeySpace keys, Observer observer) {
        return Entry.reading(() -> {
            Meta meta = Meta.of(database.source(), database.size());
            var count = new Count(new Tree(database.source(), meta), keys, observer);
            count.tree.forEachBucket(count::bucket);
            long used = (Meta.COUNT + count.tree.pagesReached()) * meta.pageSize();
            return new Usage(count.live, count.history, used - count.live - count.history, database.size() - used);
        });
    }

    public long total() {
        return live + history + structure + free;
    }

    private static final class Count {
        private final Tree tree;
        private final KeySpace keys;
        private final Observer observer;
        private long live;
        private long history;

        Count(Tree tree, KeySpace keys, Observer observer) {
            this.tree = tree;
            this.keys = keys;
            this.observer = observer;
        }

        void bucket(Row bucket) throws IOException {
            tree.forEachRow(bucket, Row.text(bucket.key()).equals("key") ? this::change : this::other);
        }

        private void other(Row row) throws IOException {
            if (row.isBucket()) {
                tree.forEachRow(row, this::other);
            }
        }

        private void change(Row row) throws IOException {
            Change change = Change.read(row);
            long bytes = row.key().length + row.value().length();
            boolean isLive = keys.isLive(change, row);
            if (isLive) {
                live += bytes;
            } else {
                history += bytes;
            }
            if (change.kind() != Change.Kind.BUMP) {
                observer.see(new Key(change.key().bytes()), bytes, isLive);
            }
        }
    }
}
