package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.format.Recipients;
import io.etcdsnapshot.format.Tally;
import io.etcdsnapshot.format.Tee;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.KeysFile;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One snapshot on its way to remote stores, in each one's format. Each step follows the file before it as that grows, so
 * none can slow the stream from etcd, and stores that want the same step share it.
 */
public final class Shipment implements AutoCloseable {
    private static final Duration STOP_LIMIT = Duration.ofSeconds(2);

    /** @param keys none for a step that only compresses */
    private record Step(SnapshotName result, List<String> keys) {}

    @FunctionalInterface
    private interface Encoder {
        long encode(InputStream in, OutputStream out) throws IOException;
    }

    private final SnapshotName name;
    private final GrowingFile source;
    private final long plainSize;
    private final Stores stores;
    private final ScratchSpace scratch;
    private final Reporter reporter;
    private final Map<Step, ScratchFile> spools = new HashMap<>();
    private final List<Task<?>> tasks = new ArrayList<>();
    private boolean closed;

    /** @param name that of the source, which is not encrypted */
    public Shipment(
            SnapshotName name,
            GrowingFile source,
            long plainSize,
            Stores stores,
            ScratchSpace scratch,
            Reporter reporter) {
        this.name = name;
        this.source = source;
        this.plainSize = plainSize;
        this.stores = stores;
        this.scratch = scratch;
        this.reporter = reporter;
    }

    public SnapshotName nameIn(Store store) {
        return stores.formatOf(store).nameFor(name);
    }

    /** A store that encrypts is never given any file but the encrypted one. */
    public Copy sendTo(Store store, Marks marks, Optional<KeyBundle> keys) {
        StoreFormat terms = stores.formatOf(store);
        Optional<Recipients> recipients = terms.recipients().map(Supplier::get);
        SnapshotName packed = terms.compressed(name);
        GrowingFile file = recipients.isPresent() ? encrypted(packed, recipients.get()) : compressed(packed);
        Optional<KeysFile> sealed =
                keys.filter(_ -> terms.includesKeys()).map(bundle -> bundle.encryptTo(recipients.orElseThrow()));
        // The extra metadata describes the cluster in plain text, and is of use only where a server can restore.
        return store.put(
                nameIn(store),
                file,
                new Marks(marks.origin(), terms.isVerbatim() ? marks.metadata() : Map.of(), sealed));
    }

    private GrowingFile compressed(SnapshotName packed) {
        Format format = Format.of(packed).withLongMatching();
        return packed.equals(name)
                ? source
                : step(
                        new Step(packed, List.of()),
                        source,
                        format.largestSize(plainSize),
                        (in, out) -> Format.of(name)
                                .decode(in, plain -> format.encode(out, plainSize, into -> copy(plain, into))));
    }

    private GrowingFile encrypted(SnapshotName packed, Recipients recipients) {
        GrowingFile from = compressed(packed);
        return step(
                new Step(packed.with(Suffix.AGE), recipients.keys()),
                from,
                Recipients.largestSize(from.largestSize()),
                (in, out) -> recipients.encrypt(out, into -> copy(in, into)));
    }

    /** {@code transferTo} would take sixteen times the system calls. */
    private static long copy(InputStream in, OutputStream out) throws IOException {
        byte[] block = new byte[256 << 10];
        long size = 0;
        for (int count; (count = in.read(block)) >= 0; size += count) {
            out.write(block, 0, count);
        }
        return size;
    }

    private synchronized GrowingFile step(Step step, GrowingFile from, long largestSize, Encoder encoder) {
        if (closed) {
            throw Failure.of("the upload was called off");
        }
        ScratchFile spool = spools.get(step);
        if (spool == null) {
            // How far a zip will grow is unknown, but its scratch file gives way first.
            var claim = new ScratchSpace.Claim(stores.local().directory(), source::toCome);
            ScratchFile fresh = scratch.spool(
                    largestSize, Optional.of(claim).filter(_ -> Format.of(name).isPlain()), reporter);
            spools.put(step, fresh);
            tasks.add(Task.start(() -> fill(fresh, step, from, encoder)));
            return fresh.growing();
        }
        return spool.growing();
    }

    /** Whatever goes wrong fails the stores that wait for this step, and no others. */
    private boolean fill(ScratchFile spool, Step step, GrowingFile from, Encoder encoder) {
        boolean isStored = stores.remote().stream().map(this::nameIn).anyMatch(step.result()::equals);
        var tally = new Tally();
        try (InputStream in = from.follow()) {
            var _ = encoder.encode(in, isStored ? new Tee(spool, tally) : spool);
            spool.finishUnnamed(
                    from.summary().storedAs(isStored ? tally.digest() : Fingerprint.UNKNOWN.stored(), step.keys()));
            return true;
        } catch (IOException | RuntimeException | Error e) {
            spool.growing()
                    .fail(
                            e instanceof Failure known
                                    ? known
                                    : Failure.of("cannot make " + step.result() + ": " + Causes.rootMessage(e), e));
            spool.close();
            return false;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        tasks.forEach(task -> task.cancelAndWait(STOP_LIMIT));
        spools.values().forEach(ScratchFile::close);
    }
}
