package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.OpenFiles;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** A SQLite database, and the files beside it that belong to it. */
public record SqliteFiles(Path database) {
    /** The newest writes are only here, and SQLite applies them to whatever file has the database's name. */
    Path log() {
        return Path.of(database + "-wal");
    }

    /** The log's index, with the locks of all who use it. */
    Path sharedMemory() {
        return Path.of(database + "-shm");
    }

    /** Of a database that is not in WAL mode, during a write. */
    Path rollbackJournal() {
        return Path.of(database + "-journal");
    }

    /** Whether they exist or not. The database comes first. */
    public List<Path> all() {
        return List.of(database, log(), sharedMemory(), rollbackJournal());
    }

    /** Under the same names, in another directory. */
    public SqliteFiles in(Path directory) {
        return new SqliteFiles(directory.resolve(database.getFileName()));
    }

    public boolean exists() {
        try {
            return Trees.exists(database);
        } catch (IOException e) {
            throw Failure.cannot("read", database, e);
        }
    }

    /** SQLite looks for the others beside the target of a link. */
    SqliteFiles real() {
        return new SqliteFiles(Trees.real(database));
    }

    public boolean hasLog() {
        return Files.exists(real().log());
    }

    public long size() {
        return real().all().stream().mapToLong(file -> file.toFile().length()).sum();
    }

    public Instant lastWritten() {
        return Instant.ofEpochMilli(
                Math.max(database.toFile().lastModified(), real().log().toFile().lastModified()));
    }

    /** Whether a server has it open. A reader, such as our journal, does not count. */
    public boolean isInUse() {
        try {
            return OpenFiles.mayBeOpenForWriting(real().database());
        } catch (IOException e) {
            throw Failure.cannot("read", database, e);
        }
    }

    @Override
    public String toString() {
        return database.toString();
    }
}
