package io.etcdsnapshot.etcd;

import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.SnapshotRequest;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.etcd.Chunks.Chunk;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.text.Text;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One snapshot on its way from etcd. The network thread decrypts and the caller's thread hashes and writes, with a
 * fixed number of messages between them, so memory does not grow with the database.
 */
public final class SnapshotStream implements SnapshotSource.Stream {
    private static final int MESSAGES_AHEAD = 128;
    /** The caller looks for messages this often. Waking it for each one would cost more than hashing it. */
    private static final Duration NAP = Duration.ofMillis(2);

    private final Endpoint endpoint;
    private final Duration idleLimit;
    private final Chunks chunks = new Chunks();
    private final Queue<Chunk> arrived = new ConcurrentLinkedQueue<>();
    private final ClientCall<SnapshotRequest, Chunk> call;
    private final Chunk first;
    private final long size;
    private volatile @Nullable Status end;
    private int taken;

    SnapshotStream(Channel channel, Endpoint endpoint, Duration idleLimit) {
        this.endpoint = endpoint;
        this.idleLimit = idleLimit;
        var method = MaintenanceGrpc.getSnapshotMethod();
        call = channel.newCall(
                method.toBuilder(method.getRequestMarshaller(), chunks).build(), CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(Chunk chunk) {
                        arrived.add(chunk);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        end = status;
                    }
                },
                new Metadata());
        call.sendMessage(SnapshotRequest.getDefaultInstance());
        call.halfClose();
        call.request(MESSAGES_AHEAD);
        first = next().orElseThrow(() -> unusable("it is empty"));
        size = first.blob().remaining() + first.remaining() + Checksum.LENGTH;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public Fingerprint transferTo(OutputStream out, LongConsumer progress) throws IOException {
        var checksum = new Checksum();
        long received = 0;
        for (var chunk = Optional.of(first); chunk.isPresent(); chunk = next()) {
            ByteBuffer blob = chunk.get().blob();
            int offset = blob.arrayOffset() + blob.position();
            checksum.update(blob.array(), offset, blob.remaining());
            out.write(blob.array(), offset, blob.remaining());
            received += blob.remaining();
            chunks.recycle(chunk.get());
            progress.accept(received);
        }
        if (received < size) {
            throw unusable("it ended after " + received + " of " + size + " bytes, before its checksum");
        }
        try {
            return checksum.verify();
        } catch (Damaged e) {
            throw unusable(Causes.message(e));
        }
    }

    boolean isUnderWay() {
        return end == null;
    }

    private Optional<Chunk> next() {
        if (++taken % (MESSAGES_AHEAD / 2) == 0) {
            call.request(MESSAGES_AHEAD / 2);
        }
        for (long start = System.nanoTime(); System.nanoTime() - start < idleLimit.toNanos(); Interrupted.sleep(NAP)) {
            // Read first: every message arrives before the end does.
            Status status = end;
            Optional<Chunk> chunk = Optional.ofNullable(arrived.poll());
            if (chunk.isPresent() || (status != null && status.isOk())) {
                return chunk;
            } else if (status != null) {
                throw new MemberFailed(Diagnosis.ofCall(status, endpoint));
            }
        }
        throw new MemberFailed(Failure.of(
                "etcd at " + endpoint + " sent nothing for " + Text.duration(idleLimit)
                        + " in the middle of the snapshot",
                "check that it is healthy, or raise --idle-timeout"));
    }

    private MemberFailed unusable(String why) {
        return new MemberFailed(Failure.of(
                "the snapshot from etcd at " + endpoint + " was discarded, because " + why,
                "try again, and check that member's disk if this repeats"));
    }

    @Override
    public void close() {
        call.cancel("done", null);
    }
}
