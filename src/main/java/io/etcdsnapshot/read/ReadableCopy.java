package io.etcdsnapshot.read;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Handover;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.PageCheck;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Summary;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** One copy that has been read and checked, whatever the result. */
public record ReadableCopy(Verification verification, Content content) implements AutoCloseable {
    /** Stands for the check of the pages that a save made, of bytes that have not changed since. */
    static final PageReport VOUCHED_FOR = new PageReport.Unchecked("its summary vouches for them");

    /**
     * The way to a database: a plain file where it lies, or else a scratch file.
     *
     * @param database absent if there was no room for that
     */
    public record Content(Optional<Database> database, Optional<ScratchFile> scratch, Runnable release) {
        static final Content NONE = new Content(Optional.empty(), Optional.empty(), () -> {});

        static Content of(ScratchFile file) {
            return new Content(Optional.of(file.snapshot()), Optional.of(file), file::close);
        }
    }

    /** Wherever that costs least. A database that is there before its check is done is handed over early. */
    static ReadableCopy anywhere(Candidate candidate, CopyChecker checker, Consumer<Database> early) {
        StoredCopy stored = candidate.source();
        // A member's own file may be in use, so it is read from a copy that cannot change.
        Optional<Path> file = stored.file()
                .filter(_ -> Format.of(stored.name()).isPlain()
                        && Checksum.isPlausibleSize(stored.copy().size()));
        try {
            if (candidate.moment().isPresent()) {
                return into(
                        checker.scratch().file(CopyChecker.plainSize(stored).orElse(0), checker.reporter()),
                        candidate,
                        checker);
            }
            return file.isPresent() ? inPlace(stored, file.get(), checker, early) : inScratch(stored, checker);
        } catch (Failure e) {
            return new ReadableCopy(new Verification.Unreadable(candidate.copy(), e), Content.NONE);
        }
    }

    /** It takes the file over, and fails if that cannot be written. */
    static ReadableCopy into(ScratchFile file, Candidate candidate, CopyChecker checker) {
        return Handover.of(file, () -> {
            Verification read = candidate
                    .moment()
                    .map(moment -> new MomentBuilder(checker).build(moment, file))
                    .orElseGet(() -> checker.decode(candidate.source(), file));
            return new ReadableCopy(
                    read,
                    read instanceof Verification.Intact
                            ? Content.of(file)
                            : new Content(Optional.empty(), Optional.empty(), file::close));
        });
    }

    private static ReadableCopy inPlace(StoredCopy stored, Path file, CopyChecker checker, Consumer<Database> early) {
        try {
            FileChannel channel = FileChannel.open(file);
            try {
                Database database = Database.inSnapshot(channel::read, channel.size());
                early.accept(database);
                Verification read =
                        vouchedFor(stored, channel).orElseGet(() -> checker.verify(stored, Database.Depth.PAGES));
                return new ReadableCopy(
                        read, new Content(Optional.of(database), Optional.empty(), () -> close(channel)));
            } catch (IOException | RuntimeException e) {
                close(channel);
                throw e;
            }
        } catch (IOException e) {
            throw Failure.cannot("read", file, e);
        }
    }

    /** Hashing would be most of the time that it takes to find one object. A file that was saved as good needs only its CRC compared. */
    private static Optional<Verification> vouchedFor(StoredCopy stored, FileChannel file) throws IOException {
        Optional<Summary> good = stored.summary()
                .filter(summary -> summary.pagesChecked()
                        && summary.suspicions().isEmpty()
                        && summary.fingerprint().crc().isPresent()
                        && !stored.hidesItsOrigin());
        return good.isPresent() && good.get().fingerprint().crc().getAsLong() == Checksum.crcOf(file)
                ? Optional.of(new Verification.Intact(stored.copy(), good.get(), VOUCHED_FOR, Set.of(), ""))
                : Optional.empty();
    }

    private static ReadableCopy inScratch(StoredCopy stored, CopyChecker checker) {
        ExpendableCopy scratch = checker.scratchFor(stored);
        return Handover.of(
                scratch,
                () -> new ReadableCopy(
                        checker.decode(stored, scratch, () -> PageCheck.of(scratch, Database.Depth.PAGES)),
                        scratch.kept().map(Content::of).orElse(Content.NONE)));
    }

    private static void close(FileChannel channel) {
        try {
            channel.close();
        } catch (IOException _) {
            // It was only read.
        }
    }

    @Override
    public void close() {
        content.release().run();
    }
}
