package io.etcdsnapshot.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Many clusters in one bucket of a real MinIO. */
class FleetIT {
    private static final byte[] SNAPSHOT = Samples.snapshot(1);

    private final TestBucket bucket = Minio.plain().newBucket();
    private final Path tree = Programs.newDirectory();
    private final Instant now = Instant.now();
    private final Machine watcher = new Machine();

    @AutoClose
    private final HttpProxy proxy = new HttpProxy(bucket.minio().url(), _ -> HttpProxy.PASS);

    private void plant(String folder, String cluster, int hoursAgo) {
        String name = "scheduled-n1-" + now.minusSeconds(3600L * hoursAgo).getEpochSecond();
        Programs.write(tree.resolve(folder).resolve(name), SNAPSHOT);
        Programs.write(
                tree.resolve(folder).resolve(".metadata/" + name + ".summary"),
                Json.compact(SummaryJson.of(Samples.summary(SNAPSHOT, Samples.origin("n1", cluster, "")))));
    }

    private Result watch(Object... flags) {
        return watcher.run("status", "--recursive", bucket.flags(), "--s3-endpoint", proxy.url(), List.of(flags));
    }

    @Test
    void twoHundredTakeAFewRequestsEachAndTheOneThatHasStoppedIsNamed() {
        for (int cluster = 0; cluster < 200; cluster++) {
            for (int copy = 0; copy < 4; copy++) {
                plant(
                        "region-" + cluster % 4 + "/site-" + cluster,
                        "id-" + cluster,
                        6 * copy + (cluster == 137 ? 48 : 1));
            }
        }
        bucket.minio().mc("mirror", "--quiet", tree, bucket.path("prod")).succeeded();

        Result status = watch().failed(1, "cluster id-137 of n1 in", "region-1/site-137/ is stale");

        assertThat(status.out().lines()).hasSize(201).element(1).asString().contains("stale", "region-1/site-137");
        assertThat(proxy.requests())
                .hasSizeLessThan(200 * 5)
                .allMatch(request -> request.method().matches("GET|HEAD"));
    }

    /** Only the notes that the saves leave tell that the copies in between are worth asking about. */
    @Test
    void aClusterWhoseCopiesAllLieBetweenThoseOfItsNamesakeIsSeen() {
        try (var one = EtcdServer.start(EtcdServer.MEMBER).withKeys();
                var other = EtcdServer.start("other").withKeys()) {
            Machine first = new Machine();
            save(first, one, 72);
            save(new Machine(), other, 48);
            save(first, one, 0);
        }

        assertThat(watch("-o=json").exited(1).json().path("stores"))
                .map(row -> row.path("status").asText() + " " + row.path("count"))
                .containsExactly("stale 1", "ok 2");
    }

    private void save(Machine machine, EtcdServer etcd, int hoursAgo) {
        machine.setClock(now.minusSeconds(3600L * hoursAgo));
        machine.run("save", etcd.flags(), bucket.flags()).succeeded();
    }

    @Test
    void aCheckThatMayNotWriteLeavesNoResultAndSaysNothingOfIt() {
        watcher.environment.put("TMPDIR", Programs.newDirectory().toString());
        byte[] snapshot = new BoltFile().ofCluster("a").withKeys(3).snapshot();
        bucket.put("scheduled-n1-" + now.getEpochSecond(), snapshot);
        try (var readOnly =
                new HttpProxy(bucket.minio().url(), request -> request.method().equals("PUT") ? 403 : HttpProxy.PASS)) {
            watcher.run("verify", bucket.flags(), "--s3-endpoint", readOnly.url())
                    .succeededCleanly();
        }
        assertThat(watch().succeeded().out()).containsPattern("never +never");

        watcher.run("verify", bucket.flags()).succeededCleanly();
        assertThat(watch().succeeded().out()).containsPattern("passed,\\d+s +never");
        // A server takes whatever lies elsewhere for a snapshot.
        assertThat(bucket.minio()
                        .mc("find", bucket.path(""), "--name", ".check-*")
                        .out())
                .containsPattern("prod/\\.metadata/\\.check-[^/]*\n");
    }
}
