package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.Manifests;
import io.etcdsnapshot.distribution.StaticPods;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.distribution.SystemdUnit;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A restore that has been decided on, and how far it has come. It lies in the directory where the restore works, so that
 * another run can finish it or undo it. It holds no secret.
 *
 * @param request the command's own words, by which a second run is known to mean the same
 * @param snapshot its location, or empty for a rejoin
 * @param revision the one at which the restored etcd starts
 * @param stamp the time, as it stands in the names of directories
 * @param oldInode of the directory that a server's reset renames, or 0
 * @param keys the files that it makes from the snapshot's keys
 * @param done how many steps are finished. The next may be in any state, and those after it have not been begun.
 * @param oldData where a finished restore has put it, relative to the note if it lies there
 */
public record RestoreProgress(
        Kind kind,
        String request,
        String snapshot,
        long revision,
        long bump,
        String stamp,
        EtcdDataDir site,
        Supervisor supervisor,
        long oldInode,
        List<MemberCommand> others,
        List<PlaceKeys.KeyFile> keys,
        int done,
        List<Path> oldData) {
    private static final int VERSION = 1;

    public enum Kind {
        /** We write the data directory. */
        MEMBER,
        /** A k3s or RKE2 server resets its cluster. */
        RESET,
        /** Another server of that cluster joins it anew. */
        REJOIN
    }

    /** What takes back the restore that has its note in a directory. */
    public static String undoCommand(Path work) {
        return "etcd-snapshot restore --undo " + Text.shellWord(work.toString());
    }

    static Path fileIn(Path work) {
        return work.resolve(EtcdDataDir.RESTORE_NOTE);
    }

    RestoreProgress at(int step) {
        return new RestoreProgress(
                kind,
                request,
                snapshot,
                revision,
                bump,
                stamp,
                site,
                supervisor,
                oldInode,
                others,
                keys,
                step,
                List.of());
    }

    RestoreProgress keeping(List<Path> places) {
        return new RestoreProgress(
                kind, request, snapshot, revision, bump, stamp, site, supervisor, oldInode, others, keys, done, places);
    }

    RestoreProgress under(Supervisor other) {
        return new RestoreProgress(
                kind, request, snapshot, revision, bump, stamp, site, other, oldInode, others, keys, done, oldData);
    }

    /** What the directory is called once the restore is finished. */
    public Path kept() {
        return WorkDirectory.renamed(site, WorkDirectory.of(site), "before-" + stamp);
    }

    /** And once it has been undone. */
    Path undone(Path work) {
        return WorkDirectory.renamed(site, work, "undone-" + stamp);
    }

    /** The directory whose lock keeps a save out, and a starting server waiting. */
    Path lockTarget() {
        return kind == Kind.MEMBER ? site.dataDir() : Trees.parent(server());
    }

    Path server() {
        return Trees.parent(Trees.parent(site.dataDir()));
    }

    void writeIn(Path work) throws IOException {
        ObjectNode json = Json.object()
                .put("version", VERSION)
                .put("kind", kind.name().toLowerCase(Locale.ROOT))
                .put("request", request)
                .put("snapshot", snapshot)
                .put("revision", revision)
                .put("bump", bump)
                .put("stamp", stamp)
                .put("dataDir", site.dataDir().toString());
        site.walDir().ifPresent(wal -> json.put("walDir", wal.toString()));
        switch (supervisor) {
            case Supervisor.Operator _ -> {}
            case StaticPods pods -> json.put("manifest", pods.manifests().etcd().toString());
            case SystemdUnit unit ->
                json.put("service", unit.name())
                        .put("wasActive", unit.wasActive())
                        .put("etcdOutlivesIt", unit.etcdOutlivesIt());
        }
        json.put("oldInode", oldInode).put("done", done).set("otherMembers", Json.array(others, MemberCommand::json));
        json.set(
                "keyFiles",
                Json.array(
                        keys,
                        file -> Json.object()
                                .put("path", file.path().toString())
                                .put("sha256", file.sha256())));
        json.set("oldData", Json.array(oldData.stream().map(Path::toString).toList()));
        PrivateFiles.replace(fileIn(work), Json.indented(json).getBytes(UTF_8), "rw-------");
    }

    static Optional<RestoreProgress> readIn(Path work) {
        Path file = fileIn(work);
        return SmallFiles.readIfPresent(file).map(Json::parse).map(json -> {
            Optional<Kind> kind = Stream.of(Kind.values())
                    .filter(each ->
                            each.name().equalsIgnoreCase(json.path("kind").asText()))
                    .findFirst();
            if (json.path("version").asInt() != VERSION
                    || kind.isEmpty()
                    || !json.path("dataDir").asText().startsWith("/")
                    || !json.path("done").isNumber()) {
                throw Failure.of(
                        file + " is garbled, or of a later release",
                        "use the release that wrote it, or put etcd's data back by hand");
            }
            return new RestoreProgress(
                    kind.get(),
                    json.path("request").asText(),
                    json.path("snapshot").asText(),
                    json.path("revision").asLong(),
                    json.path("bump").asLong(),
                    json.path("stamp").asText(),
                    new EtcdDataDir(Path.of(json.path("dataDir").asText()), path(json, "walDir")),
                    supervisorIn(json),
                    json.path("oldInode").asLong(),
                    json.path("otherMembers")
                            .valueStream()
                            .map(other -> new MemberCommand(
                                    other.path("name").asText(),
                                    other.path("command").asText(),
                                    path(other, "file")))
                            .toList(),
                    json.path("keyFiles")
                            .valueStream()
                            .map(key -> new PlaceKeys.KeyFile(
                                    Path.of(key.path("path").asText()),
                                    key.path("sha256").asText()))
                            .toList(),
                    json.path("done").asInt(),
                    json.path("oldData")
                            .valueStream()
                            .map(place -> Path.of(place.asText()))
                            .toList());
        });
    }

    private static Supervisor supervisorIn(JsonNode json) {
        if (json.has("service")) {
            return new SystemdUnit(
                    json.path("service").asText(),
                    json.path("wasActive").asBoolean(),
                    json.path("etcdOutlivesIt").asBoolean());
        }
        return path(json, "manifest")
                .<Supervisor>map(file -> new StaticPods(new Manifests(file)))
                .orElse(new Supervisor.Operator());
    }

    private static Optional<Path> path(JsonNode json, String key) {
        return json.hasNonNull(key) ? Optional.of(Path.of(json.path(key).asText())) : Optional.empty();
    }
}
