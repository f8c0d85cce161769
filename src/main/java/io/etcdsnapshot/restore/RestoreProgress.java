package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.distribution.DataDir;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.distribution.StaticPods;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.distribution.SystemdUnit;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A restore that has been decided on, and how far it has come. It lies in the directory where the restore works, so that
 * another run can finish it or undo it. It holds no secret.
 *
 * @param request the command's own words, by which a second run is known to mean the same
 * @param config the file that the command was given as {@code --config}
 * @param snapshot its location, or empty for a rejoin
 * @param revision the one at which the restored etcd starts
 * @param stamp the time, as it stands in the names of directories
 * @param oldInode of the directory that a server's reset renames, or 0
 * @param keys the files that it makes from the snapshot's keys
 * @param leftToDo the lines that tell the operator what to run before the cluster works
 */
public record RestoreProgress(
        Kind kind,
        String request,
        Optional<Distro> distro,
        Optional<Path> config,
        String snapshot,
        long revision,
        long bump,
        String stamp,
        EtcdDataDir site,
        Supervisor supervisor,
        long oldInode,
        Roster roster,
        List<PlaceKeys.KeyFile> keys,
        List<String> leftToDo,
        OnSqlite onSqlite,
        State state) {
    static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    public enum Kind {
        /** We write the data directory. */
        MEMBER,
        /** A k3s or RKE2 server resets its cluster. */
        RESET,
        /** Another server of that cluster joins it anew. */
        REJOIN,
        /** We write a k3s server's SQLite file. */
        SQLITE
    }

    /**
     * What only concerns a k3s server that was, or is to be, on SQLite.
     *
     * @param hadFile whether it had such a file when the restore began
     * @param bootstrap the files that it must find either as the snapshot has them, or not at all
     */
    public record OnSqlite(boolean hadFile, List<PlaceKeys.KeyFile> bootstrap) {
        static final OnSqlite NONE = new OnSqlite(false, List.of());
    }

    /**
     * Who belongs to the cluster.
     *
     * @param clusterId the restored one's, or 0 if we do not choose it
     * @param before the members of the cluster that it replaces
     * @param toBeStopped those that must not run during a reset
     * @param others the commands for the members that are not this node
     */
    public record Roster(
            long clusterId,
            List<Member> members,
            List<Member> before,
            List<Member> toBeStopped,
            List<MemberCommand> others) {
        static final Roster NONE = new Roster(0, List.of(), List.of(), List.of(), List.of());
    }

    /**
     * How far it has come.
     *
     * @param done how many steps are finished. The next may be in any state, and those after it have not been begun.
     * @param undoing whether the steps are being taken backwards
     * @param settled the highest revision that the new data reaches with no client, or 0 before the last step is done
     * @param served whether etcd was seen to serve the new data
     * @param outlived whether the old cluster was seen to go on without this member, so that its old data lacks writes
     * @param oldData where a finished restore has put it, relative to the note if it lies there
     */
    public record State(int done, boolean undoing, long settled, boolean served, boolean outlived, List<Path> oldData) {
        static final State BEGUN = underWay(0, false, 0);

        static State underWay(int done, boolean undoing, long settled) {
            return new State(done, undoing, settled, false, false, List.of());
        }
    }

    /** What takes back the restore that has its note in a directory. */
    public static String undoCommand(Path work) {
        return "etcd-snapshot restore --undo " + Text.shellWord(work.toString());
    }

    public static String resumeCommand(Path work) {
        return "etcd-snapshot restore --resume " + Text.shellWord(work.toString());
    }

    /** The flags that lead a command to the node of the restore that has its note in a directory. */
    public static Map<String, String> flagsFor(Path work, Host host) {
        var flags = new HashMap<String, String>();
        readIn(work).ifPresent(note -> {
            note.config().filter(Files::isRegularFile).ifPresent(file -> flags.put("config", file.toString()));
            if (!(note.supervisor() instanceof StaticPods pods)) {
                flags.put("data-dir", note.lockTarget().toString());
            } else if (!pods.manifests().etcd().equals(host.system(KubeadmManifest.DEFAULT_PATH))) {
                flags.put("etcd-manifest", pods.manifests().etcd().toString());
            }
            note.distro().ifPresent(distro -> flags.put("distro", distro.id()));
        });
        return flags;
    }

    public Instant began() {
        return STAMP.parse(stamp, Instant::from);
    }

    /** Whether it restores the data from before another restore. */
    public boolean goesBack() {
        return request.startsWith("--undo ");
    }

    static Path fileIn(Path work) {
        return work.resolve(EtcdDataDir.RESTORE_NOTE);
    }

    static Optional<RestoreProgress> readIn(Path work) {
        return SmallFiles.readIfPresent(fileIn(work))
                .map(content -> ProgressJson.read(Json.parse(content), fileIn(work)));
    }

    /** An old note that is garbled stands in nobody's way. */
    static Optional<RestoreProgress> readIfLegible(Path work) {
        return Attempt.of(() -> readIn(work)).value().flatMap(note -> note);
    }

    void writeIn(Path work) throws IOException {
        PrivateFiles.replace(fileIn(work), Json.indented(ProgressJson.of(this)).getBytes(UTF_8), "rw-------");
    }

    /** As its command gave them, or the node's manifest. */
    RestoreTarget.Options options() {
        return new RestoreTarget.Options(
                site.walDir(),
                supervisor instanceof SystemdUnit unit ? Optional.of(unit.name()) : Optional.empty(),
                supervisor instanceof Supervisor.Operator);
    }

    int steps() {
        return Step.of(this, site.dataDir(), () -> {}).size();
    }

    int done() {
        return state.done();
    }

    RestoreProgress in(State other) {
        return with(supervisor, onSqlite, other);
    }

    RestoreProgress under(Supervisor other) {
        return with(other, onSqlite, state);
    }

    RestoreProgress with(OnSqlite other) {
        return with(supervisor, other, state);
    }

    private RestoreProgress with(Supervisor by, OnSqlite sqlite, State now) {
        return new RestoreProgress(
                kind, request, distro, config, snapshot, revision, bump, stamp, site, by, oldInode, roster, keys,
                leftToDo, sqlite, now);
    }

    /** What the directory is called once the restore is finished. */
    public Path kept() {
        return WorkDirectory.renamed(site, WorkDirectory.of(site), "before-" + stamp);
    }

    /** Where a state that no store has is written for the other members. */
    static Path sharedFile(EtcdDataDir site, String stamp) {
        return site.beside("moment-" + stamp + ".db");
    }

    /** And once it has been undone. */
    Path undone(Path work) {
        return WorkDirectory.renamed(site, work, "undone-" + stamp);
    }

    /** The directory whose lock keeps a save out, and a starting server waiting. */
    Path lockTarget() {
        return kind == Kind.MEMBER ? site.dataDir() : Trees.parent(server());
    }

    /** Of a server's restore. */
    public SqliteFiles sqlite() {
        return new DataDir(Trees.parent(server())).sqlite();
    }

    /** Where the restored data goes. */
    public Path destination() {
        return kind == Kind.SQLITE ? sqlite().database() : site.dataDir();
    }

    public Path server() {
        return Trees.parent(Trees.parent(site.dataDir()));
    }
}
