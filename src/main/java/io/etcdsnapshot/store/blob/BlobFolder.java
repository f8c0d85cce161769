package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One folder of a back end, as the stores use it. Paths start here.
 *
 * @param link absent for the node's own disk, which is called directly
 * @param prefix empty, or ending in a slash
 */
public record BlobFolder(Blobs blobs, Optional<StoreLink> link, String prefix, StoreLink.Purpose purpose) {
    /** Tells our own blob from another writer's, when the answer to its creation was lost. */
    private static final String CREATION_TAG = "creation";

    public static BlobFolder direct(Blobs blobs) {
        return new BlobFolder(blobs, Optional.empty(), "", StoreLink.Purpose.ASK);
    }

    public static BlobFolder linked(Blobs blobs, StoreLink link) {
        return new BlobFolder(blobs, Optional.of(link), "", StoreLink.Purpose.ASK);
    }

    public BlobFolder within(String subfolder) {
        return new BlobFolder(blobs, link, prefix + subfolder, purpose);
    }

    /** For reading that version of a blob, in place of the current one. */
    public BlobFolder at(Blob version) {
        return new BlobFolder(blobs.at(version.version()), link, prefix, purpose);
    }

    /** The same, but each call sits out a link that drops. */
    public BlobFolder forTransfer() {
        return new BlobFolder(blobs, link, prefix, StoreLink.Purpose.TRANSFER);
    }

    public Blobs.Traits traits() {
        return blobs.traits();
    }

    public LinkLimits limits() {
        return link.map(StoreLink::limits).orElse(LinkLimits.USUAL);
    }

    public String location(String path) {
        return link.map(way -> way.worded(blobs::location)).orElseGet(blobs::location) + prefix + path;
    }

    public String address() {
        var _ = location("");
        return blobs.address() + prefix;
    }

    /** Has the next call go out, even if the store has just failed to answer. */
    public void tryAgain() {
        link.ifPresent(StoreLink::tryAgain);
    }

    <T> T send(StoreLink.Purpose why, long bytes, Function<Blobs, T> call) {
        return link.isPresent() ? link.get().send(why, bytes, () -> call.apply(blobs)) : call.apply(blobs);
    }

    /** Any call to the back end, which is given the whole path. */
    public <T> T ask(String path, BiFunction<Blobs, String, T> call) {
        return send(purpose, 0, _ -> call.apply(blobs, prefix + path));
    }

    public void tell(String path, BiConsumer<Blobs, String> call) {
        run(purpose, 0, () -> call.accept(blobs, prefix + path));
    }

    private void run(StoreLink.Purpose why, long bytes, Runnable call) {
        var _ = send(why, bytes, _ -> {
            call.run();
            return true;
        });
    }

    private Payload metered(Payload payload) {
        return link.map(way -> way.metered(payload)).orElse(payload);
    }

    public List<Blob> list(String subfolder) {
        return ask(subfolder, (from, folder) -> from.list(folder, Integer.MAX_VALUE));
    }

    public Optional<Blob> stat(String path) {
        return ask(path, Blobs::stat);
    }

    public Optional<Map<String, String>> tags(String path) {
        return ask(path, Blobs::tags);
    }

    public Blobs.Removal delete(String path) {
        return ask(path, Blobs::delete);
    }

    public Optional<InputStream> open(String path) {
        return link.isPresent()
                ? BlobInput.open(this, prefix + path, 0, Blobs.ALL)
                : blobs.read(prefix + path, 0, Blobs.ALL);
    }

    /** There are fewer bytes if the blob ends sooner. Empty if it is not there. */
    public Optional<byte[]> read(String path, long offset, int length) {
        return BlobInput.open(this, prefix + path, offset, length).map(in -> {
            try (in) {
                return in.readAllBytes();
            } catch (IOException e) {
                throw Failure.cannot("read", location(path), e);
            }
        });
    }

    /** Returns false, and changes nothing, if the path is taken. */
    public boolean create(String path, Payload content, Label label) {
        Label own = signed(label);
        return appear(path, own, content.size(), () -> blobs.create(prefix + path, metered(content), own));
    }

    public void replace(String path, byte[] content, Label label) {
        run(purpose, content.length, () -> blobs.replace(prefix + path, metered(Payload.of(content)), label));
    }

    /** Makes sure that the blob has this content. It replaces only what it must, since a bucket's policy may forbid that. */
    public void write(String path, byte[] content, Label label) {
        if (traits().isOnDisk() || !(create(path, Payload.of(content), label) || isShownToHold(path, content))) {
            replace(path, content, label);
        }
    }

    private boolean isShownToHold(String path, byte[] content) {
        return Attempt.of(() -> read(path, 0, content.length + 1)
                        .filter(there -> Arrays.equals(there, content))
                        .isPresent())
                .value()
                .orElse(false);
    }

    /** As {@link #create}, for whatever {@code fill} puts into a staged blob. */
    public boolean createInParts(
            String path, long largestSize, Label label, Consumer<BiConsumer<Integer, Payload>> fill) {
        Label own = signed(label);
        Blobs.Staged staged = ask(path, (to, whole) -> to.stage(whole, largestSize, own));
        try {
            fill.accept((number, part) -> run(purpose, part.size(), () -> staged.put(number, metered(part))));
            // A store may take minutes to join the parts.
            return appear(path, own, Math.min(largestSize, 8 << 20), staged::commit);
        } finally {
            cleanUp(staged::release);
        }
    }

    private static Label signed(Label label) {
        var tags = new TreeMap<>(label.tags());
        tags.put(CREATION_TAG, UUID.randomUUID().toString());
        return new Label(label.kind(), label.mediaType(), tags, label.time());
    }

    /** After an attempt whose answer was lost, the next finds the path taken, or the parts gone, by our own doing. */
    private boolean appear(String path, Label label, long bytes, BooleanSupplier creation) {
        var attempts = new AtomicInteger();
        Attempt<Boolean> made = Attempt.of(() -> send(purpose, bytes, _ -> {
            attempts.incrementAndGet();
            return creation.getAsBoolean();
        }));
        boolean inDoubt = attempts.get() > 1
                && !made.value().orElse(false)
                && made.failure().filter(Transient::cutsOff).isEmpty();
        if (!inDoubt) {
            return made.orThrow();
        }
        Attempt<Boolean> ours = Attempt.of(() -> isSignedAs(path, label));
        return ours.value().orElse(false) || made.orThrow() || ours.orThrow();
    }

    private boolean isSignedAs(String path, Label label) {
        return Objects.equals(
                tags(path).orElse(Map.of()).get(CREATION_TAG), label.tags().get(CREATION_TAG));
    }

    /** Waits for an upload, but no longer than the total that the operator has set. */
    public <T> T await(Task<T> upload) {
        return link.isPresent() ? link.get().awaitUpload(upload) : upload.join();
    }

    public void abortLeftovers() {
        cleanUp(() -> blobs.abortLeftovers(prefix));
    }

    /** Whatever is left, a later run finds. */
    private void cleanUp(Runnable call) {
        Interrupted.despite(() -> Attempt.failureOf(() -> run(StoreLink.Purpose.CLEAN_UP, 0, call)));
    }
}
