package io.etcdsnapshot.read;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.PageCheck;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One copy that has been checked, with a way to its database: the file itself if that is plain, and else a scratch file.
 *
 * @param database absent if there was no room for that
 */
record ReadableCopy(Verification verification, Optional<Database> database, Runnable release)
        implements Opener.Reading {
    /** Stands for the check of the pages that a save made, of bytes that have not changed since. */
    static final PageReport VOUCHED_FOR = new PageReport.Unchecked("its summary vouches for them");

    /** A database that is there before its check is done is handed over early. */
    static ReadableCopy of(Finder.Found found, CopyChecker checker, Consumer<Database> early) {
        Copy copy = found.copy();
        // A member's own file may be in use, so it is read from a copy that cannot change.
        Optional<Path> file = found.store()
                .file(copy)
                .filter(_ -> Format.of(copy.name()).isPlain() && Checksum.isPlausibleSize(copy.size()));
        try {
            if (found.moment().isPresent()) {
                return built(found.moment().get(), new MomentBuilder(checker));
            }
            return file.isPresent() ? inPlace(found, file.get(), checker, early) : inScratch(found, checker);
        } catch (Failure e) {
            return new ReadableCopy(new Verification.Unreadable(copy, e), Optional.empty(), () -> {});
        }
    }

    private static ReadableCopy inPlace(Finder.Found found, Path file, CopyChecker checker, Consumer<Database> early) {
        try {
            FileChannel channel = FileChannel.open(file);
            try {
                Database database = Database.inSnapshot(channel::read, channel.size());
                early.accept(database);
                Verification verification = vouchedFor(found, channel)
                        .orElseGet(() -> checker.verify(found.store(), found.copy(), Database.Depth.PAGES));
                return new ReadableCopy(verification, Optional.of(database), () -> close(channel));
            } catch (IOException | RuntimeException e) {
                close(channel);
                throw e;
            }
        } catch (IOException e) {
            throw Failure.cannot("read", file, e);
        }
    }

    /** Hashing would be most of the time that it takes to find one object. A file that was saved as good needs only its CRC compared. */
    private static Optional<Verification> vouchedFor(Finder.Found found, FileChannel file) throws IOException {
        Optional<Summary> good = found.store()
                .summary(found.copy())
                .filter(summary -> summary.describes(found.copy())
                        && summary.pagesChecked()
                        && summary.suspicions().isEmpty()
                        && summary.fingerprint().crc().isPresent());
        return good.isPresent() && good.get().fingerprint().crc().getAsLong() == Checksum.crcOf(file)
                ? Optional.of(new Verification.Intact(found.copy(), good.get(), VOUCHED_FOR, Set.of(), ""))
                : Optional.empty();
    }

    private static ReadableCopy built(Moment moment, MomentBuilder builder) {
        ScratchFile scratch = builder.scratchFor(moment);
        try {
            Verification verification = builder.build(moment, scratch);
            return new ReadableCopy(verification, Optional.of(scratch.snapshot()), scratch::close);
        } catch (RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    private static ReadableCopy inScratch(Finder.Found found, CopyChecker checker) {
        ExpendableCopy scratch = checker.scratchFor(found.store(), found.copy());
        try {
            Verification verification = checker.decode(
                    found.store(), found.copy(), scratch, () -> PageCheck.of(scratch, Database.Depth.PAGES));
            return new ReadableCopy(verification, scratch.kept().map(ScratchFile::snapshot), scratch::close);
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
