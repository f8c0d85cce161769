package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.Tee;
import io.etcdsnapshot.scratch.ExpendableCopy;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Suspicion;
import java.io.IOException;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * A snapshot that has come from its source, with its checksum and its pages checked.
 *
 * @param suspicions those that its source has raised
 */
public record Received(Fingerprint fingerprint, PageReport pages, List<Suspicion> suspicions) {
    /** The {@code plain} copy gets it as well, unless that is the format of the file. */
    public static Received into(
            ScratchFile file,
            Format format,
            ExpendableCopy plain,
            SnapshotSource.Stream stream,
            LongConsumer progress) {
        try {
            Fingerprint fingerprint = format.write(
                    file,
                    stream.size(),
                    out -> stream.transferTo(format.isPlain() ? out : new Tee(plain, out), progress));
            file.flush();
            return new Received(
                    fingerprint,
                    format.isPlain()
                            ? PageCheck.of(file, Database.Depth.PAGES)
                            : PageCheck.of(plain, Database.Depth.PAGES),
                    stream.suspicions());
        } catch (IOException e) {
            throw Failure.cannot("write", file, e);
        }
    }

    public static Received into(ScratchFile file, SnapshotSource.Stream stream, LongConsumer progress) {
        return into(file, Format.PLAIN, ExpendableCopy.none(), stream, progress);
    }
}
