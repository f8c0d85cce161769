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
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/**
 * Tells a healthchecks service that a job has started, succeeded or failed. Whoever knows the URL can speak for the job,
 * so no message has more of it than the host.
 */
public final class Pinger {
    public enum Signal {
        START("/start", 1),
        SUCCESS("", 2),
        FAILURE("/fail", 3);

        private final String suffix;

        /** That of its word among the {@link #STATES}. */
        private final int place;

        Signal(String suffix, int place) {
            this.suffix = suffix;
            this.place = place;
        }
    }

    /** For one ping, with its retries. Two fit into the time that an interrupted command has to clean up. */
    private static final Duration LIMIT = Duration.ofSeconds(4);

    private static final int ATTEMPTS = 3;
    private static final Duration PAUSE = Duration.ofMillis(200);

    /** The words for the start, for success and for failure, where a service takes the state in the query. */
    private static final Pattern STATES = Pattern.compile("\\{([\\w.-]*)\\|([\\w.-]+)\\|([\\w.-]+)}");

    /** Healthchecks answers 200 even to a ping that it drops, and gives the reason behind its OK. */
    private static final Pattern DROPPED = Pattern.compile("OK \\((not found|rate limited)\\)\\s*");

    private static final int LONGEST_EXCUSE = 32;

    private record Answer(int status, String excuse) {}

    private final Secret template;
    private final Url url;
    private final Host host;

    public Pinger(Secret template, Host host) {
        this.template = template;
        this.url = urlWith("$2");
        this.host = host;
    }

    private Url urlWith(String state) {
        return Url.parse(STATES.matcher(template.reveal().strip()).replaceAll(state))
                .orElseThrow(() -> Failure.of(
                        "the ping URL is not an http:// or https:// URL with a host",
                        template.reveal().contains("{")
                                ? "braces take three words, of which only the first may be empty, as in {|up|down}"
                                : ""));
    }

    /** Fails unless the service has taken it within the limit. */
    public void send(Signal signal) {
        Optional<String> target = target(signal);
        if (target.isEmpty()) {
            return;
        }
        try (Task<Answer> request = Task.start(() -> persist(target.get()))) {
            Answer answer = request.join(LIMIT)
                    .orElseThrow(() -> Failure.of(url + " did not answer within " + Text.duration(LIMIT)));
            if (answer.status() / 100 != 2) {
                throw Failure.of(url + " answered with HTTP " + answer.status(), "check the ping URL");
            } else if (!answer.excuse().isEmpty()) {
                throw Failure.of(url + " has dropped it (" + answer.excuse() + ")", "check the ping URL");
            }
        }
    }

    /** Empty if the service has no word for it. A suffix goes before the query, in which services take options. */
    private Optional<String> target(Signal signal) {
        Matcher states = STATES.matcher(template.reveal());
        boolean placed = states.find();
        if (placed && states.group(signal.place).isEmpty()) {
            return Optional.empty();
        }
        URI given = URI.create(urlWith("$" + signal.place).standIn().toASCIIString());
        String path = placed || signal == Signal.SUCCESS
                ? given.getRawPath()
                : given.getRawPath().replaceFirst("/+$", "") + signal.suffix;
        return Optional.of(
                (path.isEmpty() ? "/" : path) + (given.getRawQuery() == null ? "" : "?" + given.getRawQuery()));
    }

    /** A ping that is lost raises a false alarm. */
    private Answer persist(String target) {
        for (int attempt = 1; ; attempt++, Interrupted.sleep(PAUSE)) {
            Attempt<Answer> answer = Attempt.of(() -> get(target));
            if (attempt == ATTEMPTS
                    || answer.value().filter(given -> given.status() < 500).isPresent()) {
                return answer.orThrow();
            }
        }
    }

    private Answer get(String target) {
        var request = new BasicClassicHttpRequest("GET", address(url), target);
        url.login().ifPresent(login -> request.addHeader("Authorization", basic(login)));
        CloseableHttpClient client = client();
        try {
            ClassicHttpResponse response = client.executeOpen(null, request, null);
            return new Answer(response.getCode(), excuseIn(response.getEntity()));
        } catch (IOException e) {
            // A complaint about an answer may quote it, and an answer may quote the request.
            String why = e instanceof SocketException || e instanceof SSLException || e instanceof UnknownHostException
                    ? Causes.rootMessage(e)
                    : "what it sent is no HTTP answer";
            throw Failure.of(url + " cannot be reached (" + why + ")");
        } finally {
            client.close(CloseMode.IMMEDIATE); // The body may never end.
        }
    }

    /** Only a body that is known to be short is read. */
    private static String excuseIn(@Nullable HttpEntity body) throws IOException {
        if (body == null || body.getContentLength() < 0 || body.getContentLength() > LONGEST_EXCUSE) {
            return "";
        }
        Matcher dropped = DROPPED.matcher(new String(body.getContent().readAllBytes(), UTF_8));
        return dropped.matches() ? dropped.group(1) : "";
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
