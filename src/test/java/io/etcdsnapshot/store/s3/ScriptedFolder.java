package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Reports;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.retries.api.BackoffStrategy;

/** A new folder in a real MinIO, behind a proxy whose script a test can change. */
final class ScriptedFolder implements AutoCloseable {
    static final HttpProxy.Script HONEST = (_, server) -> server.get();
    static final int SMALL = 1000;
    /** Goes up in two parts. */
    static final int LARGE = (16 << 20) + 1;

    static final Retries HASTY = new Retries(BackoffStrategy.retryImmediately());

    private static final TestBucket BUCKET = Minio.plain().newBucket();

    private volatile HttpProxy.Script script = HONEST;
    private final HttpProxy proxy =
            new HttpProxy(Minio.plain().url(), (request, server) -> script.answer(request, server));
    private final Path home = Programs.newDirectory();
    private final Connection connection;
    final Folder folder;

    ScriptedFolder() {
        this(S3Settings.DEFAULT_REGION, "", HASTY);
    }

    ScriptedFolder(String region, String encryption, Retries retries) {
        var settings = new S3Settings(
                new Bucket(Minio.plain().url(), "", false, BUCKET.name(), "", region, "f-" + UUID.randomUUID(), false),
                new S3Settings.Keys(new Secret(Minio.USER), new Secret(Minio.PASSWORD), new Secret("")),
                new Secret(proxy.url()),
                Duration.ofMinutes(2),
                new S3Settings.Writing(encryption, encryption.isEmpty() ? "" : "test-key", ""));
        connection = new Connection(
                settings, retries, new Host(Map.of(), home, home, home, false, Clock.systemUTC()), new Reports());
        folder = new Folder(connection);
    }

    void follow(HttpProxy.Script next) {
        script = next;
    }

    List<HttpProxy.Request> requests() {
        return proxy.requests();
    }

    /** Uploads zeros that end in {@code last}. */
    long upload(String name, int size, int last) {
        return upload(name, size, last, () -> {});
    }

    long upload(String name, int size, int last, Runnable beforeItAppears) {
        byte[] content = new byte[size];
        content[size - 1] = (byte) last;
        Path file = Programs.write(home.resolve("content"), content);
        var notes = new UploadNotes(home, "n1", connection.settings().bucket(), connection, new Reports());
        return folder.upload(
                SnapshotName.parse(name),
                GrowingFile.whole(file, Samples.summary(content, Origin.UNKNOWN)),
                Origin.UNKNOWN,
                notes,
                beforeItAppears);
    }

    List<String> names() {
        return folder.list("").stream().map(Folder::nameOf).toList();
    }

    @Override
    public void close() {
        connection.close();
        proxy.close();
    }
}
