package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.store.s3.S3Store;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Reports;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestClock;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class S3StoreIT extends StoreContract {
    private final TestBucket bucket = Minio.plain().newBucket();
    private final TestClock clock = new TestClock(Instant.now());

    @AutoClose
    private final S3Store store = storeThrough("none");

    private S3Store storeThrough(String proxy) {
        var settings = new S3Settings(
                new Bucket(bucket.minio().url(), "", false, bucket.name(), "", "us-east-1", "prod", false),
                new S3Settings.Keys(new Secret(Minio.USER), new Secret(Minio.PASSWORD), new Secret("")),
                new Secret(proxy),
                Duration.ofMinutes(1),
                new S3Settings.Writing("", "", ""));
        Path home = Programs.newDirectory();
        return new S3Store(
                StoreId.S3,
                () -> settings,
                "n1",
                home,
                new Host(Map.of(), home, home, home, false, clock),
                new Reports());
    }

    @Override
    Store store() {
        return store;
    }

    @Override
    void plant(String path, byte[] content) {
        bucket.put(path, content);
    }

    @Override
    void plantMetadata(String name, String json) {
        plant(".metadata/" + name, json.getBytes(UTF_8));
    }

    @Test
    void aStoreThatDidNotAnswerIsLeftAloneForAMinuteAndThenUsedAgain() {
        plant("a", new byte[1]);
        var down = new AtomicBoolean(true);
        ToIntFunction<HttpProxy.Request> hangUpWhileDown = _ -> {
            if (down.get()) {
                throw new IllegalStateException("closes the connection with no reply");
            }
            return HttpProxy.PASS;
        };
        try (var proxy = new HttpProxy(bucket.minio().url(), hangUpWhileDown);
                S3Store flaky = storeThrough(proxy.url())) {
            assertThatThrownBy(flaky::list).hasMessageContaining("cannot be reached");
            down.set(false);
            assertThatThrownBy(flaky::list).hasMessageContaining("cannot be reached");

            clock.advance(CircuitBreaker.PAUSE);

            assertThat(flaky.list()).hasSize(1);
        }
    }
}
