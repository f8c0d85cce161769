package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Log;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.etcd.Etcd;
import io.etcdsnapshot.etcd.SnapshotStream;
import io.etcdsnapshot.format.ZipWriter;
import io.etcdsnapshot.records.SnapshotRecord;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotNames;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.GrowingFile;
import io.etcdsnapshot.store.local.Headroom;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.local.StagedFile;
import io.etcdsnapshot.store.s3.UploadNotes;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;

/** Takes a snapshot: one pass from etcd to disk, with the upload following close behind. */
public final class Save {
    /** Long enough for a cancelled upload to give up its parts. */
    private static final Duration ABORT_LIMIT = Duration.ofSeconds(7);

    /**
     * What to save.
     *
     * @param prune whether to prune both stores; without it, only S3, and only if its count was set
     */
    public record Request(Policy policy, boolean compress, boolean prune) {}

    private record Taken(Copy snapshot, Optional<Task<Copy>> upload) {}

    private final Resources resources;
    private final Request request;
    private final LocalStore local;
    private final Log log;
    private final ChangeLog ledger;
    private final String tokenHash;
    /** The name of the latest attempt, for its failure record. */
    private String name;

    private Save(Resources resources, Request request) {
        this.resources = resources;
        this.request = request;
        this.local = resources.local();
        this.log = resources.log();
        this.ledger = new ChangeLog(log, false);
        this.tokenHash = resources.tokenHash();
        this.name = nameForNow();
    }

    public static Outcome run(Resources resources, Request request) {
        try (var _ = LockedChange.lockOnceEtcdIsUp(resources)) {
            return new Save(resources, request).run();
        }
    }

    private Outcome run() {
        local.create();
        local.sweep(request.policy().series(), node(), resources.clock().instant());
        switch (Attempt.of(() -> resources.askEtcd(this::takeUnderFreeName))) {
            case Attempt.Succeeded<Taken>(var taken) -> {
                ledger.saved(taken.snapshot());
                try {
                    ledger.record(SnapshotRecord.of(taken.snapshot(), node(), Optional.empty(), metadata(), tokenHash));
                    taken.upload()
                            .ifPresent(upload ->
                                    Uploads.finish(resources, ledger, name, metadata(), tokenHash, upload::join));
                } finally {
                    taken.upload().ifPresent(upload -> upload.cancelAndWait(ABORT_LIMIT));
                }
                prune();
            }
            case Attempt.Failed<Taken>(var failure) -> {
                ledger.failed(failure);
                ledger.record(SnapshotRecord.ofFailure(
                        SnapshotNames.withoutZip(name), node(), "", Optional.empty(), metadata(), failure));
            }
        }
        Reconcile.after(resources, ledger);
        return ledger.outcome();
    }

    private Taken takeUnderFreeName(Etcd etcd) {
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

    private String nameForNow() {
        Instant nearestSecond = resources.clock().instant().plusMillis(500).truncatedTo(ChronoUnit.SECONDS);
        return SnapshotNames.of(request.policy().series(), node(), nearestSecond, request.compress());
    }

    /** Empty if the name turned out to be taken. */
    private Optional<Taken> take(Etcd etcd) {
        Path path = local.path(name);
        Headroom headroom = resources.settings().headroom();
        try (SnapshotStream stream = etcd.snapshot()) {
            long size = stream.size();
            // What a zip will need is unknown, so for that the room is checked as it grows.
            headroom.require(local.directory(), request.compress() ? 0 : size);
            log.info("Saving etcd snapshot to " + path + " (" + Text.bytes(size) + " from " + etcd.endpoint() + ")");
            try (var file =
                    StagedFile.create(path, request.compress() ? ZipWriter.largestSizeFor(size) : size, headroom)) {
                Optional<Task<Copy>> upload =
                        resources.usesS3() ? Optional.of(startUpload(name, file.growing())) : Optional.empty();
                boolean published = false;
                try {
                    write(stream, file);
                    published = publish(file);
                } finally {
                    if (!published) {
                        upload.ifPresent(task -> task.cancelAndWait(ABORT_LIMIT));
                    }
                }
                Copy snapshot = Copy.found(Storage.LOCAL, name, local.location(name), file.size(), Instant.EPOCH);
                return published ? Optional.of(new Taken(snapshot, upload)) : Optional.empty();
            }
        }
    }

    private Task<Copy> startUpload(String key, GrowingFile file) {
        return Task.start(() -> {
            UploadNotes notes = resources.uploadNotes();
            notes.abortLeftovers();
            return resources.s3().put(key, file, resources.origin(tokenHash), metadata(), notes);
        });
    }

    private void write(SnapshotStream stream, StagedFile file) {
        long size = stream.size();
        LongConsumer progress = done -> log.progress("Saving", done, size);
        try {
            String checksum;
            if (request.compress()) {
                try (var zip = new ZipWriter(
                        file,
                        SnapshotNames.withoutZip(name),
                        SnapshotNames.timeOf(name).orElseThrow(),
                        size)) {
                    checksum = stream.transferTo(zip, progress);
                    zip.finish();
                }
            } else {
                checksum = stream.transferTo(file, progress);
            }
            log.debug("The snapshot matches its checksum, " + checksum);
        } catch (IOException e) {
            throw Failure.cannot("write", local.path(name), e);
        }
    }

    /** The sidecar goes first: a server that sees the snapshot records it at once, and never looks again. */
    private boolean publish(StagedFile file) {
        if (!tokenHash.isEmpty()) {
            file.markWith(tokenHash);
        }
        if (metadata().isEmpty()) {
            return file.publish();
        }
        try {
            Attempt.failureOf(() -> local.writeSidecar(name, metadata()))
                    .ifPresent(failure -> log.warn("The snapshot has no sidecar: " + failure.sentence()));
            return file.publish();
        } finally {
            local.removeOrphanedSidecar(name);
        }
    }

    /** A store whose new copy failed keeps all its old ones. */
    private void prune() {
        for (Storage storage : resources.storages()) {
            Policy policy = resources.completed(request.policy(), storage);
            boolean asked = request.prune()
                    || (storage == Storage.S3 && policy.s3Count().isPresent());
            if (asked && !ledger.hasFailed(storage)) {
                Prune.apply(resources, ledger, storage, policy, Set.of(name));
            }
        }
    }

    private Map<String, String> metadata() {
        return resources.facts().extraMetadata();
    }

    private String node() {
        return resources.node().name();
    }
}
