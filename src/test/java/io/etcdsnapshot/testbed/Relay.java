package io.etcdsnapshot.testbed;

import io.etcdsnapshot.base.Interrupted;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Passes a server's bytes on, and can slow them or hold them, so that a test can act at a known point of a stream. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener =
            Programs.unchecked(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final AtomicLong allowance = new AtomicLong(Long.MAX_VALUE);
    private volatile Duration pause = Duration.ZERO;

    public Relay(int port) {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                    sockets.addAll(List.of(client, server));
                    Thread.startVirtualThread(() -> pump(client, server, false));
                    Thread.startVirtualThread(() -> pump(server, client, true));
                }
            } catch (IOException _) {
                // Closed.
            }
        });
    }

    private void pump(Socket from, Socket to, boolean metered) {
        try (from;
                to) {
            byte[] buffer = new byte[64 << 10];
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                if (metered) {
                    allowance.addAndGet(-count);
                    Programs.await("the relay's release", () -> allowance.get() > 0);
                    Interrupted.sleep(pause);
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException _) {
            // One side has gone, and now so has the other.
        }
    }

    public Relay holdingAfter(long bytes) {
        allowance.set(bytes);
        return this;
    }

    public Relay pausing(Duration betweenReads) {
        pause = betweenReads;
        return this;
    }

    public void awaitHold() {
        Programs.await("the stream to reach the hold", () -> allowance.get() <= 0);
    }

    public void release() {
        allowance.set(Long.MAX_VALUE);
    }

    public String url() {
        return "https://127.0.0.1:" + listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        release();
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
