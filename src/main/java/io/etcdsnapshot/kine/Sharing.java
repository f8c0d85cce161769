package io.etcdsnapshot.kine;

import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/**
 * How a database is opened so that nothing is made, changed or removed beside it. Even a connection that only reads would
 * otherwise create a log and its index.
 */
enum Sharing {
    /** Under the locks that a running server uses too. */
    LOCKED("readonly_shm=1"),
    /** The database is all there is, and nobody has it open. */
    ALONE("immutable=1"),
    /** A log without its index, as in a copy. With no locks to share, SQLite can keep the index in memory. */
    WITH_LOG("vfs=unix-none");

    private final String parameter;

    Sharing(String parameter) {
        this.parameter = parameter;
    }

    static Sharing of(SqliteFiles files) throws IOException {
        if (Files.size(files.database()) > 0
                && Trees.exists(files.log())
                && Trees.exists(files.sharedMemory())
                && !SqliteLog.hasIdleHeader(files.log())) {
            return LOCKED;
        }
        // As it closes, a connection without locks would remove a log that holds nothing.
        return SqliteLog.read(files.log()).hasCommit() ? WITH_LOG : ALONE;
    }

    String url(SqliteFiles files) {
        return "jdbc:sqlite:file:" + files.database().toUri().getRawPath() + "?mode=ro&" + parameter;
    }

    /** It stays the same while the files are the same ones and, if that is asked for, while nobody writes to them. */
    static List<String> describe(SqliteFiles files, boolean withWrites) throws IOException {
        var identity = new ArrayList<String>();
        for (Path file : files.all()) {
            try {
                var seen = Files.readAttributes(file, BasicFileAttributes.class);
                identity.add(seen.fileKey() + (withWrites ? " " + seen.size() + " " + seen.lastModifiedTime() : ""));
            } catch (NoSuchFileException e) {
                identity.add("");
            }
        }
        return identity;
    }
}
