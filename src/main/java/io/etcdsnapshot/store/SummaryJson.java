package io.etcdsnapshot.store;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Json;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A summary as it is stored. Later releases may add keys; they raise the version only if we would misjudge the copy. */
public final class SummaryJson {
    /** Ends the name of a summary's file or object. */
    public static final String SUFFIX = ".summary";

    /** Far more than any summary takes. */
    public static final int LARGEST = 64 << 10;

    private static final int VERSION = 1;

    public static ObjectNode of(Summary summary) {
        ObjectNode json = Json.object().put("version", VERSION);
        ClusterId cluster = summary.origin().cluster();
        Json.putUnlessEmpty(
                json,
                "clusterId",
                cluster instanceof ClusterId.Plain
                        ? ClusterId.NONE
                        : cluster.uid().orElse(""));
        Json.putUnlessEmpty(json, "distro", summary.origin().distro());
        Json.putUnlessEmpty(json, "node", summary.origin().node());
        Json.putUnlessEmpty(json, "tokenHash", summary.origin().tokenHash());
        if (summary.datastore() != DatastoreKind.ETCD) {
            json.put("datastore", summary.datastore().id());
        }
        Json.putUnlessEmpty(json, "member", summary.member());
        Json.putUnlessEmpty(json, "etcdVersion", summary.etcdVersion());
        if (!cluster.etcd().equals(senderOnly(summary.member())) || cluster instanceof ClusterId.Encrypted) {
            json.set("etcd", of(cluster));
        }
        if (summary.addedLater()) {
            json.put("addedLater", true);
        }
        summary.state()
                .ifPresent(state -> json.put("revision", state.revision()).put("keys", state.keys()));
        json.put("pagesChecked", summary.pagesChecked()).put("compared", summary.compared());
        json.set("database", of(summary.fingerprint().database()));
        json.set("stored", of(summary.fingerprint().stored()));
        summary.fingerprint().crc().ifPresent(crc -> json.put("crc32c", crc));
        if (!summary.envelope().recipients().isEmpty()) {
            json.set("recipients", Json.array(summary.envelope().recipients()));
        }
        summary.envelope().keys().ifPresent(file -> json.set("keysFile", of(file)));
        return json.set("suspect", of(summary.suspicions()));
    }

    public static ArrayNode of(List<Suspicion> suspicions) {
        return Json.array(
                suspicions,
                each -> Json.object().put("reason", word(each.kind())).put("detail", each.why()));
    }

    private static JsonNode of(ClusterId cluster) {
        EtcdIdentity etcd = cluster.etcd();
        ObjectNode json = Json.object();
        Json.putUnlessEmpty(json, "id", etcd.id());
        Json.putUnlessEmpty(json, "anchor", etcd.anchor());
        Json.putUnlessEmpty(json, "site", etcd.site());
        if (etcd.clientPort() != 0) {
            json.put("clientPort", etcd.clientPort());
        }
        if (cluster instanceof ClusterId.Encrypted) {
            json.put("uidEncrypted", true);
        }
        return json.set("members", Json.array(etcd.members(), SummaryJson::of));
    }

    public static JsonNode of(Member member) {
        return Json.object()
                .put("id", Long.toHexString(member.id()))
                .put("name", member.name())
                .set("peerURLs", Json.array(member.peerUrls()));
    }

    private static JsonNode of(Fingerprint.Digest digest) {
        return Json.object().put("sha256", digest.sha256()).put("size", digest.size());
    }

    private static String word(Suspicion.Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static Summary read(JsonNode json) {
        var fingerprint = new Fingerprint(
                digest(json.path("database")),
                digest(json.path("stored")),
                json.path("crc32c").isNumber()
                        ? OptionalLong.of(json.path("crc32c").asLong())
                        : OptionalLong.empty());
        long version = json.path("version").asLong();
        if (version > VERSION) {
            return Summary.illegible("its summary is of version " + version + ", which only a later release can read");
        }
        List<Suspicion> suspicions =
                json.path("suspect").valueStream().map(SummaryJson::suspicion).toList();
        // A copy that was found broken has no digests to give.
        boolean sound = (isSound(fingerprint.database()) && isSound(fingerprint.stored()))
                || (fingerprint.stored().size() >= 0 && suspicions.stream().anyMatch(Suspicion::isOfTheCopy));
        if (version != VERSION || !json.path("suspect").isArray() || !sound) {
            return Summary.illegible("its summary is garbled");
        }
        return new Summary(
                new Origin(text(json, "distro"), text(json, "node"), cluster(json), text(json, "tokenHash")),
                text(json, "datastore").equals(DatastoreKind.SQLITE.id()) ? DatastoreKind.SQLITE : DatastoreKind.ETCD,
                text(json, "member"),
                text(json, "etcdVersion"),
                json.path("revision").isNumber() && json.path("keys").isNumber()
                        ? Optional.of(new Summary.State(
                                json.path("revision").asLong(),
                                json.path("keys").asLong()))
                        : Optional.empty(),
                json.path("pagesChecked").asBoolean(),
                // Release 2 compared only within a series, so an empty snapshot of its may be of a wiped etcd.
                json.path("compared").asBoolean()
                        && (json.has("etcd") || json.path("keys").asLong(1) > 0),
                fingerprint,
                suspicions,
                new Summary.Envelope(
                        json.path("recipients")
                                .valueStream()
                                .map(JsonNode::asText)
                                .toList(),
                        Optional.of(digest(json.path("keysFile"))).filter(SummaryJson::isSound)),
                json.path("addedLater").asBoolean());
    }

    private static ClusterId cluster(JsonNode summary) {
        JsonNode json = summary.path("etcd");
        EtcdIdentity etcd = json.isObject()
                ? new EtcdIdentity(
                        text(json, "id"),
                        json.path("members")
                                .valueStream()
                                .flatMap(SummaryJson::member)
                                .toList(),
                        json.path("clientPort").asInt(),
                        text(json, "anchor"),
                        text(json, "site"))
                : senderOnly(text(summary, "member"));
        return json.path("uidEncrypted").asBoolean()
                ? new ClusterId.Encrypted(etcd)
                : ClusterId.of(text(summary, "clusterId"), etcd);
    }

    /** All that release 2 noted. */
    private static EtcdIdentity senderOnly(String member) {
        return EtcdIdentity.UNKNOWN.with(member(Json.object().put("id", member)).toList(), "");
    }

    public static Stream<Member> member(JsonNode json) {
        return Stream.of(text(json, "id"))
                .filter(id -> id.matches("\\p{XDigit}{1,16}"))
                .map(id -> new Member(
                        HexFormat.fromHexDigitsToLong(id),
                        text(json, "name"),
                        json.path("peerURLs")
                                .valueStream()
                                .map(JsonNode::asText)
                                .toList()));
    }

    private static String text(JsonNode json, String key) {
        return json.path(key).asText("");
    }

    private static Fingerprint.Digest digest(JsonNode json) {
        return new Fingerprint.Digest(text(json, "sha256"), json.path("size").asLong(-1));
    }

    private static boolean isSound(Fingerprint.Digest digest) {
        return digest.sha256().length() == 64 && digest.size() >= 0;
    }

    private static Suspicion suspicion(JsonNode json) {
        String reason = text(json, "reason");
        return new Suspicion(
                Stream.of(Suspicion.Kind.values())
                        .filter(kind -> word(kind).equals(reason))
                        .findFirst()
                        .orElse(Suspicion.Kind.UNKNOWN),
                json.path("detail").asText("its summary says so"));
    }

    private SummaryJson() {}
}
