package io.etcdsnapshot.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.JournalNode;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.testbed.Tunnel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways to reach a bucket and to be known there. */
class S3ConnectionIT {
    private final TestNode node = TestNode.of(EtcdServer.small());
    private final TestBucket bucket = Minio.plain().newBucket();
    private final Tool tool = node.tool().inProcess().with(bucket.flags());
    private final Tool keyless = node.tool().with(bucket.flagsWithoutKeys());

    @AutoClose
    private final HttpProxy proxy = new HttpProxy(Minio.plain().url(), _ -> HttpProxy.PASS);

    @Test
    void aServersConfigKeysWork() {
        node.configured("""
                etcd-s3: yes
                etcd-s3-endpoint: %s
                etcd-s3-insecure: "true"
                etcd-s3-bucket: %s
                etcd-s3-folder: prod
                etcd-s3-access-key: %s
                etcd-s3-timeout: 1m30s
                """.formatted(Minio.plain().url().substring(7), bucket.name(), Minio.USER));
        String name = node.tool()
                .withVariable("AWS_ACCESS_KEY_ID", "loses-to-the-file")
                .withVariable("AWS_SECRET_ACCESS_KEY", Minio.PASSWORD)
                .save();

        assertThat(bucket.keys()).containsExactly(name);
        assertThat(node.tool().inProcess().run("list", "--etcd-s3=false").out()).hasLineCount(2);
    }

    @Test
    void aPrivateCaIsTrustedOnlyWhenNamedOrSkipped() {
        Tool secure =
                node.tool().inProcess().with("list", Minio.overTls().newBucket().flags());
        String wrongName = Minio.overTls().url().replace("127.0.0.1", "localhost");
        String base64 = Base64.getEncoder()
                .encodeToString(Programs.read(Pki.SHARED.ca()).getBytes(UTF_8));

        // The CAs that are trusted by default are those of the program's own runtime.
        secure.asProcess().run("--s3-endpoint-ca=").failed(3, "certificate that we do not trust", "--s3-endpoint-ca");
        secure.run("--s3-endpoint-ca", new Pki().ca() + " " + base64).succeededCleanly();
        secure.withVariable("SSL_CERT_FILE", Pki.SHARED.ca())
                .run("--s3-endpoint-ca=")
                .succeededCleanly();
        secure.run("--s3-endpoint-ca", node.config).failed(3, "no certificates loaded");
        secure.run("--s3-endpoint", wrongName).failed(3, "certificate that we do not trust");
        secure.run("--s3-endpoint", wrongName, "--s3-endpoint-ca=", "--s3-skip-ssl-verify")
                .succeededCleanly();
        secure.run("--s3-endpoint", Minio.plain().url().substring(7)).failed(3, "--s3-insecure");
    }

    @Test
    void aHostWithAnUnderscoreHasItsCertificateChecked() throws IOException {
        TestBucket secure = Minio.overTls().newBucket();
        try (var tunnel = new Tunnel(URI.create(Minio.overTls().url()).getPort())) {
            Tool through = node.tool().inProcess().with(secure.flags(), "--s3-proxy", tunnel.url());

            // These are MinIO's words. It takes no such name, but can say so only after the handshake.
            through.asProcess()
                    .run("list", "--s3-endpoint=my_store:9000")
                    .failed(3, "Invalid Request (invalid hostname)");
            through.run("list", "--s3-endpoint=other_store:9000")
                    .failed(3, "https://other_store:9000", "certificate that we do not trust");
            through.run("list", "--s3-endpoint=my_store:9000", "--s3-endpoint-ca", new Pki().ca())
                    .failed(3, "certificate that we do not trust");
        }
    }

