package io.etcdsnapshot.http;

import io.etcdsnapshot.base.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URL whose host may have underscores, as a container's name often does. {@link URI} finds no host in such a one.
 *
 * @param standIn the same URL with a letter for each underscore in the host, for libraries that want a URI
 */
public record Url(URI standIn, String host) {
    private static final Pattern UNDERSCORED = Pattern.compile("[^/]*//(?:[^/]*@)?+([\\w.-]*_[\\w.-]*)");

    /** Empty unless it is an HTTP or HTTPS URL with a host. No reason is given, since that could quote a password. */
    public static Optional<Url> parse(String text) {
        Matcher name = UNDERSCORED.matcher(text);
        boolean underscored = name.lookingAt();
        try {
            var uri = new URI(
                    underscored
                            ? text.substring(0, name.start(1))
                                    + name.group(1).replace('_', 'x')
                                    + text.substring(name.end(1))
                            : text);
            boolean http = "http".equals(uri.getScheme()) || "https".equals(uri.getScheme());
            return http && uri.getHost() != null && uri.getPort() <= 65535
                    ? Optional.of(new Url(uri, underscored ? name.group(1) : uri.getHost()))
                    : Optional.empty();
        } catch (URISyntaxException _) {
            return Optional.empty();
        }
    }

    public boolean hasUnderscore() {
        return host.contains("_");
    }

    public boolean usesTls() {
        return standIn.getScheme().equals("https");
    }

    public int port() {
        return standIn.getPort() > 0 ? standIn.getPort() : usesTls() ? 443 : 80;
    }

    /** The user and the password, which is empty if there is none. */
    public Optional<Map.Entry<String, Secret>> login() {
        return Optional.ofNullable(standIn.getUserInfo())
                .map(both -> both.split(":", 2))
                .map(parts -> Map.entry(parts[0], new Secret(parts.length == 2 ? parts[1] : "")));
    }

    public String hostAndPort() {
        return host + (standIn.getPort() > 0 ? ":" + standIn.getPort() : "");
    }

    /** Without the user and the password. */
    @Override
    public String toString() {
        return standIn.getScheme() + "://" + hostAndPort();
    }
}
