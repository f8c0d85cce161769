package io.etcdsnapshot.testbed;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.SnapshotRequest;
import io.etcd.jetcd.api.SnapshotResponse;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.StatusResponse;
import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Ends a bad stream with a good status, which a real etcd cannot be made to do. */
public final class StubEtcd implements AutoCloseable {
    private static final int CHUNK = 32 << 10;

    private final Server server;

    /** Announces a snapshot of {@code size} bytes, and sends {@code bytes}. */
    public StubEtcd(byte[] bytes, int size) {
        var service = new MaintenanceGrpc.MaintenanceImplBase() {
            @Override
            public void status(StatusRequest request, StreamObserver<StatusResponse> reply) {
                reply.onNext(StatusResponse.newBuilder().setLeader(1).build());
                reply.onCompleted();
            }

            @Override
            public void snapshot(SnapshotRequest request, StreamObserver<SnapshotResponse> reply) {
                for (int at = 0; at < bytes.length; at += CHUNK) {
                    int length = Math.min(CHUNK, bytes.length - at);
                    reply.onNext(SnapshotResponse.newBuilder()
                            .setBlob(ByteString.copyFrom(bytes, at, length))
                            .setRemainingBytes(Math.max(0, size - 32 - at - length))
                            .build());
                }
                reply.onCompleted();
            }
        };
        server = Programs.unchecked(
                () -> NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                        .addService(service)
                        .build()
                        .start());
    }

    public String url() {
        return "http://127.0.0.1:" + server.getPort();
    }

    @Override
    public void close() {
        server.shutdownNow();
    }
}
