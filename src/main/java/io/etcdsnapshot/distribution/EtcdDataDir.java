package io.etcdsnapshot.distribution;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.kine.KineRevisions;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.os.Access;
import io.etcdsnapshot.os.OpenFiles;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Where etcd keeps its data on this node.
 *
 * @param walDir present if the write-ahead log has a directory of its own
 */
public record EtcdDataDir(Path dataDir, Optional<Path> walDir) {
    /** etcd makes two files of 64 MB as it starts. This leaves a little over. */
    public static final long ROOM_FOR_LOGS = 128L << 20;

    /** The file by which the directory of a restore is known. */
    public static final String RESTORE_NOTE = "restore.json";

    public static EtcdDataDir of(Path dataDir, Optional<Path> walDir) {
        Path data = Trees.real(dataDir);
        return new EtcdDataDir(
                data, walDir.map(Trees::real).filter(not(Trees.real(data.resolve("member/wal"))::equals)));
    }

    public Path member() {
        return dataDir.resolve("member");
    }

    public Path database() {
        return member().resolve("snap/db");
    }

    /** The directory of the write-ahead log. */
    public Path log() {
        return walDir.orElse(member().resolve("wal"));
    }

    /** A place that the data can be renamed to: next to its directory, or inside if that is a disk of its own. */
    public Path beside(String name) {
        try {
            boolean inside = Files.isDirectory(dataDir)
                    && (!Files.isWritable(Trees.parent(dataDir)) || Trees.isMountPoint(dataDir));
            return inside ? dataDir.resolve(name) : Path.of(dataDir + "-" + name);
        } catch (IOException e) {
            throw Failure.cannot("read", dataDir, e);
        }
    }

    /** The files of the write-ahead log in a directory that may hold others too. */
    public static List<Path> logsIn(Path directory) throws IOException {
        return Trees.entries(directory).stream()
                .filter(file -> file.toString().matches("(?s).*\\.wal(\\.broken)?"))
                .toList();
    }

    /** The processes that we can see to have etcd's files open. */
    List<ProcessHandle> users() {
        return OpenFiles.holders(files().stream().map(Trees::real).toList());
    }

    /** Asks it to, so that it first writes all that it has to its database. */
    void endEtcd() {
        users().stream()
                .filter(process -> process.info()
                        .command()
                        .filter(program -> program.endsWith("/etcd"))
                        .isPresent())
                .forEach(ProcessHandle::destroy);
    }

    /** The SQLite file that a k3s server may run on instead. */
    public Optional<SqliteFiles> sqlite() {
        return dataDir.endsWith("server/db/etcd")
                ? Optional.of(new DataDir(dataDir.resolve("../../..").normalize()).sqlite())
                : Optional.empty();
    }

    /** Whether the node's datastore runs, whichever that is. */
    public boolean isInUse() {
        return isEtcdRunning() || sqlite().filter(SqliteFiles::isInUse).isPresent();
    }

    public boolean isEtcdRunning() {
        try {
            return OpenFiles.isAnyLocked(files()) || !users().isEmpty();
        } catch (IOException e) {
            throw Failure.cannot("read", member(), e);
        }
    }

    public void requireStopped() {
        if (sqlite().filter(SqliteFiles::isInUse).isPresent()) {
            throw Failure.of(
                    "the server, or another program, is running on " + sqlite().orElseThrow(),
                    "stop it, and run this command again");
        } else if (isEtcdRunning()) {
            String who = users().stream()
                    .map(process -> " (process " + process.pid() + ")")
                    .findFirst()
                    .orElse("");
            throw Failure.of("etcd is running on " + dataDir + who, "stop it, and run this command again");
        }
    }

    private List<Path> files() {
        Path logs = log();
        try {
            return Stream.concat(Stream.of(database()), logsIn(logs).stream()).toList();
        } catch (IOException e) {
            throw Failure.cannot("read", logs, e);
        }
    }

    /** What the member's own file says, if enough of it can be read. */
    public Optional<DatabaseHead> head(Reporter reporter) {
        return DatabaseHead.ofMember(dataDir, reporter);
    }