    @Test
    void aStoreOrProxyWithAnUnderscoreIsLookedUpByItsTrueName() {
        Path hosts = Programs.write(node.data.resolve("hosts"), "127.0.0.1 localhost my_store my_proxy\n");
        Path noDns = Programs.write(node.data.resolve("nsswitch.conf"), "hosts: files\n");
        Tool named = tool.afterMounting(
                "mount --bind %s /etc/hosts; mount --bind %s /etc/nsswitch.conf".formatted(hosts, noDns));

        // MinIO itself refuses such a name.
        try (var store = new HttpProxy("", (_, _) -> HttpProxy.Reply.of(200, "<ListBucketResult/>"))) {
            String endpoint = store.url().replace("127.0.0.1", "my_store");
            named.run("list", "--s3-endpoint", endpoint).succeededCleanly();
            assertThat(store.requests())
                    .map(request -> "http://" + request.header("Host"))
                    .containsOnly(endpoint);
        }
        named.run("list", "--s3-proxy", proxy.url().replace("127.0.0.1", "my_proxy"))
                .succeededCleanly();
        assertThat(proxy.requests()).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "path,store.test,store.test/b-1",
        "DNS,store.test,b-1.store.test/",
        "auto,store.test,store.test/b-1",
        "auto,127.0.0.1:9,127.0.0.1:9/b-1",
        "path,my_store:9000,my_store:9000/b-1",
        "dns,my_store,b-1.my_store/",
        "auto,oss.aliyun.test,b-1.oss.aliyun.test/"
    })
    void theLookupTypeShapesTheRequest(String type, String endpoint, String expected) {
        try (var recorder = new HttpProxy("", _ -> 403)) {
            tool.run(
                            "list",
                            "--s3-proxy",
                            recorder.url(),
                            "--s3-endpoint",
                            "http://" + endpoint,
                            "--s3-bucket=b-1",
                            "--s3-bucket-lookup-type",
                            type,
                            "--s3-session-token=a-token")
                    .exited(3);
            HttpProxy.Request request = recorder.requests().getFirst();
            assertThat(request.header("Host") + request.uri().getPath()).isEqualTo(expected);
            assertThat(request.header("X-Amz-Security-Token")).isEqualTo("a-token");
        }
    }

    @Test
    void theEnvironmentsProxyCarriesS3AndNothingElse() {
        Tool proxied = Stream.of("HTTP_PROXY", "HTTPS_PROXY", "https_proxy", "ALL_PROXY")
                .reduce(tool, (base, name) -> base.withVariable(name, proxy.url()), (_, last) -> last);
        node.in(ApiServer.fresh());

        proxied.withVariable("NO_PROXY", ".corp.test,127.0.0.0/8").save();
        proxied.save("--s3-proxy=none");
        assertThat(proxy.requests()).isEmpty();

        proxied.withVariable("NO_PROXY", ".corp.test").save("--s3-endpoint", "http://minio.test");
        assertThat(proxy.requests())
                .isNotEmpty()
                .allMatch(request -> request.header("Host").equals("minio.test"));
        assertThat(bucket.keys()).hasSize(3);
    }

    @Test
    void aProxyGetsItsPassword() {
        String login = "Basic " + Base64.getEncoder().encodeToString("me:p@ss-MARKER".getBytes(UTF_8));
        try (var guarded = new HttpProxy(
                Minio.plain().url(),
                request -> request.header("Proxy-Authorization").equals(login) ? HttpProxy.PASS : 407)) {
            assertThat(tool.asProcess().save("--s3-proxy", guarded.url().replace("//", "//me:p%40ss-MARKER@")))
                    .isIn(bucket.keys());
            tool.asProcess()
                    .run("list", "--debug", "--s3-proxy", guarded.url().replace("//", "//me:wrong-MARKER@"))
                    .failed(3, "proxy")
                    .neverSaid("MARKER");
        }
    }

    @Test
    void theSharedCredentialsFileIsReadWithItsProcess() {
        Path answer = Programs.write(
                node.data.resolve("answer.json"),
                "{\"Version\":1,\"AccessKeyId\":\"%s\",\"SecretAccessKey\":\"%s\"}"
                        .formatted(Minio.USER, Minio.PASSWORD));
        Programs.write(
                node.data.resolve(".aws/credentials"),
                "[default]\naws_access_key_id = %s\naws_secret_access_key = %s\n[other]\ncredential_process = cat %s\n"
                        .formatted(Minio.USER, Minio.PASSWORD, answer));
        Tool atHome = keyless.withVariable("HOME", node.data);

        assertThat(List.of(
                        atHome.save(),
                        atHome.withVariable("AWS_PROFILE", "other").save()))
                .isEqualTo(bucket.keys());
    }

    @Test
    void aCredentialsFileThatTheSdkCannotReadCostsNothingElse() {
        Path file = Programs.write(
                node.data.resolve(".aws/credentials"),
                "[default]\naws_access_key_id: %s\naws_secret_access_key: %s\n".formatted(Minio.USER, Minio.PASSWORD));
        Programs.write(node.data.resolve(".aws/config"), "not INI at all\n");
        Tool atHome = keyless.withVariable("HOME", node.data);
        String stored = atHome.save();

        Programs.write(file, "[default]\naws_secret_access_key MARKER\n");
        atHome.run("save", "--debug").failed(3, file.toString(), "line 2").neverSaid("MARKER");
        assertThat(node.files()).hasSize(2);
        assertThat(atHome.run("list", bucket.flags()).succeededCleanly().out()).contains(bucket.location(stored));
    }

    @Test
    void theMetadataServiceIsAskedOnlyWithoutKeys() {
        try (var silent = new HttpProxy("", _ -> {
            Interrupted.sleep(Duration.ofMinutes(5));
            return 500;
        })) {
            UnaryOperator<Tool> withStub = base -> base.withVariable("AWS_EC2_METADATA_SERVICE_ENDPOINT", silent.url())
                    .withVariable("AWS_EC2_METADATA_DISABLED", "false")
                    .withVariable("AWS_DEFAULTS_MODE", "auto");
            withStub.apply(tool).save();
            assertThat(silent.requests()).isEmpty();

            withStub.apply(keyless).run("save").failed(3, "no credentials were found");
            assertThat(silent.requests()).isNotEmpty();
        }
    }

    @Test
    void aContainersRoleAndAWebIdentityAreUsed() throws IOException {
        HttpServer issuer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 5);
        String url = "http://127.0.0.1:" + issuer.getAddress().getPort();
        issuer.createContext("/", exchange -> {
            String reply = exchange.getRequestMethod().equals("GET") ? """
                    {"AccessKeyId":"FROM-CONTAINER","SecretAccessKey":"s","Token":"t","Expiration":"2099-01-01T00:00:00Z"}""" : """
                    <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
                    <AccessKeyId>FROM-IDENTITY</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
                    <Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""";
            try (exchange) {
                exchange.sendResponseHeaders(200, reply.length());
                exchange.getResponseBody().write(reply.getBytes(UTF_8));
            }
        });
        issuer.start();
        try {
            Tool container = keyless.with("list", "--s3-proxy", proxy.url())
                    .withVariable("AWS_SHARED_CREDENTIALS_FILE", Programs.write(node.data.resolve("keys"), "no INI\n"))
                    .withVariable("AWS_CONTAINER_CREDENTIALS_FULL_URI", url + "/role");
            container.run().failed(3, "the container's role");
            container
                    .withVariable("AWS_WEB_IDENTITY_TOKEN_FILE", node.config)
                    .withVariable("AWS_ROLE_ARN", "arn:aws:iam::000000000000:role/backup")
                    .withVariable("AWS_REGION", "us-east-1")
                    .withVariable("AWS_ENDPOINT_URL_STS", url)
                    .run()
                    .failed(3, "the web identity");

            assertThat(proxy.requests())
                    .map(request -> request.header("Authorization").replaceFirst(".*Credential=([^/]*).*", "$1"))
                    .containsExactly("FROM-CONTAINER", "FROM-IDENTITY");
        } finally {
            issuer.stop(0);
        }
    }

    @Test
    void aRoleInTheConfigFileIsAssumedAndAProfileThatGivesNothingIsAnError() {
        List<String> user = bucket.minio().userAllowed(bucket.allow("s3:*"));
        Programs.write(node.data.resolve(".aws/config"), """
         [profile base]
         aws_access_key_id = %s
         aws_secret_access_key = %s
         [profile role]
         role_arn = arn:aws:iam::000000000000:role/backup
         source_profile = base
         region = us-east-1
         [profile idle]
         region = us-east-1
         """.formatted(user.get(1), user.get(3)));
        Tool atHome = keyless.withVariable("HOME", node.data)
                .withVariable("AWS_ENDPOINT_URL_STS", bucket.minio().url());

        assertThat(atHome.withVariable("AWS_PROFILE", "role").save("--s3-proxy", proxy.url()))
                .isIn(bucket.keys());
        assertThat(proxy.requests())
                .isNotEmpty()
                .noneMatch(request -> request.header("X-Amz-Security-Token").isEmpty());

        atHome.withVariable("AWS_PROFILE", "idle").run("list").failed(3, "AWS_PROFILE", "gave no credentials");
        atHome.withVariable("AWS_PROFILE", "typo").run("list").failed(3, "AWS_PROFILE", "does not exist");
    }

    @Test
    void aJournalLooksForCredentialsAgainAfterARefusal() {
        List<String> place = List.of("s3-endpoint: " + bucket.minio().url(), "s3-bucket: " + bucket.name());
        try (var etcd = EtcdServer.start("a").withKeys();
                var journal = new JournalNode("n1", etcd.flags(), new StoresConfig().with("offsite", place))) {
            Path answer = journal.machine.root.resolve("answer.json");
            journal.machine.write("home/.aws/credentials", "[default]\ncredential_process = cat " + answer + "\n");
            journal.start().awaitWords("no credentials were found");

            Programs.write(
                    answer,
                    "{\"Version\":1,\"AccessKeyId\":\"%s\",\"SecretAccessKey\":\"%s\"}"
                            .formatted(Minio.USER, Minio.PASSWORD));

            journal.awaitCaughtUp("offsite", etcd);
        }
    }
}
