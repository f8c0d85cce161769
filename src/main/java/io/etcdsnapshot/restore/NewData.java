package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Amendment;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.kine.Import;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.os.Access;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.ScratchFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** Turns a checked snapshot into what etcd, kine or a server's reset starts from. */
public final class NewData {
    /**
     * Writes a whole {@code member} directory, with its log inside, onto stable storage.
     *
     * @param member on the mount that the snapshot was staged on
     */
    public static void member(
            ScratchFile snapshot,
            Amendment amendment,
            RaftStart raft,
            String self,
            Path member,
            Optional<Access> access)
            throws IOException {
        Path snap = member.resolve("snap");
        Path wal = member.resolve("wal");
        PrivateFiles.createDirectories(snap);
        PrivateFiles.createDirectories(wal);
        amend(snapshot, amendment.founding(raft.members()), snap.resolve("db")).close();
        Files.write(PrivateFiles.create(snap.resolve(raft.snapshotName())), raft.snapshot());
        Files.write(PrivateFiles.create(wal.resolve(RaftStart.LOG_NAME)), raft.log(self));
        if (access.isPresent()) {
            try {
                access.get().applyTo(member);
            } catch (FileSystemException e) {
                throw Failure.of(
                        "cannot give the restored data the old one's owner and label (" + e.getReason() + ")",
                        "run this command with sudo",
                        e);
            }
        }
        Trees.sync(Trees.parent(member));
    }

    /** Writes the file that kine starts from onto stable storage, with the old one's owner if there is one. */
    static void sqlite(Database snapshot, long revision, Path file, SqliteFiles old) throws IOException {
        PrivateFiles.createDirectories(Trees.parent(file));
        Import.write(snapshot, revision, file);
        if (old.exists()) {
            Access.of(old.database(), old.database()).applyTo(file);
        }
        Trees.sync(Trees.parent(file));
    }

    /** Writes a snapshot that another program restores. */
    static void snapshot(ScratchFile snapshot, Amendment amendment, Path file) throws IOException {
        try (FileChannel amended = amend(snapshot, amendment, file)) {
            var _ = Amendment.seal(amended);
            amended.force(true);
        }
    }

    /** Writes the snapshot as it is. */
    static void copy(ScratchFile snapshot, Path file) throws IOException {
        try (OutputStream out = Files.newOutputStream(PrivateFiles.create(file))) {
            snapshot.copyTo(out);
        }
        PrivateFiles.sync(file);
        PrivateFiles.sync(Trees.parent(file));
    }

    private static FileChannel amend(ScratchFile snapshot, Amendment amendment, Path file) throws IOException {
        if (!snapshot.publishAs(file)) {
            throw new FileAlreadyExistsException(file.toString());
        }
        var channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
        try {
            amendment.applyTo(channel);
            return channel;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    private NewData() {}
}
