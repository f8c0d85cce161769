package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.etcdsnapshot.etcd.LocalCall;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** A KMS v2 plugin on a Unix socket. It keeps each key, and gives it back only for its ticket, its id and its annotation. */
public final class KmsServer implements AutoCloseable {
    private static final String SERVICE = "v2.KeyManagementService";
    private static final String KEY_ID = "key-1";
    private static final Stored.Message ANNOTATION =
            Stored.message().text(1, "version.kms.example.com").text(2, "1");

    public final Path socket = Programs.newDirectory().resolve("kms.sock");

    private final Map<ByteString, ByteString> keys = new ConcurrentHashMap<>();
    private final AtomicInteger decryptions = new AtomicInteger();
    private final EventLoopGroup events = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final Server server = Programs.unchecked(() -> NettyServerBuilder.forAddress(
                    UnixDomainSocketAddress.of(socket))
            .channelType(NioServerDomainSocketChannel.class)
            .bossEventLoopGroup(events)
            .workerEventLoopGroup(events)
            .addService(ServerServiceDefinition.builder(SERVICE)
                    .addMethod(method(
                            "Status",
                            _ -> Stored.message().text(1, "v2").text(2, "ok").text(3, KEY_ID)))
                    .addMethod(method("Encrypt", this::encrypt))
                    .addMethod(method("Decrypt", this::decrypt))
                    .build())
            .build()
            .start());

    private Stored.Message encrypt(UnknownFieldSet request) {
        String ticket = UUID.randomUUID().toString();
        keys.put(ByteString.copyFromUtf8(ticket), field(request, 1));
        return Stored.message().text(1, ticket).text(2, KEY_ID).bytes(3, ANNOTATION.build());
    }

    private Stored.Message decrypt(UnknownFieldSet request) {
        decryptions.incrementAndGet();
        ByteString key = keys.get(field(request, 1));
        if (key == null
                || field(request, 2).isEmpty()
                || !field(request, 3).toString(UTF_8).equals(KEY_ID)
                || !field(request, 4).equals(ByteString.copyFrom(ANNOTATION.build()))) {
            throw Status.NOT_FOUND.withDescription("no such key").asRuntimeException();
        }
        return Stored.message().bytes(1, key.toByteArray());
    }

    private static ByteString field(UnknownFieldSet message, int number) {
        return message.getField(number).getLengthDelimitedList().stream()
                .findFirst()
                .orElse(ByteString.EMPTY);
    }

    private static ServerMethodDefinition<byte[], byte[]> method(
            String name, Function<UnknownFieldSet, Stored.Message> answer) {
        return ServerMethodDefinition.create(
                MethodDescriptor.newBuilder(new LocalCall.Bytes(), new LocalCall.Bytes())
                        .setType(MethodDescriptor.MethodType.UNARY)
                        .setFullMethodName(SERVICE + "/" + name)
                        .build(),
                ServerCalls.asyncUnaryCall((request, response) -> {
                    try {
                        response.onNext(answer.apply(Programs.unchecked(() -> UnknownFieldSet.parseFrom(request)))
                                .build());
                        response.onCompleted();
                    } catch (StatusRuntimeException e) {
                        response.onError(e);
                    }
                }));
    }

    public int decryptions() {
        return decryptions.get();
    }

    /** As when a key is destroyed in the KMS. */
    public void forgetKeys() {
        keys.clear();
    }

    @Override
    public void close() {
        Programs.unchecked(() -> server.shutdownNow().awaitTermination(1, TimeUnit.MINUTES));
        var _ = events.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    }
}
