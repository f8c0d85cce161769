package io.etcdsnapshot.database;

import static io.etcdsnapshot.database.WriteAheadLog.CHECKSUM;
import static io.etcdsnapshot.database.WriteAheadLog.METADATA;
import static io.etcdsnapshot.database.WriteAheadLog.SNAPSHOT;
import static io.etcdsnapshot.database.WriteAheadLog.STATE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Json;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * The two files beside its database with which a member of a restored cluster starts. They say that the log has been cut
 * off behind a snapshot. Without them, etcd would send a member that joins later only the log, and so none of the keys.
 *
 * @param members in the order of their ids
 */
public record RaftStart(List<Member> members) {
    public static final String LOG_NAME = "0000000000000000-0000000000000000.wal";
    static final long TERM = 1;

    /** Gives each member the id that etcd would, from its peer URLs and the token. */
    public static RaftStart of(Map<String, List<String>> peerUrls, String token) {
        return new RaftStart(peerUrls.entrySet().stream()
                .map(member -> {
                    List<String> urls = member.getValue().stream().sorted().toList();
                    return new Member(id((String.join("", urls) + token).getBytes(UTF_8)), member.getKey(), urls);
                })
                .sorted((a, b) -> Long.compareUnsigned(a.id(), b.id()))
                .toList());
    }

    public long clusterId() {
        ByteBuffer ids = ByteBuffer.allocate(members.size() * Long.BYTES);
        members.forEach(member -> ids.putLong(member.id()));
        return id(ids.array());
    }

    private static long id(byte[] of) {
        return ByteBuffer.wrap(Digests.sha1().digest(of)).getLong();
    }

    /** The write-ahead log of the member with this name. */
    public byte[] log(String name) {
        long self = members.stream()
                .filter(member -> member.name().equals(name))
                .findFirst()
                .orElseThrow()
                .id();
        var log = new Log();
        log.add(CHECKSUM, new Message());
        log.add(METADATA, new Message().number(1, self).number(2, clusterId()));
        log.add(SNAPSHOT, new Message());
        log.add(
                STATE,
                new Message().number(1, TERM).number(2, members.getFirst().id()).number(3, index()));
        log.add(SNAPSHOT, new Message().number(1, index()).number(2, TERM).message(3, voters()));
        return log.out.toByteArray();
    }

    public String snapshotName() {
        return HexFormat.of().toHexDigits(TERM) + "-" + HexFormat.of().toHexDigits(index()) + ".snap";
    }

    public byte[] snapshot() {
        byte[] data = new Message()
                .bytes(1, Json.compact(oldStore()).getBytes(UTF_8))
                .message(
                        2, new Message().message(1, voters()).number(2, index()).number(3, TERM))
                .toBytes();
        var crc = new CRC32C();
        crc.update(data);
        return new Message().number(1, crc.getValue()).bytes(2, data).toBytes();
    }

    private long index() {
        return members.size();
    }

    private Message voters() {
        var voters = new Message();
        members.forEach(member -> voters.number(1, member.id()));
        return voters;
    }

    /** Up to 3.5, etcd reads its members from the store of its version 2 API. */
    private JsonNode oldStore() {
        List<JsonNode> each = members.stream()
                .map(member -> {
                    String path = "/0/members/" + Long.toHexString(member.id());
                    String urls = Json.compact(Json.object().set("peerURLs", Json.array(member.peerUrls())));
                    return folder(
                            path,
                            List.of(Json.object()
                                    .put("Path", path + "/raftAttributes")
                                    .put("Value", urls)));
                })
                .toList();
        JsonNode cluster = folder("/0", List.of(folder("/0/members", each)));
        return Json.object()
                .put("CurrentVersion", 2)
                .set("Root", folder("/", List.of(cluster, folder("/1", List.of()))));
    }

    private static JsonNode folder(String path, List<JsonNode> children) {
        ObjectNode folder = Json.object().put("Path", path);
        ObjectNode byName = folder.putObject("Children");
        children.forEach(child -> byName.set(child.path("Path").asText().replaceFirst(".*/", ""), child));
        return folder;
    }

    /** Each record bears the checksum of all data so far, and is padded so that no length is ever torn. */
    private static final class Log {
        private final ByteArrayOutputStream out = new ByteArrayOutputStream();
        private final CRC32C crc = new CRC32C();

        void add(int type, Message content) {
            byte[] data = content.toBytes();
            crc.update(data);
            byte[] record = new Message()
                    .number(1, type)
                    .number(2, crc.getValue())
                    .bytes(3, data)
                    .toBytes();
            int padding = Math.floorMod(-record.length, Long.BYTES);
            long length = record.length | (padding == 0 ? 0 : (0x80L | padding) << 56);
            out.writeBytes(ByteBuffer.allocate(Long.BYTES + record.length + padding)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putLong(length)
                    .put(record)
                    .array());
        }
    }
}
