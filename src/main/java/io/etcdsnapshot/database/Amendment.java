package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.database.bolt.Transaction;
import io.etcdsnapshot.database.bolt.TreeWriter;
import io.etcdsnapshot.database.bolt.Window;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The few changes that a restore makes to a snapshot's file. The result has no checksum until it is sealed. */
public final class Amendment {
    private static final byte[] NOTHING = {};

    private final Map<String, Consumer<Map<String, Slice>>> edits = new TreeMap<>();
    private OptionalLong bumpedTo = OptionalLong.empty();

    /** An alarm outlives a restore, and would block every write of the new cluster. */
    public Amendment withoutAlarms() {
        return emptying("alarm");
    }

    /** Lets anyone read it, which is fit only for a copy that nobody else can reach. */
    public Amendment withoutLogins() {
        return removing("auth", "authEnabled");
    }

    /**
     * Moves the revision ahead, and has etcd compact all before it as it starts, so that every watcher has to list again. A
     * compaction that is marked as finished would never be carried out, and the history would stay for good.
     */
    public Amendment bumpedTo(long revision) {
        bumpedTo = OptionalLong.of(revision);
        return putting("meta", "scheduledCompactRev", Change.keyOf(revision));
    }

    /** Makes it the database of a new cluster, whose log holds no more than one entry for each member. */
    public Amendment founding(List<Member> members) {
        emptying("members").emptying("members_removed");
        for (Member member : members) {
            ObjectNode json = Json.object().put("id", new BigInteger(Long.toUnsignedString(member.id())));
            json.set("peerURLs", Json.array(member.peerUrls()));
            json.put("name", member.name());
            putting("members", Long.toHexString(member.id()), Json.compact(json).getBytes(UTF_8));
        }
        return appliedUpTo(new RaftPosition(RaftStart.TERM, members.size())).removing("meta", "confState");
    }

    public Amendment appliedUpTo(RaftPosition position) {
        return putting("meta", "consistent_index", number(position.index()))
                .putting("meta", "term", number(position.term()));
    }

    private static byte[] number(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }

    private Amendment emptying(String bucket) {
        return editing(bucket, Map::clear);
    }

    private Amendment putting(String bucket, String key, byte[] value) {
        return editing(bucket, rows -> rows.put(key, Slice.of(value)));
    }

    private Amendment removing(String bucket, String key) {
        return editing(bucket, rows -> rows.remove(key));
    }

    private Amendment editing(String bucket, Consumer<Map<String, Slice>> edit) {
        edits.merge(bucket, edit, Consumer::andThen);
        return this;
    }

    /** Changes a snapshot whose pages have been checked, in place. The caller syncs it. */
    public void applyTo(FileChannel file) throws IOException {
        var transaction = new Transaction(file);
        if (bumpedTo.isPresent()) {
            TreeWriter history = transaction.behind("key");
            history.add(Change.keyOf(bumpedTo.getAsLong()), Slice.of(NOTHING));
            transaction.replace("key", history);
        }
        for (Map.Entry<String, Consumer<Map<String, Slice>>> edit : edits.entrySet()) {
            SortedMap<String, Slice> rows = transaction.rowsOf(edit.getKey());
            edit.getValue().accept(rows);
            transaction.replace(edit.getKey(), rows);
        }
        transaction.commit();
    }

    /** Gives a changed file the checksum that makes it a snapshot again. */
    public static Fingerprint seal(FileChannel file) throws IOException {
        MessageDigest digest = Digests.sha256();
        ByteBuffer block = ByteBuffer.allocate(Window.SIZE);
        for (file.position(0); file.read(block.clear()) > 0; ) {
            digest.update(block.flip());
        }
        byte[] checksum = Digests.copyOf(digest).digest();
        var pages = new Fingerprint.Digest(HexFormat.of().formatHex(checksum), file.position());
        Channels.newOutputStream(file).write(checksum);
        return new Fingerprint(
                pages, new Fingerprint.Digest(HexFormat.of().formatHex(digest.digest(checksum)), file.position()));
    }
}
