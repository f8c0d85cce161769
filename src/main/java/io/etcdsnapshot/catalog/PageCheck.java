package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.scratch.ScratchFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Checks a snapshot's pages in such a way that no fault of the check's own can cost a save or a download. */
public final class PageCheck {
    public static PageReport of(Database database) {
        return guarded(() -> database.examine(Database.Depth.PAGES));
    }

    public static PageReport of(ExpendableCopy scratch, Database.Depth depth) {
        return scratch.kept()
                .map(file -> of(file, depth))
                .orElse(
                        new PageReport.Unchecked(
                                "there is no room for a scratch file of the snapshot's size (TMPDIR can name a directory for it)"));
    }

    public static PageReport of(ScratchFile file, Database.Depth depth) {
        Database database = file.snapshot();
        return guarded(() -> database.examine(depth));
    }

    /** A member's own file is not {@code sealed}. */
    public static PageReport of(Path file, boolean sealed, Database.Depth depth) {
        return guarded(() -> {
            try (FileChannel channel = FileChannel.open(file)) {
                Database database = sealed
                        ? Database.inSnapshot(channel::read, channel.size())
                        : new Database(channel::read, channel.size(), false);
                return database.examine(depth);
            }
        });
    }

    @FunctionalInterface
    private interface Check {
        PageReport run() throws IOException;
    }

    private static PageReport guarded(Check check) {
        try {
            return check.run();
        } catch (Failure | Interrupted e) {
            throw e;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            Interrupted.check();
            return new PageReport.Unchecked("the check itself failed (" + e + ")");
        }
    }

    private PageCheck() {}
}
