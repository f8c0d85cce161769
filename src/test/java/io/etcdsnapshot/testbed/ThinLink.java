package io.etcdsnapshot.testbed;

import io.etcdsnapshot.base.Interrupted;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A relay that lets only so many bytes a second go up to a server, and that drops when told to. */
public final class ThinLink implements AutoCloseable {
    /**
     * One outage.
     *
     * @param after so many bytes have gone up
     * @param silent whether it swallows all, or else hangs up
     */
    public record Drop(long after, Duration lasting, boolean silent) {}

    private static final int BLOCK = 16 << 10;

    private final ServerSocket listener = Programs.unchecked(ServerSocket::new);
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final long bytesPerSecond;
    private final Queue<Drop> drops;
    private long sent;
    private long due = System.nanoTime();
    private volatile boolean down;

    public ThinLink(int port, long bytesPerSecond, Drop... drops) throws IOException {
        this.bytesPerSecond = bytesPerSecond;
        this.drops = new ArrayDeque<>(List.of(drops));
        listener.setReceiveBufferSize(4 * BLOCK);
        listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    if (down) {
                        client.close();
                    } else {
                        Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                        sockets.addAll(List.of(client, server));
                        Thread.startVirtualThread(() -> pump(client, server, true));
                        Thread.startVirtualThread(() -> pump(server, client, false));
                    }
                }
            } catch (IOException _) {
                // Closed.
            }
        });
    }

    private void pump(Socket from, Socket to, boolean up) {
        try (from;
                to) {
            byte[] buffer = new byte[BLOCK];
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                if (up) {
                    pass(count);
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException _) {
            // One side has gone, and now so has the other.
        }
    }

    private synchronized void pass(int count) throws IOException {
        sent += count;
        if (!drops.isEmpty() && sent > drops.element().after()) {
            Drop drop = drops.remove();
            down = !drop.silent();
            if (down) {
                hangUp();
            }
            Interrupted.sleep(drop.lasting());
            hangUp();
            down = false;
        }
        due = Math.max(due, System.nanoTime() - 20_000_000) + count * 1_000_000_000L / bytesPerSecond;
        Interrupted.sleep(Duration.ofNanos(due - System.nanoTime()));
    }

    private void hangUp() throws IOException {
        for (Socket socket; (socket = sockets.poll()) != null; ) {
            socket.close();
        }
    }

    public synchronized long sent() {
        return sent;
    }

    public synchronized boolean hasDroppedAsTold() {
        return drops.isEmpty();
    }

    public int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        hangUp();
    }
}
