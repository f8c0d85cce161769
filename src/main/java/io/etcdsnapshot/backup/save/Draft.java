package io.etcdsnapshot.backup.save;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Transfer;
import io.etcdsnapshot.catalog.Received;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A snapshot from one member, in a file that nobody sees yet. The uploads read that file as it grows. */
final class Draft implements AutoCloseable {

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
    Received receive(SnapshotSource.Stream stream, ScratchSpace scratch, Reporter reporter) {
        Format format = Format.of(name);
        var _ = uploads();
        try (ExpendableCopy plain =
                format.isPlain() ? ExpendableCopy.none() : scratch.expendable(stream.size(), reporter)) {
            return Received.into(
                    file, format, plain, stream, done -> reporter.progress(Transfer.SAVING, done, stream.size()));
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
