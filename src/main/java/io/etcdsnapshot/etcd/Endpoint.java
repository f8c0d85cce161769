package io.etcdsnapshot.etcd;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An address of etcd.
 *
 * @param certifiedAs the name that its certificate must carry
 */
public record Endpoint(boolean tls, String host, int port, String certifiedAs) {
    public static final String LOOPBACK = "127.0.0.1";
    public static final int DEFAULT_PORT = 2379;

    // java.net.URI finds no host in names with an underscore.
    private static final Pattern FORM =
            Pattern.compile("(?i)(?:(https?)://)?(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]*))(?::(\\d{1,5}))?/?");

    public Endpoint(boolean tls, String host, int port) {
        this(tls, host, port, host);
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

    /** The ways to reach a local etcd that listens on these URLs, loopback first. */
    public static List<Endpoint> ofListener(String urls) {
        List<Endpoint> listening = Text.commaSeparated(urls).stream()
                .flatMap(url -> parse(url, true).stream())
                .toList();
        List<Endpoint> ways = listening.stream()
                .flatMap(Endpoint::waysIn)
                .distinct()
                .sorted(comparing(way -> !way.isLoopback()))
                .toList();
        return ways;
    }

    private Stream<Endpoint> waysIn() {
        var loopback = new Endpoint(tls, LOOPBACK, port);
        return switch (host) {
            case LOOPBACK, "0.0.0.0" -> Stream.of(loopback);
            case "::" -> Stream.of(new Endpoint(tls, "::1", port), loopback);
            // An address from etcd-arg may be missing from etcd's certificate, but loopback never is.
            default -> Stream.of(this, new Endpoint(tls, host, port, LOOPBACK));
        };
    }

    public boolean isLoopback() {
        return host.equalsIgnoreCase("localhost") || host.equals("::1") || host.matches("127(\\.\\d+){3}");
    }

    public String authority(String name) {
        return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }

    @Override
    public String toString() {
        return (tls ? "https://" : "http://") + authority(host);
    }
}
