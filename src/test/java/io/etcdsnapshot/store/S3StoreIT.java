package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.store.s3.S3Store;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;

class S3StoreIT extends StoreContract {
    private final TestBucket bucket = Minio.plain().newBucket();

    @Override
    S3Store store() {
        var settings = new S3Settings(
                new Bucket(bucket.minio().url(), "", false, bucket.name(), "", "us-east-1", "prod", false),
                new S3Settings.Keys(new Secret(Minio.USER), new Secret(Minio.PASSWORD), new Secret("")),
                new Secret("none"),
                Duration.ofMinutes(1),
                new S3Settings.Writing("", "", ""));
        return new S3Store(
                settings,
                Host.current(),
                new Console(
                        OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false, Clock.systemUTC()));
    }

    @Override
    void plant(String path, byte[] content) {
        bucket.put(path, content);
    }

    @Override
    void plantMetadata(String name, String json) {
        plant(".metadata/" + name, json.getBytes(UTF_8));
    }

    @Override
    void save(String name, byte[] content) {
        Path file = Programs.write(Programs.newDirectory().resolve("file"), content);
        S3Store store = store();
        store.put(
                name,
                GrowingFile.whole(file, content.length),
                new Origin("k3s", "n1", "", TestNode.TOKEN_HASH),
                Map.of(),
                store.notesIn(file.getParent(), "n1"));
    }
}
