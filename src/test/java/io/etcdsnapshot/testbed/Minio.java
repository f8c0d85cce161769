package io.etcdsnapshot.testbed;

import io.etcdsnapshot.base.Lazy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** A real MinIO on loopback. Tests look into it with mc, not with our own client. */
public final class Minio implements AutoCloseable {
    public static final String USER = "root-access-key";
    public static final String PASSWORD = "root-secret-key";

    private static final Lazy<Minio> PLAIN = new Lazy<>(() -> new Minio(Optional.empty(), Map.of()));
    private static final Lazy<Minio> TLS = new Lazy<>(() -> new Minio(
            Optional.of(Pki.SHARED.issue("/CN=minio", Pki.KeyForm.SEC1, "IP:127.0.0.1,DNS:my_store", 365)), Map.of()));
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private final int port = Programs.freePort();
    private final Path data = Programs.newDirectory();
    private final boolean tls;
    private final Programs.Running process;

    public Minio(Optional<Pki.Identity> identity, Map<String, String> settings) {
        tls = identity.isPresent();
        Path certificates = Programs.newDirectory();
        identity.ifPresent(serving -> {
            Programs.write(certificates.resolve("public.crt"), Programs.read(serving.certificate()));
            Programs.write(certificates.resolve("private.key"), Programs.read(serving.key()));
        });
        var environment = new HashMap<>(Map.of(
                "MINIO_ROOT_USER",
                USER,
                "MINIO_ROOT_PASSWORD",
                PASSWORD,
                "MINIO_UPDATE",
                "off",
                "MINIO_BROWSER",
                "off",
                "MINIO_KMS_SECRET_KEY",
                "test-key:" + Base64.getEncoder().encodeToString(new byte[32])));
        environment.putAll(settings);
        process = Programs.start(
                environment,
                Programs.words(
                        "minio",
                        "server",
                        "--quiet",
                        "--address",
                        "127.0.0.1:" + port,
                        "--certs-dir",
                        certificates,
                        data));
        Programs.awaitServer(process, () -> mc("ls", "m").exit() == 0);
    }

    public static Minio plain() {
        return PLAIN.get();
    }

    /** Its certificate is from a private CA, and for 127.0.0.1 and {@code my_store} alone. */
    public static Minio overTls() {
        return TLS.get();
    }

    /** The alias of this server is {@code m}. */
    public Result mc(Object... arguments) {
        return mcAt(url(), USER, PASSWORD, arguments);
    }

    /** As above, at any store and with any keys. */
    public static Result mcAt(String endpoint, String access, String secret, Object... arguments) {
        String url = endpoint.replace("//", "//" + access + ":" + secret + "@");
        return Programs.start(
                        Map.of("MC_HOST_m", url, "MC_UPDATE", "off"),
                        Programs.words(
                                "mc",
                                "--quiet",
                                "--insecure",
                                "--config-dir",
                                Programs.SCRATCH.resolve("mc"),
                                List.of(arguments)))
                .finish();
    }

    public TestBucket newBucket(String... options) {
        String name = "bucket-" + NUMBERS.incrementAndGet();
        mc("mb", List.of(options), "m/" + name).succeeded();
        return new TestBucket(this, name);
    }

    /** Makes a user with these policy statements, and returns the flags for its keys. */
    public List<String> userAllowed(String statements) {
        String user = "user-" + NUMBERS.incrementAndGet();
        Path policy = Programs.write(
                Programs.SCRATCH.resolve(user), "{\"Version\":\"2012-10-17\",\"Statement\":[" + statements + "]}");
        mc("admin", "user", "add", "m", user, user + "-secret").succeeded();
        mc("admin", "policy", "create", "m", user, policy).succeeded();
        mc("admin", "policy", "attach", "m", user, "--user", user).succeeded();
        return List.of("--s3-access-key", user, "--s3-secret-key", user + "-secret");
    }

    /** The parts of unfinished uploads, seen on the server's disk, since MinIO lists those only by exact key. */
    public List<Path> unfinishedParts() {
        return Programs.run("find", data.resolve(".minio.sys/multipart"), "-type", "f")
                .out()
                .lines()
                .map(Path::of)
                .filter(file -> file.getFileName().toString().matches("part\\.\\d+"))
                // A part that was in flight can land after the abort, in an upload that no longer exists.
                .filter(part -> Files.exists(part.getParent().resolveSibling("xl.meta")))
                .toList();
    }

    public String url() {
        return (tls ? "https" : "http") + "://127.0.0.1:" + port;
    }

    public int port() {
        return port;
    }

    public boolean usesTls() {
        return tls;
    }

    @Override
    public void close() {
        process.close();
    }
}
