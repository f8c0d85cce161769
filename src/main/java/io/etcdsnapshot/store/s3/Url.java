package io.etcdsnapshot.store.s3;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URL whose host may have underscores, as a container's name often does. {@link URI} finds no host in such a one.
 *
 * @param standIn the same URL with a letter for each underscore in the host, for libraries that want a URI
 */
record Url(URI standIn, String host) {
    private static final Pattern UNDERSCORED = Pattern.compile("[^/]*//(?:[^/]*@)?+([\\w.-]*_[\\w.-]*)");

    /** Empty unless it is an HTTP or HTTPS URL with a host. No reason is given, since that could quote a password. */
    static Optional<Url> parse(String text) {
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

    boolean hasUnderscore() {
        return host.contains("_");
    }

    boolean usesTls() {
        return standIn.getScheme().equals("https");
    }

    int port() {
        return standIn.getPort() > 0 ? standIn.getPort() : usesTls() ? 443 : 80;
    }

    String hostAndPort() {
        return host + (standIn.getPort() > 0 ? ":" + standIn.getPort() : "");
    }

    /** Without the user and the password. */
    @Override
    public String toString() {
        return standIn.getScheme() + "://" + hostAndPort();
    }
}
