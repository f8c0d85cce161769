package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.BackEnds;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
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
    private final Blobs blobs = BackEnds.bucket(bucket, "none", clock);

    private final Store store = BackEnds.store(StoreId.S3, blobs, Layout.BUCKET, clock);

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
                Blobs behind = BackEnds.bucket(bucket, proxy.url(), clock)) {
            Store flaky = BackEnds.store(StoreId.S3, behind, Layout.BUCKET, clock);
            assertThatThrownBy(flaky::list).hasMessageContaining("cannot be reached");
            down.set(false);
            assertThatThrownBy(flaky::list).hasMessageContaining("cannot be reached");

            clock.advance(CircuitBreaker.PAUSE);

            assertThat(flaky.list()).hasSize(1);
        }
    }

    private static final Origin US = new Origin("k3s", "n1", ClusterId.of("ours", EtcdIdentity.UNKNOWN), "hash");

    private Copy put(String name, byte[] content, Origin origin) {
        Path file = Programs.write(Programs.newDirectory().resolve("content"), content);
        return store.put(
                SnapshotName.parse(name),
                GrowingFile.whole(file, Samples.summary(content, origin)),
                new Marks(origin, Map.of()));
    }

    private void sweepAfter(Duration wait) {
        var _ = store.list();
        store.sweep(new Orphans(() -> US, clock.instant().plus(wait)));
    }

    @Test
    void ourOwnOrphanIsSweptAtOnceAndAnothersAfterAnHour() {
        Map.of(
                        "ours",
                        US,
                        "other-node",
                        new Origin("k3s", "n2", ClusterId.of("ours", EtcdIdentity.UNKNOWN), "hash"),
                        "other-cluster",
                        US.withCluster(Samples.cluster("theirs")))
                .forEach((name, origin) -> {
                    put(name, Samples.snapshot(1), origin);
                    bucket.remove(name);
                });
        put("kept", Samples.snapshot(1), US);
        plantMetadata("of-a-server", "{}");

        sweepAfter(Duration.ofMinutes(50));
        assertThat(bucket.allKeys())
                .containsExactly(
                        ".metadata/kept.summary",
                        ".metadata/of-a-server",
                        ".metadata/other-cluster.summary",
                        ".metadata/other-node.summary",
                        "kept");

        sweepAfter(Duration.ofMinutes(70));
        assertThat(bucket.allKeys()).containsExactly(".metadata/kept.summary", ".metadata/of-a-server", "kept");
    }

    @Test
    void aSummaryIsNoOrphanIfItsCopyCameAfterTheListing() {
        put("late", Samples.snapshot(1), US);
        bucket.remove("late");
        assertThat(store.list()).isEmpty();
        plant("late", Samples.snapshot(1));

        store.sweep(new Orphans(() -> US, clock.instant()));

        assertThat(bucket.allKeys()).containsExactly(".metadata/late.summary", "late");
    }

    @Test
    void aNameIsTakenByACopyOrByTheSummaryOfOtherBytes() {
        put("a", Samples.snapshot(1), US);
        assertThatThrownBy(() -> put("a", Samples.snapshot(2), US)).hasMessageContaining("another snapshot");
        assertThat(bucket.fetch("a")).hasBinaryContent(Samples.snapshot(1));

        bucket.remove("a");
        assertThatThrownBy(() -> put("a", Samples.snapshot(2), US)).hasMessageContaining("another snapshot");
        assertThat(bucket.allKeys()).containsExactly(".metadata/a.summary");

        put("a", Samples.snapshot(1), US);
        assertThat(bucket.keys()).containsExactly("a");
    }
}
