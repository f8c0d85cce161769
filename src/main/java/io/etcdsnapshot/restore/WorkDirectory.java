package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** The directory in which a restore works. Next to its {@link RestoreProgress} lie what it has prepared, and what it sets aside. */
final class WorkDirectory {
    private static final String NEW = "restore.new";
    private static final String SNAPSHOT = "restore.db";

    static Path newMember(Path work) {
        return work.resolve(NEW).resolve("member");
    }

    /** For a log that has a directory of its own. */
    static Path newLog(Path work) {
        return work.resolve(NEW).resolve("wal").resolve(RaftStart.LOG_NAME);
    }

    /** One of the files that {@link PlaceKeys} puts in place. */
    static Path key(Path work, int number) {
        return work.resolve(NEW).resolve("keys").resolve(Integer.toString(number));
    }

    /** For a reset on a machine that lacks it. */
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

    /** The restore that is under way here. One that was cut short before it had changed anything may be out of date, and is none. */
    static Optional<RestoreProgress> unfinished(Path work) {
        return RestoreProgress.readIn(work)
                .filter(note -> note.done() > 0
                        || holdsMore(work)
                        || note.keys().stream().anyMatch(PlaceKeys.KeyFile::isInPlace));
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
