package io.etcdsnapshot.etcd;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.text.Text;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.netty.channel.EventLoopGroup;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** One gRPC call to a program beside etcd, such as a KMS plugin, over its Unix socket. */
public final class LocalCall {
    public sealed interface Outcome {}

    public record Response(ByteString bytes) implements Outcome {}

    public record Refusal(String why) implements Outcome {}

    public record NoAnswer(String why) implements Outcome {}

    /** Leaves the messages to the caller. */
    public static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream message) {
            try {
                return message.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public static Outcome make(Path socket, String method, byte[] request, Duration limit) {
        var call = MethodDescriptor.newBuilder(new Bytes(), new Bytes())
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(method)
                .build();
        EventLoopGroup events = GrpcChannels.newEventLoop();
        ManagedChannel channel = GrpcChannels.to(events, UnixDomainSocketAddress.of(socket), "localhost")
                .usePlaintext()
                .build();
        try {
            CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(limit.toMillis(), TimeUnit.MILLISECONDS);
            return new Response(ByteString.copyFrom(ClientCalls.blockingUnaryCall(channel, call, options, request)));
        } catch (StatusRuntimeException e) {
            Interrupted.check();
            return outcomeOf(e.getStatus(), limit);
        } finally {
            channel.shutdownNow();
            var _ = events.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        }
    }

    /** Only a status that our own side has made has a cause. */
    private static Outcome outcomeOf(Status status, Duration limit) {
        if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
            return new NoAnswer("we waited " + Text.duration(limit));
        }
        Throwable cause = status.getCause();
        return cause == null
                ? new Refusal(requireNonNullElse(
                        status.getDescription(), status.getCode().name()))
                : new NoAnswer(Causes.rootMessage(cause));
    }

    private LocalCall() {}
}
