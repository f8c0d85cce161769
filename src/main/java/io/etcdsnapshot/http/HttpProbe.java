package io.etcdsnapshot.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.tls.ClientIdentity;
import io.etcdsnapshot.tls.Trust;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;

/** One GET, to see whether a server of the cluster is up. It sends no secret and uses no proxy. */
public final class HttpProbe {
    private static final int LIMIT_MILLIS = 2000;

    /** It has the first mebibyte of the body, if the status is 200. */
    public record Answer(int status, Map<String, List<String>> headers, String body) {
        public Optional<String> header(String name) {
            return headers.entrySet().stream()
                    .filter(header -> name.equalsIgnoreCase(header.getKey()))
                    .flatMap(header -> header.getValue().stream())
                    .findFirst();
        }
    }

    /** Empty unless it answers. Any name in its certificate will do, since the cluster's own are the only ones trusted. */
    public static Optional<Answer> get(String url, List<X509Certificate> trusted, Optional<ClientIdentity> identity) {
        try {
            var connection = (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
            if (connection instanceof HttpsURLConnection tls) {
                tls.setSSLSocketFactory(
                        Trust.contextOf(Trust.only(trusted), identity).getSocketFactory());
                tls.setHostnameVerifier((_, _) -> true);
            }
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(LIMIT_MILLIS);
            connection.setReadTimeout(LIMIT_MILLIS);
            try {
                int status = connection.getResponseCode();
                byte[] body = status == 200 ? connection.getInputStream().readNBytes(1 << 20) : new byte[0];
                return Optional.of(new Answer(status, connection.getHeaderFields(), new String(body, UTF_8)));
            } finally {
                connection.disconnect();
            }
        } catch (IOException | IllegalArgumentException e) {
            Interrupted.check();
            return Optional.empty();
        }
    }

    private HttpProbe() {}
}
