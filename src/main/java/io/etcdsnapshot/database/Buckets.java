package io.etcdsnapshot.database;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.database.bolt.Tree;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Member;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads every row of every bucket, as etcd would have to at its start, and gathers the {@link Contents}. */
public final class Buckets {
    /** A cluster has a handful. */
    private static final int MOST_MEMBERS = 100;

    private final Tree tree;
    private final History history;
    private final boolean newerFormat;

    /** The buckets of a newer format in which not even the first row is as we know it. */
    private final Set<String> unknown = new HashSet<>();

    private final List<Member> members = new ArrayList<>();
    private final Set<Alarm> alarms = EnumSet.noneOf(Alarm.class);
    private boolean hasKeys;
    private boolean hasMeta;
    private long compacted;
    private long rows;
    private long lastRow = 1;
    private long lastDigest = Revision.UNKNOWN;
    private long raftIndex;
    private long raftTerm;
    private String version = "";
    private boolean converted;

    Buckets(Tree tree, LastRows lastRows, boolean newerFormat) {
        this.newerFormat = newerFormat;
        this.tree = tree;
        this.history = new History(lastRows);
    }

    Contents read() throws IOException {
        tree.forEachBucket(this::bucket);
        tree.checkFreelist();
        if (!hasKeys || !hasMeta) {
            throw new Damaged("its database has no " + (hasKeys ? "meta" : "key") + " bucket, so it is not etcd's");
        }
        history.requireCompleteAfter(compacted);
        return new Contents(
                Math.max(history.lastRevision(), compacted),
                compacted,
                history.liveKeys(),
                rows,
                List.copyOf(members),
                Set.copyOf(alarms),
                version,
                datastore(),
                history.landmarks().kubeSystem(),
                history.landmarks().anchor(),
                history.landmarks().tokenHashes());
    }

    /** A version number excuses no broken page, and no bad row among good ones. */
    Optional<Contents> readIfLaidOutAsKnown() throws IOException {
        Contents contents = read();
        return unknown.isEmpty() ? Optional.of(contents) : Optional.empty();
    }

    /** Reads only the small buckets, and the last row of the history. */
    DatabaseHead head() throws IOException {
        tree.forEachBucket(bucket -> {
            switch (Row.text(bucket.key())) {
                case "meta", "members", "cluster", "alarm" -> bucket(bucket);
                case "key" -> {
                    List<Row> last = tree.rightEdge(bucket).leaf();
                    if (!last.isEmpty()) {
                        lastRow = Change.read(last.getLast()).revision();
                        lastDigest = Revision.digestOf(
                                last.getLast().key(), last.getLast().value());
                    }
                }
                default -> {}
            }
        });
        return new DatabaseHead(
                Math.max(lastRow, compacted),
                lastRow > compacted ? lastDigest : Revision.UNKNOWN,
                compacted,
                version,
                datastore(),
                List.copyOf(members),
                Set.copyOf(alarms),
                new RaftPosition(raftTerm, raftIndex));
    }

    private void bucket(Row bucket) throws IOException {
        String name = Row.text(bucket.key());
        hasKeys |= name.equals("key");
        hasMeta |= name.equals("meta");
        switch (name) {
            case "key" -> rows(bucket, history::add);
            case "meta" -> rows(bucket, this::meta);
            case "members" -> rows(bucket, this::member);
            case "members_removed" -> rows(bucket, Buckets::memberId);
            case "cluster" -> rows(bucket, this::cluster);
            case "alarm" -> rows(bucket, this::alarm);
            case "lease" -> rows(bucket, Buckets::lease);
            case "authUsers", "authRoles" -> rows(bucket, Buckets::named);
            default ->
                tree.forEachRow(bucket, row -> {
                    rows++;
                    anything(row);
                });
        }
    }

    private void rows(Row bucket, Tree.Visitor reader) throws IOException {
        String name = Row.text(bucket.key());
        long before = rows;
        tree.forEachRow(bucket, row -> {
            rows++;
            try {
                if (unknown.contains(name)) {
                    anything(row);
                } else {
                    read(row, name, reader);
                }
            } catch (Damaged e) {
                if (!newerFormat || rows > before + 1) {
                    throw e;
                }
                unknown.add(name);
            }
        });
    }

    private static void read(Row row, String bucket, Tree.Visitor reader) throws IOException {
        row.require(!row.isBucket(), "holds a bucket where a row belongs");
        try {
            reader.visit(row);
        } catch (Fields.Malformed e) {
            throw Tree.damaged(row.page(), "holds a row of the " + bucket + " bucket that is garbled");
        }
    }

    private void anything(Row row) throws IOException {
        if (row.isBucket()) {
            tree.forEachRow(row, this::anything);
        }
    }

    private void meta(Row row) throws IOException {
        Slice value = row.value();
        switch (Row.text(row.key())) {
            case "scheduledCompactRev", "finishedCompactRev" -> {
                row.require(
                        value.isSmall() && Change.isRevision(value.bytes()),
                        "holds a compaction mark that is no revision");
                compacted = Math.max(compacted, ByteBuffer.wrap(value.bytes()).getLong());
            }
            case "consistent_index" -> raftIndex = raftPosition(row);
            case "term" -> raftTerm = raftPosition(row);
            case "confState" -> json(row, "holds a list of voters that is garbled");
            default -> {}
        }
    }

    private static long raftPosition(Row row) throws IOException {
        row.require(row.value().length() == Long.BYTES, "holds a raft position that is no number");
        return ByteBuffer.wrap(row.value().bytes()).getLong();
    }

    private void cluster(Row row) throws IOException {
        if (Row.text(row.key()).equals("clusterVersion")) {
            version = Row.text(row.value().start(20));
        }
        converted |= Row.text(row.key()).equals(ConvertedState.ORIGIN);
    }

    /** An etcd that was restored from a converted state keeps the row that says so, but has members. */
    private DatastoreKind datastore() {
        return converted && members.isEmpty() ? DatastoreKind.SQLITE : DatastoreKind.ETCD;
    }

    private void member(Row row) throws IOException {
        long id = memberId(row);
        JsonNode member = json(row, "holds a member that is garbled");
        if (members.size() < MOST_MEMBERS) {
            members.add(new Member(
                    id,
                    member.path("name").asText(""),
                    member.path("peerURLs").valueStream().map(JsonNode::asText).toList()));
        }
    }

    private static long memberId(Row row) throws Damaged {
        String id = Row.text(row.key());
        row.require(
                id.length() <= 16 && id.chars().allMatch(HexFormat::isHexDigit), "holds a member's id that is garbled");
        return HexFormat.fromHexDigitsToLong(id);
    }

    private static JsonNode json(Row row, String otherwise) throws IOException {
        JsonNode json = row.value().json();
        row.require(json.isObject(), otherwise);
        return json;
    }

    /** All of an alarm is in its key, which lies right before the value. */
    private void alarm(Row row) throws IOException {
        for (var fields = new Fields(row.value().part(-row.key().length, row.key().length)); fields.next(); ) {
            if (fields.number() == 2) {
                alarms.add(Alarm.of(fields.integer()));
            }
        }
    }

    private static void lease(Row row) throws IOException {
        long id = Fields.integerIn(row.value(), 1, 0);
        row.require(
                row.key().length == Long.BYTES && ByteBuffer.wrap(row.key()).getLong() == id,
                "holds a lease under another's id");
    }

    /** A user or a role. */
    private static void named(Row row) throws IOException {
        row.require(Fields.find(row.value(), 1).isPresent(), "holds a user or a role with no name");
    }
}
