package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.database.bolt.Meta;
import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.database.bolt.Source;
import io.etcdsnapshot.database.bolt.Tree;
import io.etcdsnapshot.database.bolt.Window;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.Wrapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * etcd's database in a file. bbolt keeps no checksum of its pages, so a check finds any damage to their structure, but
 * not a changed byte inside a key's value.
 *
 * @param size of the file
 * @param sealed whether it is a snapshot, which ends in a checksum, and not a member's own file
 */
public record Database(Source source, long size, boolean sealed) {
    /** How much a check does. */
    public enum Depth {
        PAGES,
        /** Also reads every value. */
        HASHES
    }

    /** A tebibyte of the usual pages. The check takes a bit of memory for each. */
    private static final long MOST_PAGES = 1 << 28;

    public static Database inSnapshot(Source source, long size) {
        return new Database(source, Math.max(0, size - Checksum.LENGTH), true);
    }

    /**
     * Checks every page and row that can be reached.
     *
     * @throws IOException only if the file cannot be read
     */
    public PageReport examine(Depth depth) throws IOException {
        var file = new Window(source);
        Meta.Pair metas = Meta.Pair.read(file, size);
        if (metas.current().isEmpty() && new Slice(file, 0, size).startsWith(Wrapper.SQLITE.getBytes(US_ASCII))) {
            return new PageReport.Broken(Wrapper.AROUND_SQLITE.problem());
        } else if (metas.current().isEmpty()) {
            return Meta.newerVersion(file, size)
                    .<PageReport>map(version -> tooNew("bbolt " + version, Optional.empty()))
                    .orElse(new PageReport.Broken("it is no etcd database: neither page 0 nor page 1 is a meta page"));
        }
        Meta meta = metas.current().get();
        try {
            // A member's own file may have been cut off in the middle of writing one. etcd writes a snapshot's afresh.
            if (sealed) {
                metas.requireBoth(file);
            }
            meta.requireWithin(size);
            return meta.pages() > MOST_PAGES
                    ? new PageReport.Unchecked("it has more than " + MOST_PAGES + " of them")
                    : examine(meta, depth);
        } catch (Damaged e) {
            return new PageReport.Broken(Causes.message(e));
        }
    }

    private PageReport examine(Meta meta, Depth depth) throws IOException {
        Optional<String> newer = newerStorage(meta).map(version -> "etcd " + version);
        var lastRows = new LastRows(LastRows.MOST_SLOTS);
        var buckets = new Buckets(new Tree(source, meta), lastRows, newer.isPresent());
        if (newer.isPresent()) {
            return tooNew(newer.get(), buckets.readIfLaidOutAsKnown());
        }
        Contents contents = buckets.read();
        return new PageReport.Sound(
                contents,
                depth == Depth.HASHES
                        ? Optional.of(Hashes.of(new Tree(source, meta), contents, lastRows))
                        : Optional.empty());
    }

    /** Of one whose pages have been checked. */
    public DatabaseHead head() {
        return Entry.reading(() -> DatabaseHead.of(source, size));
    }

    /** Of one whose pages have been checked, the seconds for which each key's lease was granted, or 0 if it has none. */
    public ToLongFunction<Entry> ttls() {
        var granted = new HashMap<Long, Long>();
        var _ = Entry.reading(() -> {
            forEachRow("lease", row -> granted.put(ByteBuffer.wrap(row.key()).getLong(), Leases.ttlIn(row.value())));
            return granted;
        });
        return entry -> entry.lease() == 0 ? 0 : granted.getOrDefault(entry.lease(), Leases.INVENTED_TTL);
    }

    /** Visits the rows of the history, oldest first. */
    void forEachChange(Tree.Visitor visitor) throws IOException {
        forEachRow("key", visitor);
    }

    private void forEachRow(String name, Tree.Visitor visitor) throws IOException {
        var tree = new Tree(source, Meta.of(source, size));
        tree.forEachBucket(bucket -> {
            if (Row.text(bucket.key()).equals(name)) {
                tree.forEachRow(bucket, visitor);
            }
        });
    }

    /** From 3.6 on, etcd notes the version of its rows' format. */
    private Optional<String> newerStorage(Meta meta) throws IOException {
        var tree = new Tree(source, meta);
        var noted = new ArrayList<String>();
        tree.forEachBucket(bucket -> {
            if (Row.text(bucket.key()).equals("meta")) {
                tree.forEachRow(bucket, row -> {
                    if (Row.text(row.key()).equals("storageVersion")
                            && row.value().length() < 20) {
                        noted.add(Row.text(row.value().bytes()));
                    }
                });
            }
        });
        return noted.stream()
                .filter(version ->
                        EtcdVersion.parse(version).filter(EtcdVersion::isTooNew).isPresent())
                .findFirst();
    }

    private static PageReport tooNew(String format, Optional<Contents> guess) {
        return new PageReport.Unchecked("its format, that of " + format + ", is newer than this release knows", guess);
    }
}
