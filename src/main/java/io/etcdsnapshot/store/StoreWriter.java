package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Label;
import io.etcdsnapshot.store.blob.Payload;
import io.etcdsnapshot.store.blob.Transient;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** One copy on its way into a store. Its parts are read back from the file as that grows, so they take no memory. */
final class StoreWriter {
    /** What a link that drops may cost. S3 takes no part under 5 MiB, and some stores only parts of one size. */
    private static final long PART = 8 << 20;

    private static final int MOST_PARTS = 10_000;
    private static final int MOST_AT_ONCE = 4;

    /** Long enough for a cancelled upload to give up its parts. */
    private static final Duration ABORT_LIMIT = Duration.ofSeconds(6);

    private final StoreSite site;
    private final BlobFolder folder;
    private final Sidecars sidecars;
    private final SnapshotName name;
    private final GrowingFile content;
    private final Marks marks;
    private final Label label;
    private final Queue<String> warnings = new ConcurrentLinkedQueue<>();

    StoreWriter(StoreSite site, Sidecars sidecars, SnapshotName name, GrowingFile content, Marks marks) {
        this.site = site;
        this.folder = site.folder().forTransfer();
        this.sidecars = sidecars;
        this.name = name;
        this.content = content;
        this.marks = new Marks(site.asStored(marks.origin()), marks.metadata(), marks.keys());
        this.label = new Label(
                Label.Kind.COPY,
                Format.of(name).mediaType(),
                OriginTags.of(this.marks.origin()),
                site.clock().instant());
    }

    /** Returns the copy's size. A total that the operator has set counts from when the file is published. */
    long write() {
        Task<Boolean> upload = Task.start(this::upload);
        try {
            content.awaitPublished();
            if (!folder.await(upload)) {
                withdrawSummary();
                throw nameTaken();
            }
        } finally {
            upload.cancelAndWait(ABORT_LIMIT);
        }
        warnings.forEach(site.reporter()::warn);
        folder.tell(name.toString(), (blobs, path) -> blobs.confirmLock(path, label));
        return content.awaitPublished();
    }

    private boolean upload() {
        try (RandomAccessFile file = content.openUninterruptibly()) {
            site.place().admit(PlaceCheck.Use.WRITE);
            folder.abortLeftovers(); // One of this name would be in the way.
            // A directory may share its disk with the local copy, which comes first.
            long largest = folder.traits().isOnDisk() ? content.awaitPublished() : content.largestSize();
            long partSize = Math.max(PART, Math.ceilDiv(largest, MOST_PARTS));
            if (content.await(partSize + 1) <= partSize) {
                prepare();
                return folder.create(name.toString(), Payload.of(file, 0, content.awaitPublished()), label);
            }
            return folder.createInParts(name.toString(), largest, label, put -> {
                sendParts(file, partSize, put);
                prepare();
            });
        } catch (IOException e) {
            throw Failure.cannot("read", "the local snapshot", e);
        }
    }

    /** Parts go side by side only while they go quickly. On a thin link that would gain nothing, and a drop would cost them all. */
    private void sendParts(RandomAccessFile file, long partSize, BiConsumer<Integer, Payload> put) {
        var underWay = new ArrayDeque<Task<Duration>>();
        int widest = Math.min(MOST_AT_ONCE, folder.traits().parallelism());
        int width = 1;
        try {
            for (long offset = 0, length;
                    (length = Math.min(partSize, content.await(offset + partSize) - offset)) > 0;
                    offset += partSize) {
                while (underWay.size() >= width) {
                    boolean quick =
                            underWay.element().join().compareTo(folder.limits().quickPart()) < 0;
                    underWay.remove();
                    width = quick ? Math.min(width + 1, widest) : 1;
                }
                int number = (int) (offset / partSize) + 1;
                Payload part = Payload.of(file, offset, length);
                underWay.add(Task.start(() -> {
                    long start = System.nanoTime();
                    put.accept(number, part);
                    return Duration.ofNanos(System.nanoTime() - start);
                }));
            }
            underWay.forEach(Task::join);
        } finally {
            underWay.forEach(Task::close);
        }
    }

    /**
     * Stores what has to be there before the copy is. No crash may leave a suspect copy without its summary, and a server
     * that sees a snapshot records it at once, with whatever metadata it finds.
     */
    private void prepare() {
        Summary summary = content.summary()
                .beside(marks)
                .withOrigin(site.asStored(content.summary().origin()));
        // Some stores ignore the condition on the upload itself. Keys that may only write cannot look.
        if (unlessRefused(() -> folder.tags(name.toString()).isPresent())
                .value()
                .orElse(false)) {
            throw nameTaken();
        }
        switch (unlessRefused(() -> sidecars.claim(folder, name, summary, marks.origin()))) {
            case Attempt.Succeeded<Boolean>(var claimed) when !claimed -> throw nameTaken();
            case Attempt.Succeeded<Boolean> _ -> {}
            case Attempt.Failed<Boolean>(var failure)
            when !summary.suspicions().isEmpty() ->
                throw failure.within("a suspect snapshot is not uploaded without its summary");
            // The summary of an earlier attempt would speak against this copy.
            case Attempt.Failed<Boolean>(var failure) when hasASummary() -> throw failure;
            case Attempt.Failed<Boolean>(var failure) ->
                warnings.add(location() + " is stored without its summary: " + failure.sentence());
        }
        sidecars.putKeys(folder, name, marks);
        sidecars.putMetadata(name, marks).ifPresent(warnings::add);
        // A journal's bases lie in a folder within the store, and need no note.
        if (summary.suspicions().isEmpty() && folder.prefix().isEmpty()) {
            Attempt.failureOf(() -> new ClusterNotes(site, sidecars)
                            .add(summary.origin(), name.time().orElse(Instant.EPOCH)))
                    .ifPresent(failure -> site.reporter().debug(failure.sentence()));
        }
    }

    private boolean hasASummary() {
        return unlessRefused(() ->
                        folder.stat(site.layout().summaries(name).getFirst()).isPresent())
                .value()
                .orElse(false);
    }

    private static Attempt<Boolean> unlessRefused(Supplier<Boolean> step) {
        Attempt<Boolean> attempt = Attempt.of(step);
        attempt.failure().filter(Transient::cutsOff).ifPresent(failure -> {
            throw failure;
        });
        return attempt;
    }

    /** Another writer has taken the name since our summary was stored. One that says suspect stays, since that copy may have our bytes. */
    private void withdrawSummary() {
        Attempt.failureOf(() -> {
                    sidecars.forget();
                    if (!site.terms().appendOnly()
                            && sidecars.summary(name)
                                    .filter(there -> there.fingerprint()
                                                    .matches(content.summary().fingerprint())
                                            && there.suspicions().isEmpty())
                                    .isPresent()) {
                        sidecars.withdrawSummary(name);
                    }
                })
                .ifPresent(failure ->
                        site.reporter().warn("The metadata of " + location() + " may be left: " + failure.sentence()));
    }

    private String location() {
        return folder.location(name.toString());
    }

    private Failure nameTaken() {
        return Failure.of(
                "the store already has another snapshot at " + location() + ", which is left as it is",
                "give each cluster its own " + (site.id().isBuiltIn() ? "--" : "")
                        + folder.traits().folderKey());
    }
}
