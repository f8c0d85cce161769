package io.etcdsnapshot.store.directory;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.os.Helper;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Label;
import io.etcdsnapshot.store.blob.Payload;
import io.etcdsnapshot.store.blob.Transient;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A directory that may be a mounted share, and so may hang. Only the helper process ever touches it. */
public final class ShareBlobs implements Blobs {
    /** All that the helper needs to know of it. */
    private record Share(String root, @Nullable Long reserve, String node) implements Serializable {
        DirectoryBlobs at(Instant now) {
            return new DirectoryBlobs(
                    Path.of(root),
                    root,
                    false,
                    new Headroom(Optional.ofNullable(reserve)),
                    node,
                    InstantSource.fixed(now));
        }
    }

    private interface Work<T> extends Function<DirectoryBlobs, T>, Serializable {}

    private interface Step extends Consumer<DirectoryBlobs>, Serializable {}

    /** In the helper, which keeps each open from one job to the next. */
    private static final Map<UUID, CompletableFuture<Staged>> STAGED = new ConcurrentHashMap<>();

    /** What is read in this time is passed on at once, so that a rate limit makes no bursts. */
    private static final long SLICE_NANOS = Duration.ofMillis(500).toNanos();

    private final Share share;
    private final Helper helper;
    private final Clock clock;

    public ShareBlobs(Path root, Headroom headroom, String node, Helper helper, Clock clock) {
        this.share = new Share(root.toString(), headroom.configured().orElse(null), node);
        this.helper = helper;
        this.clock = clock;
    }

    private <T> T ask(Work<T> work) {
        Share where = share;
        Instant now = clock.instant();
        try {
            return helper.run(() -> work.apply(where.at(now)));
        } catch (Failure e) {
            // That says nothing of the file.
            boolean gone = Causes.include(e, Helper.Gone.class)
                    || (e.getCause() != null && Symptom.SHARE_HAS_GONE.shows(e.getCause()));
            throw gone ? Transient.Kind.HUNG.of(e) : e;
        }
    }

    private void tell(Step step) {
        var _ = ask(directory -> {
            step.accept(directory);
            return true;
        });
    }

    /** An {@link Optional} cannot be sent. */
    private <T> Optional<T> find(Work<Optional<T>> work) {
        return ask(directory -> work.apply(directory).stream().toList()).stream()
                .findFirst();
    }

    /** Whether it is that directory, or lies below it, by whatever links and mounts. */
    public boolean liesIn(Path other) {
        String outer = other.toString();
        return ask(directory -> Trees.isInside(Path.of(outer), directory.root()));
    }

    @Override
    public Traits traits() {
        return DirectoryBlobs.TRAITS;
    }

    @Override
    public String location() {
        return share.at(Instant.EPOCH).location();
    }

    @Override
    public List<Blob> list(String folder, int enough) {
        return ask(directory -> directory.list(folder, enough));
    }

    @Override
    public Optional<Blob> stat(String path) {
        return find(directory -> directory.stat(path));
    }

    @Override
    public Optional<Map<String, String>> tags(String path) {
        return find(directory -> directory.tags(path));
    }

    @Override
    public Optional<InputStream> read(String path, long offset, long length) {
        return find(directory -> directory
                        .read(path, offset, length)
                        .map(in -> bytes(in, Math.min(length, RANGE), directory.file(path))))
                .map(ByteArrayInputStream::new);
    }

    private static byte[] bytes(InputStream in, long most, Object what) {
        try (in) {
            return Heartbeat.watching(in).readNBytes((int) most);
        } catch (IOException e) {
            throw Failure.cannot("read", what, e);
        }
    }

    private static byte[] bytes(Payload payload) {
        return bytes(payload.send(), payload.size(), "the snapshot");
    }

    @Override
    public boolean create(String path, Payload content, Label label) {
        if (label.kind() == Label.Kind.COPY) {
            return createInOnePart(path, content, label);
        }
        byte[] bytes = bytes(content);
        return ask(directory -> directory.create(path, Payload.of(bytes), label));
    }

    @Override
    public void replace(String path, Payload content, Label label) {
        byte[] bytes = bytes(content);
        tell(directory -> directory.replace(path, Payload.of(bytes), label));
    }

    @Override
    public Staged stage(String path, long largestSize, Label label) {
        UUID key = UUID.randomUUID();
        return new Staged() {
            // The first part opens the file, so that whoever gives up on that has something to release.

            @Override
            public void put(int number, Payload part) {
                if (number == 1) {
                    open(key, path, largestSize, label);
                }
                InputStream in = part.send();
                for (byte[] slice = slice(in); slice.length > 0; slice = slice(in)) {
                    append(key, number, slice);
                }
            }

            @Override
            public boolean commit() {
                return commitParts(key);
            }

            @Override
            public void release() {
                releaseParts(key);
            }
        };
    }

    private static byte[] slice(InputStream in) {
        var slice = new ByteArrayOutputStream();
        byte[] block = new byte[64 << 10];
        try {
            long start = System.nanoTime();
            for (int count;
                    (slice.size() == 0 || (slice.size() < RANGE && System.nanoTime() - start < SLICE_NANOS))
                            && (count = in.read(block)) >= 0; ) {
                slice.write(block, 0, count);
            }
            return slice.toByteArray();
        } catch (IOException e) {
            throw Failure.cannot("read", "the snapshot", e);
        }
    }

    private void open(UUID key, String path, long largestSize, Label label) {
        tell(directory -> {
            var opening = new CompletableFuture<Staged>();
            STAGED.put(key, opening);
            opening.complete(directory.stage(path, largestSize, label));
        });
    }

    private void append(UUID key, int number, byte[] slice) {
        tell(_ -> staged(key).put(number, Payload.of(slice)));
    }

    private boolean commitParts(UUID key) {
        return ask(_ -> staged(key).commit());
    }

    /** One that is still being opened goes as soon as it is open. */
    private void releaseParts(UUID key) {
        tell(_ -> {
            CompletableFuture<Staged> opening = STAGED.remove(key);
            if (opening != null) {
                var _ = opening.thenAccept(Staged::release);
            }
        });
    }

    private static Staged staged(UUID key) {
        return Optional.ofNullable(STAGED.get(key))
                .orElseThrow(() -> Helper.Gone.failure("has ended"))
                .join();
    }

    @Override
    public Removal delete(String path) {
        return ask(directory -> directory.delete(path));
    }

    @Override
    public boolean isOwn(String path) {
        return ask(directory -> directory.isOwn(path));
    }

    @Override
    public void abortLeftovers(String folder) {
        tell(directory -> directory.abortLeftovers(folder));
    }
}
