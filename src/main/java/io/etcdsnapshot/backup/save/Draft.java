package io.etcdsnapshot.backup.save;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.catalog.PageCheck;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.etcd.SnapshotStream;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.Tee;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.io.IOException;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A snapshot from one member, in a file that nobody sees yet. The uploads read that file as it grows. */
final class Draft implements AutoCloseable {
    /** What came from etcd. */
    record Received(Fingerprint fingerprint, PageReport pageReport) {}

    private final SnapshotName name;
    private final ScratchFile file;
    private final Supplier<ParallelUploads> startUploads;
    private @Nullable ParallelUploads uploads;

    Draft(SnapshotName name, ScratchFile file, Supplier<ParallelUploads> startUploads) {
        this.name = name;
        this.file = file;
        this.startUploads = startUploads;
    }

    SnapshotName name() {
        return name;
    }

    ScratchFile file() {
        return file;
    }

    /** Streams the snapshot in, and checks its checksum and its pages. */
    Received receive(SnapshotStream stream, ScratchSpace scratchSpace, Reporter reporter) throws IOException {
        Format format = Format.of(name);
        long size = stream.size();
        LongConsumer progress = done -> reporter.progress(Transfer.SAVING, done, size);
        var _ = uploads();
        if (format.isPlain()) {
            Fingerprint fingerprint = format.write(file, size, out -> stream.transferTo(out, progress));
            return new Received(fingerprint, PageCheck.of(file, Database.Depth.PAGES));
        }
        try (ExpendableCopy scratch = scratchSpace.expendable(size, reporter)) {
            Fingerprint fingerprint =
                    format.write(file, size, out -> stream.transferTo(new Tee(scratch, out), progress));
            file.flush();
            return new Received(fingerprint, PageCheck.of(scratch, Database.Depth.PAGES));
        }
    }

    /** Those under way. They begin afresh if they were called off. */
    ParallelUploads uploads() {
        if (uploads == null) {
            uploads = startUploads.get();
        }
        return uploads;
    }

    void callOffUploads() {
        if (uploads != null) {
            uploads.close();
            uploads = null;
        }
    }

    /** Discards the file, unless it was published. */
    @Override
    public void close() {
        try (file) {
            callOffUploads();
        }
    }
}