    /** That of the data which the node would start on, be it etcd's or SQLite's, if it can be read. */
    public OptionalLong liveRevision(Reporter reporter) {
        return head(reporter)
                .map(DatabaseHead::revision)
                .or(() -> sqlite().filter(_ -> Files.notExists(member()))
                        .flatMap(files -> reporter.attempt(
                                files.toString(), () -> KineRevisions.of(files).newest())))
                .stream()
                .mapToLong(Long::longValue)
                .findFirst();
    }

    /** 0 if there is no database. */
    public long revision() throws IOException {
        try (var file = FileChannel.open(database())) {
            return DatabaseHead.of(file::read, file.size()).revision();
        } catch (NoSuchFileException e) {
            return 0;
        }
    }

    /** That of the old data, or else of the directory. Empty if there is neither. */
    public Optional<Access> access() throws IOException {
        Path model = Files.exists(member()) ? member() : dataDir;
        return Files.exists(model) ? Optional.of(Access.of(model, database())) : Optional.empty();
    }

    /** Refuses a layout in which swapping {@link #member} would not replace all of etcd's data, and only that. */
    public void requireSwappable() {
        try {
            for (Path part : List.of(member(), member().resolve("snap"), member().resolve("wal"))) {
                requireInPlace(part, "use `etcd-snapshot download` and etcdutl");
            }
            if (Files.exists(dataDir) && !Files.isDirectory(dataDir)) {
                throw Failure.usage(dataDir + " is not a directory", "check --data-dir");
            } else if (Files.exists(dataDir.resolve("snap/db"))) {
                throw Failure.usage(dataDir + " is a member's own directory", "give the one above it as --data-dir");
            } else if (Files.notExists(member()) && below().isPresent()) {
                throw Failure.usage(
                        "etcd's data is not in " + dataDir + ", but in " + below().get(), "give that as --data-dir");
            } else if (walDir.filter(wal -> wal.startsWith(member()) || dataDir.startsWith(wal))
                    .isPresent()) {
                throw Failure.usage("the WAL directory " + walDir.get() + " overlaps " + member(), "check --wal-dir");
            }
        } catch (IOException e) {
            throw Failure.cannot("read", member(), e);
        }
    }

    /** Refuses a layout in which renaming the whole directory would fail, or take etcd's data off the disk that is meant for it. */
    void requireRenamable() {
        try {
            requireRenamable(dataDir);
        } catch (IOException e) {
            throw Failure.cannot("read", dataDir, e);
        }
    }

    private void requireRenamable(Path part) throws IOException {
        requireInPlace(
                part,
                "make it a plain directory for the restore; a disk for etcd can be mounted at " + Trees.parent(dataDir)
                        + " instead");
        for (Path entry : Files.isDirectory(part) ? Trees.entries(part) : List.<Path>of()) {
            requireRenamable(entry);
        }
    }

    /** A disk that is mounted below would move along, and be back in the restored data after the next boot. */
    private static void requireInPlace(Path part, String advice) throws IOException {
        if (Files.isSymbolicLink(part) || (Files.isDirectory(part) && Trees.isMountPoint(part))) {
            throw Failure.of(part + " is a link or a mount point, so it cannot be swapped", advice);
        }
    }

    /** A data directory one level down, as Debian's package has it. What a restore has kept is none. */
    private Optional<Path> below() throws IOException {
        return Trees.entries(dataDir).stream()
                .filter(entry ->
                        Files.exists(entry.resolve("member/snap/db")) && Files.notExists(entry.resolve(RESTORE_NOTE)))
                .findFirst();
    }

    /** A log that was left as it is would be replayed onto the restored database. */
    public void requireLogIsKnown() {
        Path usual = member().resolve("wal");
        if (walDir.isEmpty() && Files.exists(database()) && Files.notExists(usual)) {
            throw Failure.usage(
                    member() + " has a database but no WAL, so etcd may keep that elsewhere",
                    "give etcd's --wal-dir, or --wal-dir " + usual + " if it has none");
        }
    }
}
