package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A proxy that answers every CONNECT with one loopback port, so that a TLS server can go by any name. */
public final class Tunnel implements AutoCloseable {
    private final ServerSocket listener =
            Programs.unchecked(() -> new ServerSocket(0, 50, InetAddress.getLoopbackAddress()));

    public Tunnel(int port) {
        Thread.ofVirtual().start(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    Thread.ofVirtual().start(() -> serve(client, port));
                }
            } catch (IOException _) {
                // Closed.
            }
        });
    }

    private static void serve(Socket client, int port) {
        try (client;
                var server = new Socket(InetAddress.getLoopbackAddress(), port)) {
            // The client sends nothing after its request until it has our answer, so buffering loses nothing.
            var request = new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII));
            if (request.lines().anyMatch(String::isEmpty)) {
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
                Thread.ofVirtual().start(() -> copy(server, client));
                copy(client, server);
            }
        } catch (IOException _) {
            // The client sees it as a closed connection.
        }
    }

    private static void copy(Socket from, Socket to) {
        try (to) {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException _) {
            // One side has hung up.
        }
    }

    public String url() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
