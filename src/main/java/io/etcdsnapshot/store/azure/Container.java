package io.etcdsnapshot.store.azure;

import com.azure.core.credential.AzureSasCredential;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpPipelineCallContext;
import com.azure.core.http.HttpPipelineNextPolicy;
import com.azure.core.http.HttpPipelineNextSyncPolicy;
import com.azure.core.http.HttpResponse;
import com.azure.core.http.ProxyOptions;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.core.http.policy.HttpPipelinePolicy;
import com.azure.core.util.Configuration;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.azure.storage.common.policy.RequestRetryOptions;
import com.azure.storage.common.policy.RetryPolicyType;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.http.Proxies;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.blob.Archived;
import io.etcdsnapshot.store.blob.Transient;
import io.etcdsnapshot.tls.Trust;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** Sends requests to one container, once each, and turns what goes wrong into a {@link Failure}. */
final class Container {
    private static final Duration CONNECT_LIMIT = Duration.ofSeconds(5);
    private static final Duration NO_LIMIT = Duration.ofDays(1);

    private final AzureSettings settings;
    private final Optional<Url> proxy;
    private final BlobContainerClient client;

    Container(AzureSettings settings, Host host, Reporter reporter) {
        // The SDK looks for a file below this directory, which a native image does not have.
        System.getProperties().putIfAbsent("java.home", "/dev/null");
        this.settings = settings;
        this.proxy = Proxies.choose("", settings.endpoint(), settings.endpoint().host(), host);
        var service = new BlobServiceClientBuilder()
                .endpoint(settings.endpoint().standIn().toString())
                .configuration(Configuration.NONE)
                .httpClient(http(proxy, host).build())
                .retryOptions(new RequestRetryOptions(RetryPolicyType.FIXED, 1, NO_LIMIT, null, null, null))
                .addPolicy(new OnlyAzuresAnswers());
        switch (settings.login()) {
            case AzureSettings.AccountKey(var key) ->
                service.credential(new StorageSharedKeyCredential(settings.account(), key.reveal()));
            case AzureSettings.Sas(var sas) -> service.credential(new AzureSasCredential(sas.reveal()));
            case AzureSettings.Identity identity -> service.credential(new ManagedIdentity(identity, host, reporter));
        }
        this.client = service.buildClient().getBlobContainerClient(settings.container());
    }

    private static JdkHttpClientBuilder http(Optional<Url> proxy, Host host) {
        var http = new JdkHttpClientBuilder(HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .sslContext(Trust.contextOf(Trust.system(host.environment()))))
                .configuration(Configuration.NONE)
                .connectionTimeout(CONNECT_LIMIT)
                .writeTimeout(Duration.ZERO)
                .responseTimeout(Duration.ZERO)
                .readTimeout(Duration.ZERO)
                // The SDK's own threads end at a signal, when a journal still has its last changes to send.
                .executor(Executors.newVirtualThreadPerTaskExecutor());
        proxy.ifPresent(url -> {
            var options = new ProxyOptions(
                    ProxyOptions.Type.HTTP, InetSocketAddress.createUnresolved(url.host(), url.port()));
            url.login()
                    .ifPresent(login -> options.setCredentials(
                            login.getKey(), login.getValue().reveal()));
            http.proxy(options);
        });
        return http;
    }

    /** A proxy's login page must not pass for an empty listing. */
    private static final class OnlyAzuresAnswers implements HttpPipelinePolicy {
        @Override
        public Mono<HttpResponse> process(HttpPipelineCallContext context, HttpPipelineNextPolicy next) {
            return next.process().map(OnlyAzuresAnswers::require);
        }

        @Override
        public HttpResponse processSync(HttpPipelineCallContext context, HttpPipelineNextSyncPolicy next) {
            return require(next.processSync());
        }

        private static HttpResponse require(HttpResponse response) {
            if (response.getStatusCode() < 300 && response.getHeaderValue(HttpHeaderName.X_MS_REQUEST_ID) == null) {
                response.close();
                throw Transient.Kind.BUSY.of(Failure.of(
                        "something else answered in Azure's place",
                        "check azure-endpoint, and any proxy in front of it"));
            }
            return response;
        }
    }

    /**
     * @param purpose what it is for, as in "failed to list blobs"
     * @param expected the error codes that give an empty result
     */
    <T> Optional<T> send(String purpose, Set<String> expected, Function<BlobContainerClient, T> request) {
        try {
            T result = request.apply(client);
            Heartbeat.current().run();
            return Optional.of(result);
        } catch (BlobStorageException e) {
            String code = Objects.toString(e.getErrorCode(), "HTTP " + e.getStatusCode());
            if (expected.contains(code)) {
                return Optional.empty();
            }
            throw refusal(purpose, code, e.getStatusCode());
        } catch (RuntimeException e) {
            Interrupted.check();
            // The SDK wraps what our own code has thrown within it.
            throw Causes.chain(e).stream()
                    .filter(Failure.class::isInstance)
                    .map(Failure.class::cast)
                    .findFirst()
                    .orElseGet(() -> silence(e));
        }
    }

    /** Azure's own message is left out, since it may repeat a signature. */
    private Failure refusal(String purpose, String code, int status) {
        String why = " (" + code + ")";
        String login = settings.login().key();
        if (code.equals("ContainerNotFound")) {
            return Failure.of(subject() + "does not exist" + why, "create it, or correct azure-container");
        } else if (code.equals("BlobArchived")) {
            return Archived.failure(
                    "a blob in " + settings.location(),
                    "have Azure rehydrate it first, as `az storage blob set-tier` does",
                    Failure.of(code));
        } else if (status == 401 || status == 403 || code.equals("InvalidAuthenticationInfo")) {
            return Failure.of(
                    subject() + "refused to " + purpose + why,
                    "check azure-account, that " + login
                            + " is right, current and allowed to, and this machine's clock");
        }
        Failure failure = Failure.of(
                subject() + "failed to " + purpose + why,
                status >= 500 ? "try again when the store is healthy" : "check the store's azure- keys");
        return Transient.BUSY_STATUSES.contains(status) ? Transient.Kind.BUSY.of(failure) : failure;
    }

    private Failure silence(RuntimeException e) {
        String cause = Causes.include(e, UnresolvedAddressException.class)
                ? "a host name does not resolve"
                : Causes.include(e, ConnectException.class) ? "no connection" : Causes.rootMessage(e);
        return Transient.unanswered(
                Causes.include(e, CertificateException.class)
                        ? Failure.of(
                                subject() + "has a certificate that we do not trust (" + cause + ")",
                                "add its CA to the system's, or name that in SSL_CERT_FILE",
                                e)
                        : Failure.of(
                                subject() + "cannot be reached"
                                        + proxy.map(url -> " through the proxy " + url.hostAndPort())
                                                .orElse("") + " (" + cause + ")",
                                "check azure-account and azure-endpoint",
                                e));
    }

    private String subject() {
        return "Azure container " + settings.container() + " at " + settings.endpoint() + " ";
    }
}
