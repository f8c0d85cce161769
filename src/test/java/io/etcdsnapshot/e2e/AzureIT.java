package io.etcdsnapshot.e2e;

import static io.etcdsnapshot.testbed.StoresConfig.to;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.Azurite;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.JournalNode;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A named store in Azure Blob, against Microsoft's emulator. */
class AzureIT {
    private static final AgeKey KEY = AgeKey.generate();

    private final Azurite container = new Azurite();

    private static StoresConfig store(Object... lines) {
        return new StoresConfig().with("cloud", lines);
    }

    private static NodeWithStores site(EtcdServer etcd, Object... lines) {
        var site = new NodeWithStores(etcd).with(store(lines));
        site.machine.environment.putAll(Azurite.TRUST);
        return site;
    }

    @Test
    void aClusterThatIsDestroyedComesBackFromAnEncryptedStore() {
        StoresConfig config = store(container.withKey(), to(KEY));
        String keys;
        String name;
        try (var etcd = EtcdServer.start(EtcdServer.MEMBER).withKeys().grownBy(10)) {
            keys = etcd.keys();
            TestNode node = TestNode.of(etcd).configured(config.toString());
            name = node.tool()
                    .withVariable("SSL_CERT_FILE", Pki.SHARED.ca())
                    .run("save", "--debug")
                    .succeeded()
                    .neverSaid(Azurite.KEY)
                    .saved();
            assertThat(KEY.open(container.fetch(name + ".zst.age"), "zstd -d"))
                    .hasSameBinaryContentAs(node.snapshots.resolve(name));
            Programs.run("rm", "-r", node.data, etcd.dataDir()).succeeded();
        }

        Path bare = Programs.newDirectory();
        Tool tool = Tool.BARE
                .withVariable("SSL_CERT_FILE", Pki.SHARED.ca())
                .with(
                        "--config",
                        Programs.write(bare.resolve("config.yaml"), "distro: etcd\n" + config),
                        "--identity",
                        KEY.file());
        tool.run(
                        "download",
                        "azure://backups/" + container.name() + "/prod/" + name + ".zst.age",
                        "--to",
                        bare.resolve("db"),
                        "--keys",
                        bare.resolve("keys"))
                .succeeded();
        tool.run("restore", "latest", "--data-dir", bare.resolve("etcd"), "--yes")
                .succeeded();

        assertThat(bare.resolve("keys/token")).hasContent(TestNode.TOKEN);
        try (var restored = new EtcdServer(EtcdServer.MEMBER, bare.resolve("etcd"), true).ready()) {
            assertThat(restored.keys()).isEqualTo(keys);
        }
    }

    @Test
    void everyCommandWorksWithASharedAccessSignature() {
        String sas = container.sas("rwdl");
        NodeWithStores site = site(EtcdServer.small(), container.place(), "azure-sas: ?" + sas, "keep-last: 2");
        assertThat(site.run("doctor", "--debug")
                        .succeeded()
                        .neverSaid(sas.replaceFirst(".*sig=", ""))
                        .out())
                .containsPattern("cloud-delete +ok");
        assertThat(container.names()).isEmpty();

        site.save();
        String local = site.save("--store", "local");
        String newest = site.save("--prune");
        site.run("upload").succeededCleanly();
        site.run("prune").succeededCleanly();
        site.run("verify").succeededCleanly();
        site.run("status").succeededCleanly();
        assertThat(site.copies("--store", "cloud"))
                .containsExactly("cloud " + local + ".zst", "cloud " + newest + ".zst");

        site.run("delete", local, newest).succeededCleanly();
        assertThat(container.names()).contains(".metadata/" + TestNode.MARKER).allMatch(TestNode::isANote);
    }

    @Test
    void theJournalGoesThereToo() {
        try (var etcd = EtcdServer.start("a").withKeys();
                var node = new JournalNode("n1", etcd.flags(), store(container.withKey(), to(KEY)))) {
            node.machine.environment.putAll(Azurite.TRUST);
            try (Programs.Running journal =
                    node.tool().withVariable("SSL_CERT_FILE", Pki.SHARED.ca()).start("journal", "--flush=1m")) {
                node.awaitCaughtUp("cloud", etcd);
                etcd.put("/registry/later", "value");
                node.awaitCaughtUp("local", etcd);

                journal.signal("TERM").finish().exited(143).neverSaid("level=warning");
            }

            node.assertHolds(etcd, "--store", "cloud", "--identity", KEY.file());
        }
    }

