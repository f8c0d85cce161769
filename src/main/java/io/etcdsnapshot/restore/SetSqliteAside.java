package io.etcdsnapshot.restore;

import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Sets a SQLite database aside with its log. Apart, the log's writes would be lost, or be applied to the next database of that
 * name. Several files cannot be renamed at once, so all get a second name before any loses its first.
 */
record SetSqliteAside(SqliteFiles live, Path kept) implements Step {
    @Override
    public void apply() throws IOException {
        SqliteFiles aside = live.in(kept);
        // After a kill, a server may have gone on with the database, and with a new log.
        if (isSame(live.database(), aside.database())) {
            discard(kept);
        }
        if (!Trees.exists(kept)) {
            Path draft = draftOf(kept);
            PrivateFiles.createDirectories(draft);
            link(live, live.in(draft));
            Trees.move(draft, kept);
        }
        unlinkTwinsOf(aside);
    }

    @Override
    public void undo() throws IOException {
        SqliteFiles aside = live.in(kept);
        if (Trees.exists(kept) && !isSame(live.database(), aside.database())) {
            unlinkTwinsOf(aside);
            clear(live, Path.of(kept + "-later"));
            link(aside, live);
        }
        discard(kept);
    }

    @Override
    public Optional<Path> oldData() throws IOException {
        return Trees.exists(live.in(kept).database()) ? Optional.of(kept) : Optional.empty();
    }

    /** Moves whichever of the files are there to a directory of this name, or one like it. */
    static void clear(SqliteFiles files, Path spare) throws IOException {
        if (files.all().stream().anyMatch(Files::exists)) {
            new SetSqliteAside(files, Step.free(spare)).apply();
        }
    }

    /** The database comes last, so that it is never seen without its log. */
    private static void link(SqliteFiles from, SqliteFiles to) throws IOException {
        Path directory = Trees.parent(to.database());
        for (Path file : from.all().reversed()) {
            if (Trees.exists(file)) {
                Files.createLink(directory.resolve(file.getFileName()), file);
                PrivateFiles.sync(directory);
            }
        }
    }

    private void unlinkTwinsOf(SqliteFiles aside) throws IOException {
        for (Path file : live.all()) {
            if (isSame(file, aside.database().resolveSibling(file.getFileName()))) {
                Files.delete(file);
                PrivateFiles.sync(Trees.parent(file));
            }
        }
    }

    /** Of a directory whose files all have other names. */
    private static void discard(Path directory) throws IOException {
        Path draft = draftOf(directory);
        if (Trees.exists(directory)) {
            Trees.move(directory, draft);
            Trees.remove(draft);
        }
    }

    private static Path draftOf(Path directory) throws IOException {
        Path draft = Path.of(directory + ".part");
        Trees.remove(draft);
        return draft;
    }

    private static boolean isSame(Path one, Path other) throws IOException {
        return Trees.exists(one) && Reset.inodeOf(one) == Reset.inodeOf(other);
    }
}
