package io.etcdsnapshot.http;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Text;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Chooses a proxy by Go's rules, which is how the server beside us reads the same settings. */
public final class Proxies {
    /**
     * Empty if requests go straight to the host.
     *
     * @param configured a URL for every request, {@code none}, or empty to follow the environment
     * @param target the host that requests go to, which may have the bucket's name in front of the endpoint's
     */
    public static Optional<Url> choose(String configured, Url endpoint, String target, Host host) {
        if (configured.equalsIgnoreCase("none")) {
            return Optional.empty();
        } else if (!configured.isEmpty()) {
            return Optional.of(parse(configured, "--s3-proxy"));
        }
        String name = endpoint.usesTls() ? "HTTPS_PROXY" : "HTTP_PROXY";
        String noProxy = variable(host, "NO_PROXY").orElse("");
        if (isExempt(target, endpoint.port(), noProxy) || isExempt(endpoint.host(), endpoint.port(), noProxy)) {
            return Optional.empty();
        }
        return variable(host, name).map(url -> parse(url.contains("://") ? url : "http://" + url, name));
    }

    private static Optional<String> variable(Host host, String name) {
        return host.variable(name).or(() -> host.variable(name.toLowerCase(Locale.ROOT)));
    }

    private static Url parse(String url, String source) {
        return Url.parse(url)
                .orElseThrow(
                        () -> Failure.of(
                                source
                                        + " must be an http:// or https:// URL with a host, and with special characters in its password percent-encoded"));
    }

    public static Stream<Secret> passwordIn(String url) {
        return Pattern.compile("//[^:]*:(.+)@").matcher(url).results().map(found -> new Secret(found.group(1)));
    }

    public static boolean isExempt(String target, int port, String noProxy) {
        String host = target.toLowerCase(Locale.ROOT);
        Optional<InetAddress> address = literal(host);
        return host.equals("localhost")
                || address.filter(InetAddress::isLoopbackAddress).isPresent()
                || Text.commaSeparated(noProxy.toLowerCase(Locale.ROOT)).stream()
                        .anyMatch(entry -> covers(entry, host, port, address));
    }

    private static boolean covers(String entry, String host, int port, Optional<InetAddress> address) {
        if (entry.equals("*")) {
            return true;
        } else if (entry.matches(".+/\\d{1,3}")) {
            return address.filter(ip -> isInBlock(ip, entry)).isPresent();
        }
        String name = literal(entry).isPresent()
                ? entry
                : entry.replaceFirst(":" + port + "$", "").replaceFirst("^\\*\\.", ".");
        if (address.isPresent()) {
            return address.equals(literal(name));
        }
        return name.startsWith(".") ? host.endsWith(name) : host.equals(name) || host.endsWith("." + name);
    }

    private static boolean isInBlock(InetAddress address, String cidr) {
        int slash = cidr.lastIndexOf('/');
        byte[] bytes = address.getAddress();
        int hostBits = bytes.length * Byte.SIZE - Integer.parseInt(cidr.substring(slash + 1));
        return literal(cidr.substring(0, slash))
                .map(InetAddress::getAddress)
                .filter(block -> block.length == bytes.length
                        && new BigInteger(1, block)
                                        .xor(new BigInteger(1, bytes))
                                        .bitLength()
                                <= hostBits)
                .isPresent();
    }

    private static Optional<InetAddress> literal(String text) {
        try {
            return Optional.of(InetAddress.ofLiteral(text));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private Proxies() {}
}