    @Test
    void doctorNamesEachRightThatIsLacking() {
        NodeWithStores site = site(EtcdServer.small(), container.place(), "azure-sas: " + container.sas("r"));

        assertThat(site.run("doctor").exited(1).out())
                .containsPattern("cloud-list +FAIL")
                .containsPattern("cloud-put +FAIL")
                .containsPattern("cloud-get +ok")
                .containsPattern("cloud-delete +FAIL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            azure-key: TUFSS0VSTUFSS0VS                  | refused to
            azure-key: AccountName=a;AccountKey=MARKER== | not a connection string
            azure-container: absent                      | create it, or correct azure-container
            azure-endpoint: https://127.0.0.1:1/backups  | cannot be reached
            azure-endpoint: https://127.0.0.1/c?sig=MARKER | with no container or SAS
            azure-sas: sv=1&sig=MARKER                   | only one of them
            azure-folder: ../x                           | within the container
            s3-lock: 30d                                 | sets no locks there
            """)
    void aMistakeCostsOnlyItsOwnCopy(String line, String words) {
        NodeWithStores site = site(EtcdServer.small(), container.withKey(), line);

        site.run("save", "--debug").failed(3, "store cloud", words).neverSaid("MARKER", "TUFSS0VS", Azurite.KEY);
        site.run("doctor").exited(1).neverSaid("MARKER", "TUFSS0VS", Azurite.KEY);

        assertThat(site.node.files()).hasSize(1);
    }

    @Test
    void neitherOldVersionsNorAProxysPageAreTakenForAnEmptyStore() {
        site(EtcdServer.small(), container.withKey())
                .run("list", "--deleted")
                .failed(3, "--deleted works only in S3 buckets");

        try (var page =
                new HttpProxy("", (_, _) -> HttpProxy.Reply.of(200, "<html><body>Please log in</body></html>"))) {
            site(
                            EtcdServer.small(),
                            container.withKey(),
                            "azure-endpoint: " + page.url() + "/backups",
                            "link-timeout: 3s")
                    .run("list")
                    .failed(3, "something else answered");
        }
    }

    @Test
    void theMetadataServiceIsAskedOnlyForAnIdentityThatIsNamed() {
        String id = "00000000-0000-0000-0000-000000000001";
        long now = Instant.now().getEpochSecond();
        String token = Stream.of("{\"alg\":\"none\"}", """
                        {"aud":"https://storage.azure.com/","iss":"https://sts.windows.net/t/","iat":%d,"nbf":%1$d,"exp":%d}""".formatted(now - 60, now + 3600), "unsigned")
                .map(part -> Base64.getUrlEncoder().withoutPadding().encodeToString(part.getBytes(UTF_8)))
                .collect(joining("."));
        HttpProxy.Script service = (request, _) -> request.header("Metadata").equals("true")
                        && request.uri().getPath().equals("/metadata/identity/oauth2/token")
                        && request.uri()
                                .getQuery()
                                .equals("api-version=2018-02-01&resource=https://storage.azure.com/&client_id=" + id)
                ? HttpProxy.Reply.of(
                        200, "{\"access_token\":\"%s\",\"expires_on\":\"%d\"}".formatted(token, now + 3600))
                : HttpProxy.Reply.of(
                        400, "{\"error\":\"invalid_request\",\"error_description\":\"Identity not found\"}");
        try (var stub = new HttpProxy("", service)) {
            NodeWithStores site = site(EtcdServer.small(), container.place());
            site.machine.environment.put("AZURE_POD_IDENTITY_AUTHORITY_HOST", stub.url());
            site.run("save").failed(3, "azure-key or azure-sas or azure-managed-identity is needed");
            assertThat(stub.requests()).isEmpty();

            site.with(store(container.place(), "azure-managed-identity: system"))
                    .run("save")
                    .failed(3, "Identity not found");
            String name = site.with(store(container.place(), "azure-managed-identity: " + id))
                    .run("save", "--debug")
                    .succeeded()
                    .neverSaid(token)
                    .saved();

            assertThat(container.names()).contains(name + ".zst");
            site.run("verify").succeededCleanly();
        }
    }
}
