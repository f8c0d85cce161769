package io.etcdsnapshot.backup;

import static io.etcdsnapshot.testbed.Workbench.hoursAgo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.Listing;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.read.Download;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Workbench;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The operations that only read: list, status, verify and download. */
class ReadingTest {
    private static final byte[] ROTTEN = Samples.flipped(Samples.snapshot(1), 9);

    private final Workbench bench = new Workbench();
    private final Path to = Programs.newDirectory();

    private List<Freshness> status() {
        return bench.status(SnapshotFilter.ANY, Duration.ofHours(2));
    }

    @Test
    void aListingIsOldestFirstAndGoesOnPastAStoreThatFails() {
        bench.everywhere(hoursAgo(1), "b-n1-1700000000");
        bench.s3.denying(Blobs.Right.LIST);

        Listing listing = bench.run().catalog.list(Catalog.Filter.NONE);

        assertThat(listing.copies())
                .map(StoredCopy::toString)
                .containsExactly(
                        "file:///snapshots/b-n1-1700000000",
                        "memory://vault/b-n1-1700000000",
                        "file:///snapshots/" + hoursAgo(1),
                        "memory://vault/" + hoursAgo(1));
        assertThat(listing.failures()).containsOnlyKeys(StoreId.S3);
        assertThat(bench.run()
                        .catalog
                        .list(new Catalog.Filter(Optional.of("a"), Set.of(bench.vault.id())))
                        .copies())
                .map(StoredCopy::toString)
                .containsExactly("memory://vault/" + hoursAgo(1));
    }

    @Test
    void aStoreTurnsStaleOneSecondPastTheLimit() {
        bench.everywhere(hoursAgo(2));
        assertThat(status()).hasSize(3).noneMatch(Freshness::stale);

        bench.clock.advance(Duration.ofSeconds(1));

        assertThat(status())
                .allMatch(Freshness::stale)
                .map(Freshness::age)
                .containsOnly(Optional.of(Duration.ofSeconds(7201)));
    }

    @Test
    void onlyAWholeCopyWithAPastTimeMakesAStoreFresh() {
        bench.onDisk(hoursAgo(9), hoursAgo(-2), "undated");
        bench.onDisk(hoursAgo(1), new byte[7]);

        Freshness local = status().getFirst();

        assertThat(local.newest().map(copy -> copy.name().toString())).contains(hoursAgo(9));
        assertThat(local.stale()).isTrue();
    }

    @Test
    void verifyTellsDamagedFromUnreadable() {
        bench.everywhere("x");
        bench.s3.plant("x", ROTTEN);
        bench.vault.denying(Blobs.Right.GET);

        assertThat(bench.verify()
                        .run(List.of(), SnapshotFilter.ANY, Database.Depth.PAGES, _ -> {})
                        .copies())
                .hasExactlyElementsOfTypes(
                        Verification.Intact.class, Verification.Damaged.class, Verification.Unreadable.class);
    }

    @Test
    void aCopyThatIsPrunedDuringAVerifyIsNoFault() {
        bench.onDisk(hoursAgo(2), hoursAgo(1));
        Consumer<Verification> pruneTheNext = _ -> Programs.unchecked(
                () -> Files.deleteIfExists(bench.stores.local().directory().resolve(hoursAgo(1))));

        assertThat(bench.verify()
                        .run(List.of(), SnapshotFilter.ANY, Database.Depth.PAGES, pruneTheNext)
                        .copies())
                .hasExactlyElementsOfTypes(Verification.Intact.class);
    }

    @Test
    void latestIsTheNewestGoodCopyInAnyStore() {
        bench.onDisk(hoursAgo(3), hoursAgo(-2));
        bench.s3.plant(hoursAgo(1), ROTTEN);
        bench.vault.holding(List.of(hoursAgo(2) + ".zip"));

        Download.Result result = bench.download().run("latest", SnapshotFilter.ANY, to, Optional.empty());

        assertThat(result.snapshot().verified().copy().location()).isEqualTo("memory://vault/" + hoursAgo(2) + ".zip");
        assertThat(TestNode.namesIn(to)).containsExactly(hoursAgo(2));
        assertThat(result.file().orElseThrow()).hasBinaryContent(Samples.snapshot(1));
        assertThat(bench.reports.warnings("Passing over")).hasSize(1);
        assertThat(bench.reports.warnings("in the future")).hasSize(1);
    }

    @Test
    void onlyItsTwinStandsInForACopyThatCannotBeRead() {
        bench.onDisk(hoursAgo(2));
        bench.s3.holding(List.of(hoursAgo(1))).denying(Blobs.Right.GET);
        assertThatThrownBy(() -> bench.download().run("latest", SnapshotFilter.ANY, to, Optional.empty()))
                .hasMessage("s3 denies GET");
        assertThat(to).isEmptyDirectory();

        bench.vault.holding(List.of(hoursAgo(1)));

        assertThat(bench.download()
                        .run("latest", SnapshotFilter.ANY, to, Optional.empty())
                        .snapshot()
                        .verified()
                        .copy()
                        .location())
                .isEqualTo("memory://vault/" + hoursAgo(1));
    }

    private static Summary suspect(byte[] content) {
        return Samples.suspect(Samples.summary(content, Workbench.OURS), Suspicion.CORRUPT_ALARM);
    }

    @Test
    void anObjectWithNoSummaryGoesByItsTwinOnDiskThoughOnlyItsStoreIsAsked() {
        bench.s3.holding(List.of(hoursAgo(2), hoursAgo(1)));
        byte[] twin = bench.s3.content(hoursAgo(1));
        bench.onDisk(hoursAgo(1), twin, suspect(twin));
        var onlyS3 = new Catalog.Filter(Optional.empty(), Set.of(StoreId.S3));
        var wanted = new SnapshotFilter(onlyS3, Optional.empty(), Optional.empty());

        assertThat(bench.download()
                        .run("latest", wanted, to, Optional.empty())
                        .snapshot()
                        .verified()
                        .copy()
                        .name())
                .hasToString(hoursAgo(2));
        assertThat(bench.run().catalog.list(onlyS3).copies())
                .map(StoredCopy::verdict)
                .containsExactly(new Verdict.Good(true), new Verdict.Suspect(List.of(Suspicion.CORRUPT_ALARM)));

        assertThat(bench.download()
                        .run(hoursAgo(1), wanted, to, Optional.empty())
                        .snapshot()
                        .suspicions())
                .containsExactly(Suspicion.CORRUPT_ALARM);
        assertThat(bench.reports.warnings("is suspect"))
                .singleElement()
                .asString()
                .contains("CORRUPT");
    }

    @Test
    void latestPassesOverAFileWithNoSummaryWhoseTwinInABucketIsSuspect() {
        bench.onDisk(hoursAgo(2), hoursAgo(1));
        byte[] twin = Samples.contentFor(hoursAgo(1));
        bench.s3.plant(hoursAgo(1), twin, suspect(twin));

        assertThat(bench.download()
                        .run("latest", SnapshotFilter.ANY, to, Optional.empty())
                        .snapshot()
                        .verified()
                        .copy()
                        .name())
                .hasToString(hoursAgo(2));
    }
}
