package io.etcdsnapshot.restore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.Manifests;
import io.etcdsnapshot.distribution.StaticPods;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.distribution.SystemdUnit;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A restore's note as it is stored. Earlier versions lack some keys, which then have their empty values. */
final class ProgressJson {
    private static final int VERSION = 3;

    static JsonNode of(RestoreProgress note) {
        ObjectNode json = Json.object()
                .put("version", VERSION)
                .put("kind", note.kind().name().toLowerCase(Locale.ROOT))
                .put("request", note.request())
                .put("snapshot", note.snapshot())
                .put("revision", note.revision())
                .put("bump", note.bump())
                .put("stamp", note.stamp())
                .put("dataDir", note.site().dataDir().toString())
                .put("oldInode", note.oldInode())
                .put("clusterId", Long.toHexString(note.roster().clusterId()))
                .put("done", note.done())
                .put("undoing", note.state().undoing())
                .put("settled", note.state().settled())
                .put("served", note.state().served())
                .put("outlived", note.state().outlived());
        note.distro().ifPresent(distro -> json.put("distro", distro.id()));
        note.config().ifPresent(file -> json.put("config", file.toString()));
        note.site().walDir().ifPresent(wal -> json.put("walDir", wal.toString()));
        switch (note.supervisor()) {
            case Supervisor.Operator _ -> {}
            case StaticPods pods ->
                json.put("manifest", pods.manifests().etcd().toString())
                        .put("kubelet", pods.kubelet().isPresent());
            case SystemdUnit unit ->
                json.put("service", unit.name())
                        .put("wasActive", unit.wasActive())
                        .put("etcdOutlivesIt", unit.etcdOutlivesIt());
        }
        json.set("members", Json.array(note.roster().members(), SummaryJson::of));
        json.set("membersBefore", Json.array(note.roster().before(), SummaryJson::of));
        json.set("membersToBeStopped", Json.array(note.roster().toBeStopped(), SummaryJson::of));
        json.set("otherMembers", Json.array(note.roster().others(), MemberCommand::json));
        json.set("keyFiles", Json.array(note.keys(), ProgressJson::of));
        json.put("hadSqlite", note.onSqlite().hadFile());
        json.set("bootstrapFiles", Json.array(note.onSqlite().bootstrap(), ProgressJson::of));
        json.set("leftToDo", Json.array(note.leftToDo()));
        return json.set(
                "oldData",
                Json.array(note.state().oldData().stream().map(Path::toString).toList()));
    }

    static RestoreProgress read(JsonNode json, Path file) {
        Optional<RestoreProgress.Kind> kind = Stream.of(RestoreProgress.Kind.values())
                .filter(each -> each.name().equalsIgnoreCase(json.path("kind").asText()))
                .findFirst();
        int version = json.path("version").asInt();
        String clusterId = json.path("clusterId").asText("0");
        if (version < 1
                || version > VERSION
                || kind.isEmpty()
                || !json.path("dataDir").asText().startsWith("/")
                || !json.path("stamp").asText().matches("\\d{8}T\\d{6}Z")
                || !clusterId.matches("\\p{XDigit}{1,16}")
                || !json.path("done").isNumber()) {
            throw Failure.of(
                    file + " is garbled, or of a later release",
                    "use the release that wrote it, or put etcd's data back by hand");
        }
        return new RestoreProgress(
                kind.get(),
                json.path("request").asText(),
                Distro.byId(json.path("distro").asText()),
                path(json, "config"),
                json.path("snapshot").asText(),
                json.path("revision").asLong(),
                json.path("bump").asLong(),
                json.path("stamp").asText(),
                new EtcdDataDir(Path.of(json.path("dataDir").asText()), path(json, "walDir")),
                supervisorIn(json),
                json.path("oldInode").asLong(),
                new RestoreProgress.Roster(
                        HexFormat.fromHexDigitsToLong(clusterId),
                        members(json, "members"),
                        members(json, "membersBefore"),
                        members(json, "membersToBeStopped"),
                        list(
                                json,
                                "otherMembers",
                                other -> new MemberCommand(
                                        other.path("name").asText(),
                                        other.path("command").asText(),
                                        path(other, "file")))),
                keyFiles(json, "keyFiles"),
                list(json, "leftToDo", JsonNode::asText),
                new RestoreProgress.OnSqlite(json.path("hadSqlite").asBoolean(), keyFiles(json, "bootstrapFiles")),
                new RestoreProgress.State(
                        json.path("done").asInt(),
                        json.path("undoing").asBoolean(),
                        json.path("settled").asLong(),
                        json.path("served").asBoolean(),
                        json.path("outlived").asBoolean(),
                        list(json, "oldData", place -> Path.of(place.asText()))));
    }

    private static JsonNode of(PlaceKeys.KeyFile file) {
        return Json.object().put("path", file.path().toString()).put("sha256", file.sha256());
    }

    private static List<PlaceKeys.KeyFile> keyFiles(JsonNode json, String key) {
        return list(
                json,
                key,
                file -> new PlaceKeys.KeyFile(
                        Path.of(file.path("path").asText()), file.path("sha256").asText()));
    }

    private static Supervisor supervisorIn(JsonNode json) {
        if (json.has("service")) {
            return new SystemdUnit(
                    json.path("service").asText(),
                    json.path("wasActive").asBoolean(),
                    json.path("etcdOutlivesIt").asBoolean());
        }
        return path(json, "manifest")
                .<Supervisor>map(file -> new StaticPods(
                        new Manifests(file),
                        Optional.of(StaticPods.KUBELET)
                                .filter(_ -> json.path("kubelet").asBoolean())))
                .orElse(new Supervisor.Operator());
    }

    private static List<Member> members(JsonNode json, String key) {
        return json.path(key).valueStream().flatMap(SummaryJson::member).toList();
    }

    private static <T> List<T> list(JsonNode json, String key, Function<JsonNode, T> item) {
        return json.path(key).valueStream().map(item).toList();
    }

    private static Optional<Path> path(JsonNode json, String key) {
        return json.hasNonNull(key) ? Optional.of(Path.of(json.path(key).asText())) : Optional.empty();
    }

    private ProgressJson() {}
}
