package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.tls.Pem;
import io.etcdsnapshot.tls.Trust;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.NoopHostnameVerifier;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.ssl.SSLContexts;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Builds an S3 client that keeps to the part of the protocol which every store speaks. It neither retries nor limits a silence. */
final class Clients {
    private static final Duration CONNECT_LIMIT = Duration.ofSeconds(5);

    static S3Client build(
            Bucket bucket, String region, AwsCredentialsProvider credentials, Optional<Url> proxy, Host host) {

        boolean amazon = bucket.isAtAmazon();
        List<ExecutionInterceptor> interceptors = bucket.url().hasUnderscore()
                ? List.of(new Proofs(), WireBody.WATCHER, new SendTo(bucket.host(region)))
                : List.of(new Proofs(), WireBody.WATCHER);
        ProfileFile noProfile = ProfileFile.aggregator().build();
        var client = S3Client.builder()
                // The client closes an HTTP client only if it built that itself.
                .httpClientBuilder(http(bucket, proxy, host))
                .credentialsProvider(credentials)
                .region(Region.of(region))
                .forcePathStyle(!bucket.usesVirtualHost())
                .dualstackEnabled(amazon)
                .fipsEnabled(false)
                .disableS3ExpressSessionAuth(true)
                // The mode "auto", which the environment could choose, asks the metadata service.
                .defaultsMode(DefaultsMode.STANDARD)
                // Trailing checksums need aws-chunked bodies, which some stores reject or keep as content.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false).profileFile(noProfile))
                .overrideConfiguration(overrides -> overrides
                        .defaultProfileFile(noProfile)
                        // Without this the HTTP client offers an upgrade to TLS on plain GETs, which some proxies
                        // refuse.
                        .putHeader("Connection", "keep-alive")
                        .executionInterceptors(interceptors)
                        .retryStrategy(AwsRetryStrategy.doNotRetry()));
        return (amazon ? client : client.endpointOverride(bucket.url().standIn())).build();
    }

    /** Puts the true host in the stand-in's place, before the request is signed. */
    private record SendTo(String host) implements ExecutionInterceptor {
        @Override
        public SdkHttpRequest modifyHttpRequest(Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
            return context.httpRequest().toBuilder().host(host).build();
        }
    }

    private static Apache5HttpClient.Builder http(Bucket bucket, Optional<Url> proxy, Host host) {
        boolean needsTls = !bucket.insecure() || proxy.filter(Url::usesTls).isPresent();
        return Apache5HttpClient.builder()
                .connectionTimeout(CONNECT_LIMIT)
                .socketTimeout(Duration.ZERO)
                .useIdleConnectionReaper(false)
                .proxyConfiguration(proxyConfiguration(proxy))
                .dnsResolver(new SystemDefaultDnsResolver() {
                    @Override
                    public InetAddress[] resolve(String name) throws UnknownHostException {
                        // The SDK knows a proxy by its stand-in.
                        return super.resolve(proxy.map(Url::host).orElse(name));
                    }
                })
                .tlsSocketStrategy(needsTls ? tls(bucket, host) : Clients::refuseTls);
    }

    /** Stands in over plain HTTP, so that no time goes into loading the system's certificates. */
    private static SSLSocket refuseTls(Socket socket, String target, int port, Object attachment, Object context)
            throws IOException {
        throw new SSLException("this client was set up for plain HTTP");
    }

    private static TlsSocketStrategy tls(Bucket bucket, Host host) {
        try {
            if (bucket.skipVerify()) {
                SSLContext credulous = SSLContexts.custom()
                        .loadTrustMaterial(Trust.emptyStore(), (_, _) -> true)
                        .build();
                return new DefaultClientTlsStrategy(
                        credulous, HostnameVerificationPolicy.CLIENT, NoopHostnameVerifier.INSTANCE);
            }
            SSLContext context = Trust.contextOf(
                    bucket.ca().isBlank()
                            ? Trust.system(host.environment())
                            : Trust.only(authorities(bucket.ca(), host)));
            // The JDK checks the host name during the handshake, but refuses any that has an underscore.
            return bucket.url().hasUnderscore()
                    ? new DefaultClientTlsStrategy(
                            context, HostnameVerificationPolicy.CLIENT, new DefaultHostnameVerifier())
                    : new DefaultClientTlsStrategy(
                            context, HostnameVerificationPolicy.BUILTIN, NoopHostnameVerifier.INSTANCE);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static List<X509Certificate> authorities(String ca, Host host) {
        List<X509Certificate> found = ca.contains("-----BEGIN")
                ? Pem.certificates(ca.getBytes(UTF_8))
                : Stream.of(ca.strip().split(" +"))
                        .flatMap(item ->
                                fromBase64(item)
                                        .orElseGet(() -> Pem.certificates(SmallFiles.read(host.absolute(item))))
                                        .stream())
                        .toList();
        if (found.isEmpty()) {
            throw Failure.of(
                    "no certificates loaded from etcd-s3-endpoint-ca",
                    "give the path or the base64 text of a PEM file");
        }
        return found;
    }

    private static Optional<List<X509Certificate>> fromBase64(String item) {
        try {
            List<X509Certificate> found = Pem.certificates(Base64.getDecoder().decode(item.replaceAll("\\s", "")));
            // A short path such as /etc/ssl/ca is valid base64 too.
            return found.isEmpty() && item.length() < 256 ? Optional.empty() : Optional.of(found);
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static ProxyConfiguration proxyConfiguration(Optional<Url> proxy) {
        var configuration =
                ProxyConfiguration.builder().useSystemPropertyValues(false).useEnvironmentVariableValues(false);
        proxy.ifPresent(url -> {
            URI uri = url.standIn();
            configuration.endpoint(URI.create(uri.getScheme() + "://" + uri.getHost() + ":" + url.port()));
            url.login()
                    .ifPresent(login -> configuration
                            .username(login.getKey())
                            .password(login.getValue().reveal())
                            .preemptiveBasicAuthenticationEnabled(true));
        });
        return configuration.build();
    }

    private Clients() {}
}
