package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.reverseOrder;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The directory in which a restore works. Next to its {@link RestoreProgress} lie what it has prepared, and what it sets aside. */
final class WorkDirectory {
    private static final String UNFINISHED = "restoring";
    private static final String NEW = "restore.new";
    private static final String SNAPSHOT = "restore.db";

    /** Where a restore works until it is finished. */
    static Path of(EtcdDataDir site) {
        return withNote(site.dataDir()).orElseGet(() -> site.beside(UNFINISHED));
    }

    /** That directory, if a restore has left its note there. */
    static Optional<Path> withNote(Path dataDir) {
        for (Path place : List.of(dataDir.resolve(UNFINISHED), Path.of(dataDir + "-" + UNFINISHED))) {
            if (Files.exists(place.resolve(EtcdDataDir.RESTORE_NOTE))) {
                return Optional.of(place);
            }
        }
        return Optional.empty();
    }

    /** Those of the restores that were finished, newest first. */
    static List<Path> ofFinished(Path dataDir) {
        // Every save asks this. File.list only opens a directory, where Files.list would also call fcntl on a server's
        // own.
        return Stream.of(dataDir.resolve("before-"), Path.of(dataDir + "-before-"))
                .flatMap(prefix -> Stream.of(
                                requireNonNullElse(Trees.parent(prefix).toFile().list(), new String[0]))
                        .filter(name -> name.startsWith(String.valueOf(prefix.getFileName())))
                        .map(prefix::resolveSibling))
                .sorted(reverseOrder())
                .toList();
    }

    static boolean isOfUnfinished(EtcdDataDir site, Path work) {
        return withNote(site.dataDir()).map(Trees::real).equals(Optional.of(Trees.real(work)));
    }

    /** Whether a restore of this data could have worked in a directory. Another user may have had to choose the other place. */
    static boolean isNextTo(EtcdDataDir site, Path work) {
        return List.of(Trees.real(site.dataDir()), Trees.real(Trees.parent(site.dataDir())))
                .contains(Trees.real(Trees.parent(work)));
    }

    /** Another name for a restore's directory, in the place where that lies. */
    static Path renamed(EtcdDataDir site, Path work, String name) {
        return Trees.real(Trees.parent(work)).equals(Trees.real(site.dataDir()))
                ? site.dataDir().resolve(name)
                : Path.of(site.dataDir() + "-" + name);
    }

    static Path newMember(Path work) {
        return work.resolve(NEW).resolve("member");
    }

    static Path newSqlite(Path work) {
        return work.resolve(NEW).resolve("state.db");
    }

    /** The directory for the server's old SQLite files. */
    static Path oldSqlite(Path work) {
        return work.resolve("sqlite");
    }

    /** For a log that has a directory of its own. */
    static Path newLog(Path work) {
        return work.resolve(NEW).resolve("wal").resolve(RaftStart.LOG_NAME);
    }

    /** One of the files that {@link PlaceKeys} puts in place. */
    static Path key(Path work, int number) {
        return work.resolve(NEW).resolve("keys").resolve(Integer.toString(number));
    }

    /** For a server that lacks it. */
    static Path token(Path work) {
        return work.resolve(NEW).resolve("keys").resolve("token");
    }

    static Path snapshot(Path work) {
        return work.resolve(SNAPSHOT);
    }

    static Path resetLog(Path work) {
        return work.resolve("reset.log");
    }

    /** The reset has this open as its stdin. That is how one which outlived us is found, whatever it calls itself. */
    static Path resetMarker(Path work) {
        return work.resolve("reset.running");
    }

    /** One that was cut short before it had changed any file may be out of date, and is begun afresh. */
    static boolean hasChanges(RestoreProgress note, Path work) {
        return note.done() > 0 || holdsMore(work) || note.keys().stream().anyMatch(PlaceKeys.KeyFile::isInPlace);
    }

    /** A few pages for the note, and a log that has a directory of its own is copied. */
    static long roomToUndo(Path work) {
        File[] logs = requireNonNullElse(work.resolve("wal").toFile().listFiles(), new File[0]);
        return (1 << 20) + Stream.of(logs).mapToLong(File::length).sum();
    }

    private static boolean holdsMore(Path work) {
        Set<Path> prepared = Set.of(RestoreProgress.fileIn(work), work.resolve(NEW), snapshot(work));
        try {
            return Trees.entries(work).stream()
                    .anyMatch(entry -> !prepared.contains(entry) && !PrivateFiles.isDraft(entry));
        } catch (IOException e) {
            throw Failure.cannot("read", work, e);
        }
    }

    /** Keeps them where a second run finds them, since that fetches nothing. */
    static void keep(List<byte[]> keyFiles, Optional<Secret> token, Path work) throws IOException {
        for (int number = 0; number < keyFiles.size(); number++) {
            keep(key(work, number), keyFiles.get(number));
        }
        if (token.isPresent()) {
            keep(token(work), token.get().reveal().getBytes(UTF_8));
        }
    }

    private static void keep(Path file, byte[] content) throws IOException {
        PrivateFiles.createDirectories(Trees.parent(file));
        PrivateFiles.replace(file, content, "rw-------");
    }

    /** Removes what was made from the snapshot and has not been used. */
    static void removePrepared(Path work) throws IOException {
        Trees.remove(work.resolve(NEW));
        removeScraps(work);
    }

    static void removeScraps(Path work) throws IOException {
        Files.deleteIfExists(snapshot(work));
        Files.deleteIfExists(resetMarker(work));
        Trees.remove(Trees.parent(token(work)));
        PrivateFiles.removeDrafts(work);
    }

    /** Removes a directory that holds no file but its note. Returns whether it did. */
    static boolean removeIfSpent(Path work) throws IOException {
        boolean spent = true;
        for (Path entry : Trees.entries(work)) {
            spent &= entry.equals(RestoreProgress.fileIn(work))
                    || (Files.isDirectory(entry) && Trees.entries(entry).isEmpty());
        }
        if (spent) {
            Trees.remove(work);
        }
        return spent;
    }

    private WorkDirectory() {}
}
