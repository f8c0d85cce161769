package io.etcdsnapshot.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.tls.Trust;
import java.io.IOException;
import java.net.SocketException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.io.CloseMode;

/**
 * Tells a healthchecks service that a job has started, succeeded or failed. Whoever knows the URL can speak for the job,
 * so no message has more of it than the host.
 */
public final class Pinger {
    public enum Signal {
        START("/start"),
        SUCCESS(""),
        FAILURE("/fail");

        private final String suffix;

        Signal(String suffix) {
            this.suffix = suffix;
        }
    }

    /** For one ping, with its retries. Two fit into the time that an interrupted command has to clean up. */
    private static final Duration LIMIT = Duration.ofSeconds(4);

    private static final int ATTEMPTS = 3;
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final Url url;
    private final Host host;

    public Pinger(Secret url, Host host) {
        this.url = Url.parse(url.reveal().strip())
                .orElseThrow(() -> Failure.of("the ping URL is not an http:// or https:// URL with a host"));
        this.host = host;
    }

    /** Fails unless the service has taken it within the limit. */
    public void send(Signal signal) {
        try (Task<Integer> request = Task.start(() -> persist(target(signal)))) {
            int status = request.join(LIMIT)
                    .orElseThrow(() -> Failure.of(url + " did not answer within " + Text.duration(LIMIT)));
            if (status / 100 != 2) {
                throw Failure.of(url + " answered with HTTP " + status, "check the ping URL");
            }
        }
    }

    /** The suffix goes before the query, in which services take options. */
    private String target(Signal signal) {
        URI given = URI.create(url.standIn().toASCIIString());
        String path = signal == Signal.SUCCESS
                ? given.getRawPath()
                : given.getRawPath().replaceFirst("/+$", "") + signal.suffix;
        return (path.isEmpty() ? "/" : path) + (given.getRawQuery() == null ? "" : "?" + given.getRawQuery());
    }

    /** A ping that is lost raises a false alarm. */
    private int persist(String target) {
        for (int attempt = 1; ; attempt++, Interrupted.sleep(PAUSE)) {
            Attempt<Integer> answer = Attempt.of(() -> get(target));
            if (attempt == ATTEMPTS
                    || answer.value().filter(status -> status < 500).isPresent()) {
                return answer.orThrow();
            }
        }
    }

    private int get(String target) {
        var request = new BasicClassicHttpRequest("GET", address(url), target);
        url.login().ifPresent(login -> request.addHeader("Authorization", basic(login)));
        CloseableHttpClient client = client();
        try {
            return client.executeOpen(null, request, null).getCode();
        } catch (IOException e) {
            // A complaint about an answer may quote it, and an answer may quote the request.
            String why = e instanceof SocketException || e instanceof SSLException || e instanceof UnknownHostException
                    ? Causes.rootMessage(e)
                    : "what it sent is no HTTP answer";
            throw Failure.of(url + " cannot be reached (" + why + ")");
        } finally {
            client.close(CloseMode.IMMEDIATE); // The body is of no use, and may never end.
        }
    }

    private CloseableHttpClient client() {
        var connections = PoolingHttpClientConnectionManagerBuilder.create()
                .setTlsSocketStrategy(new DefaultClientTlsStrategy(
                        Trust.contextOf(Trust.system(host.environment())),
                        HostnameVerificationPolicy.CLIENT,
                        new DefaultHostnameVerifier()));
        var client = HttpClients.custom()
                .setConnectionManager(connections.build())
                .setDefaultRequestConfig(
                        RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
                .setUserAgent("etcd-snapshot")
                .disableCookieManagement()
                .disableContentCompression()
                .disableAutomaticRetries()
                // The page that a login sends us to would answer with 200.
                .disableRedirectHandling();
        Proxies.choose("", url, url.host(), host).ifPresent(proxy -> {
            var logins = new BasicCredentialsProvider();
            proxy.login()
                    .ifPresent(login -> logins.setCredentials(
                            new AuthScope(address(proxy)),
                            new UsernamePasswordCredentials(
                                    login.getKey(), login.getValue().reveal().toCharArray())));
            client.setProxy(address(proxy)).setDefaultCredentialsProvider(logins);
        });
        return client.build();
    }

    private static HttpHost address(Url url) {
        return new HttpHost(url.standIn().getScheme(), url.host(), url.standIn().getPort());
    }

    private static String basic(Map.Entry<String, Secret> login) {
        return "Basic "
                + Base64.getEncoder()
                        .encodeToString((login.getKey() + ":" + login.getValue().reveal()).getBytes(UTF_8));
    }
}
