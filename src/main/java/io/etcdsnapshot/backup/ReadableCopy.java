package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.store.local.ScratchFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;

/**
 * One copy that has been checked, with a way to its database: the file itself if that is plain, and else a scratch file.
 *
 * @param database absent if there was no room for that
 */
record ReadableCopy(Verification verification, Optional<Database> database, Runnable release)
        implements Opener.Reading {
    static ReadableCopy of(Finder.Found found, CopyChecker checker) {
        Copy copy = found.copy();
        // A member's own file may be in use, so it is read from a copy that cannot change.
        Optional<Path> file = found.store()
                .file(copy)
                .filter(_ -> Format.of(copy.name()).isPlain() && Checksum.isPlausibleSize(copy.size()));
        try {
            return file.isPresent() ? inPlace(found, file.get(), checker) : inScratch(found, checker);
        } catch (Failure e) {
            return new ReadableCopy(new Verification.Unreadable(copy, e), Optional.empty(), () -> {});
        }
    }

    private static ReadableCopy inPlace(Finder.Found found, Path file, CopyChecker checker) {
        Verification verification = checker.verify(found.store(), found.copy(), Database.Depth.PAGES);
        try {
            FileChannel channel = FileChannel.open(file);
            return new ReadableCopy(
                    verification,
                    Optional.of(Database.inSnapshot(channel::read, found.copy().size())),
                    () -> close(channel));
        } catch (IOException e) {
            throw Failure.cannot("read", file, e);
        }
    }

    private static ReadableCopy inScratch(Finder.Found found, CopyChecker checker) {
        ScratchFile scratch = checker.scratchFor(found.store(), found.copy());
        try {
            Verification verification = checker.decode(
                    found.store(), found.copy(), scratch, () -> PageCheck.of(scratch, Database.Depth.PAGES));
            return new ReadableCopy(verification, scratch.snapshot(), scratch::close);
        } catch (RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    static void close(FileChannel channel) {
        try {
            channel.close();
        } catch (IOException _) {
            // It was only read.
        }
    }

    @Override
    public void close() {
        release.run();
    }
}
