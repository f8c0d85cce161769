package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.etcd.SnapshotStream;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.Stores;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.local.StagedFile;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/** Streams one snapshot from a member of etcd into a new local file, which the uploads read as it grows. */
final class Capture {
    /** @param uploads still under way; the caller closes them */
    record Taken(Copy copy, Marks marks, ParallelUploads uploads) {}

    private final Save.Request request;
    private final LocalStore local;
    private final List<RemoteStore> remote;
    private final NodeIdentity self;
    private final String tokenHash;
    private final Clock clock;
    private final Reporter reporter;
    private SnapshotName name;

    Capture(Save.Request request, Stores stores, NodeIdentity self, Clock clock, Reporter reporter) {
        this.request = request;
        this.local = stores.local();
        this.remote = stores.remote();
        this.self = self;
        this.tokenHash = self.tokenHash().get();
        this.clock = clock;
        this.reporter = reporter;
        this.name = nameForNow();
    }

    /** The name of the latest attempt. */
    SnapshotName name() {
        return name;
    }

    Taken takeUnderFreeName(EtcdConnection etcd) {
        while (true) {
            name = nameForNow();
            // The server takes no lock, so it may still take the name while we stream.
            Optional<Taken> taken = local.isTaken(name) ? Optional.empty() : take(etcd);
            if (taken.isPresent()) {
                return taken.get();
            }
            Interrupted.sleep(Duration.ofMillis(50));
        }
    }

    private SnapshotName nameForNow() {
        Instant nearestSecond = clock.instant().plusMillis(500).truncatedTo(ChronoUnit.SECONDS);
        return SnapshotName.of(request.series(), self.name(), nearestSecond, request.suffixes());
    }

    /** Empty if the name turned out to be taken. */
    private Optional<Taken> take(EtcdConnection etcd) {
        Format format = Format.of(name);
        try (SnapshotStream stream = etcd.snapshot()) {
            // The room is checked again as the file grows.
            local.requireRoom(format.smallestSize(stream.size()));
            reporter.report(new BackupEvent.Saving(local.path(name), stream.size(), etcd.endpoint()));
            try (StagedFile file = local.stage(name, format.largestSize(stream.size()))) {
                var uploads = new ParallelUploads(remote, name, file.growing(), this::marks);
                Optional<Copy> copy = Optional.empty();
                try {
                    write(stream, format, file);
                    copy = local.publish(file, name, marks());
                } finally {
                    if (copy.isEmpty()) {
                        uploads.close();
                    }
                }
                return copy.map(published -> new Taken(published, marks(), uploads));
            }
        }
    }

    private void write(SnapshotStream stream, Format format, StagedFile file) {
        long size = stream.size();
        LongConsumer progress =
                done -> reporter.report(new BackupEvent.Progress(BackupEvent.Transfer.SAVING, done, size));
        try {
            String checksum = format.write(file, size, out -> stream.transferTo(out, progress));
            reporter.debug("The snapshot matches its checksum, " + checksum);
        } catch (IOException e) {
            throw Failure.cannot("write", local.path(name), e);
        }
    }

    /** This waits for the API server, so it is left until the stream has begun. */
    private Marks marks() {
        return new Marks(self.origin(tokenHash), self.cluster().get().extraMetadata());
    }
}
