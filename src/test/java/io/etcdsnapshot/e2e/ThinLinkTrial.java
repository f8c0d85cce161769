package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.ThinLink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A link of 2 Mbit/s at its real size, with default settings. It takes twelve minutes, so it runs only when it is named. */
class ThinLinkTrial {
    @Test
    void aCopyArrivesThoughTheLinkDropsTwiceAtTheEndOfAPart() throws IOException, InterruptedException {
        TestBucket bucket = Minio.plain().newBucket();
        try (var etcd = EtcdServer.start(EtcdServer.MEMBER).withKeys().grownBy(80);
                var link = new ThinLink(
                        bucket.minio().port(),
                        2_000_000 / 8,
                        new ThinLink.Drop((24 << 20) - 100_000, Duration.ofMinutes(2), false),
                        new ThinLink.Drop((64 << 20) - 300_000, Duration.ofMinutes(2), true))) {
            TestNode node = TestNode.of(etcd);
            long start = System.nanoTime();
            Programs.Running save =
                    node.tool().start("save", bucket.flags(), "--s3-endpoint", "http://127.0.0.1:" + link.port());
            assertThat(save.process().waitFor(Duration.ofMinutes(30))).isTrue();

            Path local = node.snapshots.resolve(save.finish().succeededCleanly().saved());
            System.out.printf(
                    "%d bytes took %d s, and %d were sent%n%s",
                    Files.size(local), (System.nanoTime() - start) / 1_000_000_000, link.sent(), save.errors());
            assertThat(bucket.fetch(local.getFileName().toString())).hasSameBinaryContentAs(local);
            assertThat(link.hasDroppedAsTold()).isTrue();
            assertThat(link.sent()).isLessThanOrEqualTo(Files.size(local) * 13 / 10);
        }
    }
}
