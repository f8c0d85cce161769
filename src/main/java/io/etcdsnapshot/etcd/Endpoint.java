package io.etcdsnapshot.etcd;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An address of etcd.
 *
 * @param certifiedAs the name that its certificate must carry
 * @param socket the Unix socket that takes the place of the host and port
 */
public record Endpoint(boolean tls, String host, int port, String certifiedAs, Optional<Path> socket) {
    public static final String LOOPBACK = "127.0.0.1";
    public static final int DEFAULT_PORT = 2379;

    private static final int CONNECT_MILLIS = 1000;

    // java.net.URI finds no host in names with an underscore.
    private static final Pattern FORM =
            Pattern.compile("(?i)(?:(https?)://)?(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]*))(?::(\\d{1,5}))?/?");
    private static final Pattern SOCKET = Pattern.compile("unix(s)?:(?://)?+([^\\x00]*[^/\\x00])");

    public Endpoint(boolean tls, String host, int port) {
        this(tls, host, port, host, Optional.empty());
    }

    /** Reads a URL or a {@code host:port}; the second form takes TLS from {@code tlsByDefault}. */
    public static Optional<Endpoint> parse(String text, boolean tlsByDefault) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String host = requireNonNullElse(parts.group(2), parts.group(3));
        int port = parts.group(4) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(4));
        boolean tls = parts.group(1) == null ? tlsByDefault : parts.group(1).equalsIgnoreCase("https");
        return port > 0 && port <= 65535
                ? Optional.of(new Endpoint(tls, host.isEmpty() ? LOOPBACK : host, port))
                : Optional.empty();
    }

    /** As {@link #parse}, but also {@code unixs://PATH}, and {@code unix://PATH}, which leaves TLS open. */
    public static Optional<Endpoint> ofClientUrl(String text, boolean tlsByDefault) {
        Matcher parts = SOCKET.matcher(text);
        if (!namesSocket(text) || !parts.matches()) {
            return parse(text, tlsByDefault);
        }
        Path file = Path.of(parts.group(2));
        // As for etcdctl, the file's name stands for the host in the certificate.
        String name = file.getFileName().toString().replaceFirst(":\\d+$", "");
        String host = name.matches("\\p{Alnum}+([.-]\\p{Alnum}+)*") ? name : "localhost";
        return Optional.of(
                new Endpoint(parts.group(1) != null || tlsByDefault, host, DEFAULT_PORT, host, Optional.of(file)));
    }

    /** {@code unix:2379} is a host and a port. */
    public static boolean namesSocket(String text) {
        return text.matches("unixs?:(?!\\d+$).*");
    }

    /**
     * The ways to reach a local etcd that listens on these URLs: loopback first, and Unix sockets last.
     *
     * @param onNode where a path of etcd's lies for us
     */
    public static List<Endpoint> ofListener(String urls, UnaryOperator<Path> onNode) {
        return Text.commaSeparated(urls).stream()
                .flatMap(url -> ofClientUrl(url, !namesSocket(url)).stream())
                .map(listener -> listener.withSocketAt(onNode))
                .flatMap(Endpoint::waysIn)
                .distinct()
                .sorted(comparing((Endpoint way) -> way.socket.isPresent()).thenComparing(way -> !way.isLoopback()))
                .toList();
    }

    private Stream<Endpoint> waysIn() {
        // An address from etcd-arg may be missing from etcd's certificate, but loopback never is.
        var asLoopback = new Endpoint(tls, host, port, LOOPBACK, socket);
        if (socket.isPresent()) {
            return tls ? Stream.of(asLoopback, this) : Stream.of(this);
        }
        var loopback = new Endpoint(tls, LOOPBACK, port);
        return switch (host) {
            case LOOPBACK, "0.0.0.0" -> Stream.of(loopback);
            case "::" -> Stream.of(new Endpoint(tls, "::1", port), loopback);
            default -> Stream.of(this, asLoopback);
        };
    }

    public Endpoint withSocketAt(UnaryOperator<Path> place) {
        return new Endpoint(tls, host, port, certifiedAs, socket.map(place));
    }

    List<SocketAddress> resolve() {
        if (socket.isPresent()) {
            return List.of(UnixDomainSocketAddress.of(socket.get()));
        }
        try {
            return Stream.of(InetAddress.getAllByName(host))
                    .<SocketAddress>map(address -> new InetSocketAddress(address, port))
                    .toList();
        } catch (UnknownHostException e) {
            throw Failure.of(
                    "the host of etcd at " + this + " does not resolve",
                    "give its address with --endpoints",
                    new Outage(e));
        }
    }

    /** Whether anything accepts a connection there. It is closed again before any TLS or request. */
    public boolean isListening() {
        return Attempt.of(this::resolve).value().orElse(List.of()).stream().anyMatch(Endpoint::accepts);
    }

    private static boolean accepts(SocketAddress address) {
        try {
            if (address instanceof UnixDomainSocketAddress) {
                SocketChannel.open(address).close();
            } else {
                try (var socket = new Socket(Proxy.NO_PROXY)) {
                    socket.connect(address, CONNECT_MILLIS);
                }
            }
            return true;
        } catch (IOException | UnsupportedOperationException e) {
            Interrupted.check();
            return false;
        }
    }

    /** 0 for a socket. */
    public int clientPort() {
        return socket.isPresent() ? 0 : port;
    }

    public boolean isLoopback() {
        return host.equalsIgnoreCase("localhost") || host.equals("::1") || host.matches("127(\\.\\d+){3}");
    }

    public String authority(String name) {
        return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }

    @Override
    public String toString() {
        return socket.map(file -> (tls ? "unixs://" : "unix://") + file)
                .orElseGet(() -> (tls ? "https://" : "http://") + authority(host));
    }
}
