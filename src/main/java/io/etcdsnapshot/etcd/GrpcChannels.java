package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.tls.Pem;
import io.etcdsnapshot.tls.Trust;
import io.grpc.ManagedChannel;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.logging.LogManager;
import javax.net.ssl.SSLException;

/** Opens gRPC channels. They go straight to their address, whatever proxy the environment names. */
final class GrpcChannels implements AutoCloseable {
    /** Enough to keep a fast link busy, and the most that can pile up in memory when the disk is slow. */
    private static final int FLOW_WINDOW = 4 << 20;

    static {
        // gRPC logs to stderr through java.util.logging.
        LogManager.getLogManager().reset();
        if (System.getProperty("org.graalvm.nativeimage.imagecode") != null) {
            // A single binary has no BoringSSL beside it, and must not unpack one into /tmp.
            System.setProperty("io.netty.handler.ssl.noOpenSsl", "true");
        }
    }

    private final EventLoopGroup events = new MultiThreadIoEventLoopGroup(
            1, Thread.ofPlatform().daemon().name("etcd").factory(), NioIoHandler.newFactory());

    private final Host host;

    GrpcChannels(Host host) {
        this.host = host;
    }

    ManagedChannel open(Endpoint endpoint, EtcdAccess.Tls tls, InetAddress address) {
        var channel = NettyChannelBuilder.forAddress(new InetSocketAddress(address, endpoint.port()))
                .eventLoopGroup(events)
                .channelType(NioSocketChannel.class)
                .directExecutor()
                .disableRetry()
                .withOption(ChannelOption.TCP_NODELAY, true)
                .flowControlWindow(FLOW_WINDOW)
                .overrideAuthority(endpoint.authority(endpoint.certifiedAs().replace('_', '-')));
        return (endpoint.tls() ? channel.sslContext(context(tls)) : channel.usePlaintext()).build();
    }

    private SslContext context(EtcdAccess.Tls tls) {
        SslContextBuilder context = GrpcSslContexts.forClient();
        if (tls.skipVerify()) {
            context.trustManager(InsecureTrustManagerFactory.INSTANCE);
        } else {
            context.trustManager(tls.ca()
                    .map(file -> Trust.only(Pem.certificates(file)))
                    .orElseGet(() -> Trust.system(host.environment())));
        }
        tls.identity()
                .ifPresent(identity ->
                        context.keyManager(Pem.privateKey(identity.key()), Pem.certificates(identity.certificate())));
        try {
            return context.build();
        } catch (SSLException | IllegalArgumentException e) {
            throw Failure.of(
                    "the client certificate and key for etcd cannot be used (" + Causes.rootMessage(e) + ")",
                    "check --cert and --key",
                    e);
        }
    }

    @Override
    public void close() {
        var _ = events.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    }
}
