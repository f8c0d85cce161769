package io.etcdsnapshot.etcd;

import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcdsnapshot.os.Host;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.OpenSsl;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.logging.LogManager;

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
        // Netty's classes initialise each other in circles, on which two threads could deadlock. Here, only one gets
        // to.
        var _ = OpenSsl.isAvailable();
        var _ = NettyChannelBuilder.forAddress(new InetSocketAddress(0));
        var _ = MaintenanceGrpc.getStatusMethod();
    }

    /** All the work is done by the time that this can be called. */
    static void load() {}

    private final EventLoopGroup events = newEventLoop();

    private final Host host;

    GrpcChannels(Host host) {
        this.host = host;
    }

    ManagedChannel open(Endpoint endpoint, SocketAddress address, EtcdAccess.Tls tls, TlsEngine engine) {
        var channel =
                to(events, address, endpoint.authority(endpoint.certifiedAs().replace('_', '-')));
        return (endpoint.tls() ? channel.sslContext(engine.context(tls, host)) : channel.usePlaintext()).build();
    }

    static EventLoopGroup newEventLoop() {
        return new MultiThreadIoEventLoopGroup(
                1, Thread.ofPlatform().daemon().name("etcd").factory(), NioIoHandler.newFactory());
    }

    static NettyChannelBuilder to(EventLoopGroup events, SocketAddress address, String authority) {
        var channel = NettyChannelBuilder.forAddress(address)
                .eventLoopGroup(events)
                .directExecutor()
                .disableRetry()
                .flowControlWindow(FLOW_WINDOW)
                .overrideAuthority(authority);
        return address instanceof UnixDomainSocketAddress
                ? channel.channelFactory(NioDomainSocketChannel::new, UnixDomainSocketAddress.class)
                : channel.channelType(NioSocketChannel.class).withOption(ChannelOption.TCP_NODELAY, true);
    }

    @Override
    public void close() {
        var _ = events.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    }
}
