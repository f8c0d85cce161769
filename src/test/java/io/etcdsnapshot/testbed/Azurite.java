package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.sas.BlobContainerSasPermission;
import com.azure.storage.blob.sas.BlobServiceSasSignatureValues;
import com.azure.storage.common.StorageSharedKeyCredential;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.azure.AzureBlobs;
import io.etcdsnapshot.store.azure.AzureSettings;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.LinkLimits;
import io.etcdsnapshot.tls.Trust;
import java.io.ByteArrayInputStream;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Clock;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Microsoft's emulator of Azure Blob, on loopback. It speaks TLS, without which it takes no token. */
public final class Azurite {
    public static final String ACCOUNT = "backups";
    public static final String KEY =
            Base64.getEncoder().encodeToString("the key of the tests' account".getBytes(UTF_8));

    /** What makes the program trust it. */
    public static final Map<String, String> TRUST =
            Map.of("SSL_CERT_FILE", Pki.SHARED.ca().toString());

    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final Lazy<Integer> PORT = new Lazy<>(Azurite::start);

    private final BlobContainerClient container;

    /** Makes a container of one test's own. The tool is given its folder {@code prod}. */
    public Azurite() {
        container = new BlobServiceClientBuilder()
                .endpoint(endpoint(port()))
                .credential(new StorageSharedKeyCredential(ACCOUNT, KEY))
                .httpClient(new JdkHttpClientBuilder(HttpClient.newBuilder()
                                .proxy(HttpClient.Builder.NO_PROXY)
                                .sslContext(Trust.contextOf(Trust.system(TRUST))))
                        .build())
                .buildClient()
                .createBlobContainer("container-" + NUMBERS.incrementAndGet());
    }

    private static int start() {
        int port = Programs.freePort();
        Pki.Identity serving = Pki.SHARED.issue("/CN=azurite", Pki.KeyForm.SEC1, "IP:127.0.0.1", 365);
        Programs.Running process = Programs.start(
                Map.of("AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY),
                Programs.words(
                        "azurite-blob",
                        "--disableTelemetry",
                        "--skipApiVersionCheck",
                        "--silent",
                        "--inMemoryPersistence",
                        "--blobHost",
                        "127.0.0.1",
                        "--blobPort",
                        port,
                        "--oauth",
                        "basic",
                        "--cert",
                        serving.certificate(),
                        "--key",
                        serving.key()));
        Programs.awaitServer(process, () -> Programs.read(process.out()).contains("successfully listens"));
        return port;
    }

    public static int port() {
        return PORT.get();
    }

    public static String endpoint(int port) {
        return "https://127.0.0.1:" + port + "/" + ACCOUNT;
    }

    public String name() {
        return container.getBlobContainerName();
    }

    /** A store's keys, but for the login. */
    public List<String> place() {
        return List.of(
                "azure-account: " + ACCOUNT,
                "azure-container: " + name(),
                "azure-folder: prod",
                "azure-endpoint: " + endpoint(port()));
    }

    public List<String> withKey() {
        return Stream.concat(place().stream(), Stream.of("azure-key: " + KEY)).toList();
    }

    /** For permissions such as {@code rl}. */
    public String sas(String permissions) {
        return container.generateSas(new BlobServiceSasSignatureValues(
                OffsetDateTime.now(ZoneOffset.UTC).plusHours(1), BlobContainerSasPermission.parse(permissions)));
    }

    /** With {@code prod/} left off. */
    public List<String> names() {
        return container.listBlobs().stream()
                .map(BlobItem::getName)
                .map(name -> name.replaceFirst("^prod/", ""))
                .toList();
    }

    public Path fetch(String name) {
        return Programs.write(
                Programs.newDirectory().resolve(name),
                container.getBlobClient("prod/" + name).downloadContent().toBytes());
    }

    public void put(String name, byte[] content) {
        container
                .getBlobClient("prod/" + name)
                .getBlockBlobClient()
                .upload(new ByteArrayInputStream(content), content.length, true);
    }

    public Blobs backEnd() {
        Path home = Programs.newDirectory();
        return new AzureBlobs(
                new AzureSettings(
                        ACCOUNT,
                        Url.parse(endpoint(port())).orElseThrow(),
                        name(),
                        "prod/",
                        new AzureSettings.AccountKey(new Secret(KEY)),
                        LinkLimits.USUAL),
                new Host(TRUST, home, home, home, false, Clock.systemUTC()),
                new Reports());
    }
}
