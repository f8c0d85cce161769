package io.etcdsnapshot.restore;

import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.os.Access;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Swaps a write-ahead log that has a directory of its own, which may be a disk of its own too. The old log is copied out
 * whole before any of it goes, because an etcd that finds no log in that directory empties it.
 */
record ReplaceLog(Path walDir, Path work) implements Step {
    private Path kept() {
        return work.resolve("wal");
    }

    private Path draft() {
        return work.resolve("wal.part");
    }

    @Override
    public void apply() throws IOException {
        if (!Trees.exists(kept())) {
            Trees.remove(draft());
            PrivateFiles.createDirectories(draft());
            copyLogs(walDir, draft());
            Trees.move(draft(), kept());
        }
        clear();
        Path staged = WorkDirectory.newLog(work);
        Access access = Access.of(Trees.parent(staged), staged);
        if (Files.notExists(walDir)) {
            access.applyTo(Files.createDirectories(walDir));
            PrivateFiles.sync(Trees.parent(walDir));
        }
        Path log = walDir.resolve(RaftStart.LOG_NAME);
        Trees.copyWhole(staged, log);
        access.withLabelOf(walDir).applyTo(log);
        PrivateFiles.sync(log);
    }

    @Override
    public void undo() throws IOException {
        Trees.remove(draft());
        if (Trees.exists(kept())) {
            clear();
            copyLogs(kept(), walDir);
            Trees.move(kept(), draft());
            Trees.remove(draft());
        }
    }

    @Override
    public Optional<Path> oldData() throws IOException {
        return EtcdDataDir.logsIn(kept()).isEmpty() ? Optional.empty() : Optional.of(kept());
    }

    /** A log is deleted only once there is a copy of it. */
    private void clear() throws IOException {
        for (Path log : EtcdDataDir.logsIn(walDir)) {
            if (!isSame(log, kept().resolve(log.getFileName())) && !isSame(log, WorkDirectory.newLog(work))) {
                Trees.copyWhole(log, Step.free(work.resolve("wal-later").resolve(log.getFileName())));
            }
            Files.delete(log);
        }
    }

    private static boolean isSame(Path file, Path other) throws IOException {
        return Files.exists(other) && Files.mismatch(file, other) < 0;
    }

    private static void copyLogs(Path from, Path to) throws IOException {
        for (Path log : EtcdDataDir.logsIn(from)) {
            Trees.copyWhole(log, to.resolve(log.getFileName()));
        }
    }
}
