package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.blob.Blob;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Label;
import io.etcdsnapshot.store.blob.LinkLimits;
import io.etcdsnapshot.store.blob.Payload;
import io.etcdsnapshot.testbed.BackEnds;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestBucket;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A new folder in a real MinIO, behind a proxy whose script a test can change. */
final class ScriptedFolder implements AutoCloseable {
    static final HttpProxy.Script HONEST = (_, server) -> server.get();

    static final int SMALL = 1000;

    /** Goes up in two parts. */
    static final int LARGE = (5 << 20) + 1;

    private static final TestBucket BUCKET = Minio.plain().newBucket();
    private static final Label LABEL = new Label(Label.Kind.COPY, Label.BYTES, Map.of(), Instant.EPOCH);

    private volatile HttpProxy.Script script = HONEST;
    private final HttpProxy proxy =
            new HttpProxy(Minio.plain().url(), (request, server) -> script.answer(request, server));
    private final Blobs blobs;
    final BlobFolder folder;

    ScriptedFolder() {
        this(S3Settings.DEFAULT_REGION);
    }

    ScriptedFolder(String region) {
        blobs = BackEnds.bucket(
                new Bucket(Minio.plain().url(), "", false, BUCKET.name(), "", region, "f-" + UUID.randomUUID(), false),
                proxy.url(),
                new S3Settings.Writing("", "", ""),
                Clock.systemUTC());
        folder = BackEnds.linked(StoreId.S3, blobs, LinkLimits.USUAL, Clock.systemUTC());
    }

    void follow(HttpProxy.Script next) {
        script = next;
    }

    List<HttpProxy.Request> requests() {
        return proxy.requests();
    }

    /** Uploads zeros that end in {@code last}. Returns false if the name is taken. */
    boolean upload(String name, int size, int last) {
        return upload(name, size, last, () -> {});
    }

    boolean upload(String name, int size, int last, Runnable afterTheParts) {
        byte[] content = new byte[size];
        content[size - 1] = (byte) last;
        return size == SMALL
                ? folder.create(name, Payload.of(content), LABEL)
                : folder.createInParts(name, size, LABEL, put -> {
                    put.accept(1, Payload.of(new byte[size - 1]));
                    put.accept(2, Payload.of(new byte[] {(byte) last}));
                    afterTheParts.run();
                });
    }

    void write(String name, String text) {
        folder.write(name, text.getBytes(UTF_8), LABEL);
    }

    byte[] range(String name, long offset, int length) {
        return folder.read(name, offset, length).orElseThrow();
    }

    byte[] whole(String name) {
        return Programs.unchecked(() -> folder.open(name).orElseThrow().readAllBytes());
    }

    List<String> names() {
        return folder.list("").stream().map(Blob::name).toList();
    }

    @Override
    public void close() {
        blobs.close();
        proxy.close();
    }
}
