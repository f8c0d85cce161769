package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Stands before one member's peer port, and can shut out the connections of any other. */
final class PeerGate implements AutoCloseable {
    /** @param request its first bytes, in which a member gives its own peer URL */
    private record Link(Socket caller, Socket member, String request) {
        void close() {
            Programs.unchecked(() -> {
                try (caller;
                        member) {
                    return null;
                }
            });
        }
    }

    private final ServerSocket socket =
            Programs.unchecked(() -> new ServerSocket(Programs.freePort(), 50, InetAddress.getLoopbackAddress()));
    private final int memberPort = Programs.freePort();
    private final List<Link> links = new ArrayList<>();
    private Predicate<String> isShutOut = _ -> false;

    PeerGate() {
        Thread.ofVirtual().start(() -> {
            try {
                while (true) {
                    Socket caller = socket.accept();
                    Thread.ofVirtual().start(() -> serve(caller));
                }
            } catch (IOException _) {
                // The gate was closed.
            }
        });
    }

    /** What the member tells the others. */
    String url() {
        return "http://127.0.0.1:" + socket.getLocalPort();
    }

    String urlBehind() {
        return "http://127.0.0.1:" + memberPort;
    }

    synchronized void shutOut(Predicate<String> request) {
        isShutOut = request;
        links.stream().filter(link -> request.test(link.request())).forEach(Link::close);
    }

    private synchronized boolean admit(Link link) {
        return !isShutOut.test(link.request()) && links.add(link);
    }

    private void serve(Socket caller) {
        try (caller;
                var member = new Socket(InetAddress.getLoopbackAddress(), memberPort)) {
            byte[] first = new byte[4096];
            int length = Math.max(0, caller.getInputStream().read(first));
            if (admit(new Link(caller, member, new String(first, 0, length, UTF_8)))) {
                member.getOutputStream().write(first, 0, length);
                Thread.ofVirtual().start(() -> pass(member, caller));
                pass(caller, member);
            }
        } catch (IOException _) {
            // The member is down, and the caller will try again.
        }
    }

    private static void pass(Socket from, Socket to) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException _) {
            // One side hung up, or was shut out.
        }
    }

    @Override
    public void close() {
        var _ = Programs.unchecked(() -> {
            socket.close();
            return null;
        });
        shutOut(_ -> true);
    }
}
