package io.etcdsnapshot.etcd;

import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.SnapshotRequest;
import io.etcd.jetcd.api.SnapshotResponse;
import io.etcdsnapshot.node.Endpoint;
import io.etcdsnapshot.snapshot.Checksum;
import io.etcdsnapshot.snapshot.Damaged;
import io.etcdsnapshot.support.Causes;
import io.etcdsnapshot.support.Failure;
import io.etcdsnapshot.support.Interrupted;
import io.etcdsnapshot.support.Text;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/**
 * One snapshot on its way from etcd. The network thread decrypts and the caller's thread hashes and writes, with a
 * fixed number of messages between them, so memory does not grow with the database.
 */
public final class SnapshotStream implements AutoCloseable {
    /** etcd sends 32 KiB a message. */
    private static final int MESSAGES_AHEAD = 128;

    private static final int BLOCK = 256 << 10;

    private sealed interface Arrival {}

    private record Chunk(SnapshotResponse message) implements Arrival {}

    private record End(Status status) implements Arrival {}

    private final Endpoint endpoint;
    private final Duration idleLimit;
    private final ClientCall<SnapshotRequest, SnapshotResponse> call;
    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
    private final SnapshotResponse first;
    private int taken;

    SnapshotStream(Channel channel, Endpoint endpoint, Duration idleLimit) {
        this.endpoint = endpoint;
        this.idleLimit = idleLimit;
        call = channel.newCall(MaintenanceGrpc.getSnapshotMethod(), CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(SnapshotResponse message) {
                        arrivals.add(new Chunk(message));
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        arrivals.add(new End(status));
                    }
                },
                new Metadata());
        call.sendMessage(SnapshotRequest.getDefaultInstance());
        call.halfClose();
        call.request(MESSAGES_AHEAD);
        first = next().orElseThrow(() -> unusable("it is empty"));
    }

    /** The size that etcd announced, with the checksum that follows the database. */
    public long size() {
        return first.getBlob().size() + first.getRemainingBytes() + Checksum.LENGTH;
    }

    /** Writes the whole snapshot, and returns its checksum in hex only if that holds. */
    public String transferTo(OutputStream out, LongConsumer progress) throws IOException {
        var checksum = new Checksum(out);
        var blocks = new BufferedOutputStream(checksum, BLOCK);
        long received = 0;
        for (var message = Optional.of(first); message.isPresent(); message = next()) {
            message.get().getBlob().writeTo(blocks);
            received += message.get().getBlob().size();
            progress.accept(received);
        }
        blocks.flush();
        if (received < size()) {
            throw unusable("it ended after " + received + " of " + size() + " bytes, before its checksum");
        }
        try {
            return checksum.verify();
        } catch (Damaged e) {
            throw unusable(Causes.message(e));
        }
    }

    private Optional<SnapshotResponse> next() {
        if (++taken % (MESSAGES_AHEAD / 2) == 0) {
            call.request(MESSAGES_AHEAD / 2);
        }
        try {
            return switch (arrivals.poll(idleLimit.toNanos(), TimeUnit.NANOSECONDS)) {
                case Chunk(var message) -> Optional.of(message);
                case End(var status) when status.isOk() -> Optional.empty();
                case End(var status) -> throw new MemberFailed(Diagnosis.ofCall(status, endpoint));
                case null ->
                    throw new MemberFailed(
                            Failure.of(
                                    "etcd at " + endpoint + " sent nothing for " + Text.duration(idleLimit)
                                            + " in the middle of the snapshot; check that it is healthy, or raise --idle-timeout"));
            };
        } catch (InterruptedException e) {
            throw Interrupted.now();
        }
    }

    private MemberFailed unusable(String why) {
        return new MemberFailed(Failure.of("the snapshot from etcd at " + endpoint + " was discarded, because " + why
                + "; try again, and check that member's disk if this repeats"));
    }

    @Override
    public void close() {
        call.cancel("done", null);
    }
}
