package io.etcdsnapshot.journal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Json;
import java.util.HexFormat;
import java.util.Optional;

/**
 * The small file that makes a chain known. It holds no key and no value, and is never encrypted.
 *
 * @param version of the format in which the chain was begun
 * @param journal the same on all the chains that one journal directory has made
 * @param number counts those chains
 * @param etcdCluster etcd's own id for the cluster
 * @param raftLead how far the raft index was ahead of the revision when this history was first seen. Within one history, that
 *     never falls.
 * @param gap why it does not continue the chain before it, as a clause; empty if it does, or is the first
 */
public record ChainNote(int version, String journal, long number, long etcdCluster, long raftLead, String gap) {
    public static final int LARGEST = 64 << 10;
    public static final int VERSION = 2;

    public ChainNote(String journal, long number, long etcdCluster, long raftLead, String gap) {
        this(VERSION, journal, number, etcdCluster, raftLead, gap);
    }

    /** Of the chain that continues this one. */
    public ChainNote next() {
        return new ChainNote(journal, number + 1, etcdCluster, raftLead, "");
    }

    public byte[] bytes() {
        return (Json.compact(json()) + "\n").getBytes(UTF_8);
    }

    JsonNode json() {
        return Json.object()
                .put("version", version)
                .put("journal", journal)
                .put("number", number)
                .put("etcdCluster", HexFormat.of().toHexDigits(etcdCluster))
                .put("raftLead", raftLead)
                .put("gap", gap);
    }

    /** Empty if it is garbled, or of a later version. */
    static Optional<ChainNote> read(JsonNode note) {
        return Optional.of(note)
                .filter(json -> json.path("version").asLong() >= 1
                        && json.path("version").asLong() <= VERSION
                        && json.path("journal").isTextual()
                        && json.path("number").isNumber()
                        && json.path("raftLead").isNumber()
                        && json.path("etcdCluster").asText().matches("\\p{XDigit}{16}"))
                .map(json -> new ChainNote(
                        json.path("version").asInt(),
                        json.path("journal").asText(),
                        json.path("number").asLong(),
                        HexFormat.fromHexDigitsToLong(json.path("etcdCluster").asText()),
                        json.path("raftLead").asLong(),
                        json.path("gap").asText()));
    }
}
