package io.etcdsnapshot.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Digests;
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
            String folder = "region-" + cluster % 4 + "/site-" + cluster;
            for (int copy = 0; copy < 4; copy++) {
                plant(folder, "id-" + cluster, 6 * copy + (cluster == 137 ? 48 : 1));
            }
            Programs.write(
                    tree.resolve(folder)
                            .resolve(".metadata/.cluster-" + Digests.shortSha256("id-" + cluster, 12) + "-1700000000"),
                    "{\"version\":1,\"cluster\":\"id-" + cluster + "\",\"node\":\"n1\"}");
        }
        bucket.minio().mc("mirror", "--quiet", tree, bucket.path("prod")).succeeded();

        Result status = watch().failed(1, "cluster id-137 of n1 in", "region-1/site-137/ is stale");

        assertThat(status.out().lines()).hasSize(201).element(1).asString().contains("stale", "region-1/site-137");
        assertThat(proxy.requests())
                .hasSizeLessThan(200 * 5)
                .allMatch(request -> request.method().matches("GET|HEAD"));
    }

    @Test
    void withNoNotesAClusterWhoseCopiesAllLieBetweenThoseOfItsNamesakeIsSeen() {
        plant("", "a", 72);
        plant("", "b", 48);
        plant("", "a", 1);
        bucket.minio().mc("mirror", "--quiet", tree, bucket.path("prod")).succeeded();

        assertThat(rows()).containsExactly("stale 1", "ok 2");
    }

    @Test
    void aClusterThatHasStoppedFailsWhateverBecomesOfItsCopiesAndOfItsNeighbours() {
        try (var one = EtcdServer.start(EtcdServer.MEMBER).withKeys();
                var other = EtcdServer.start("other").withKeys()) {
            Machine first = new Machine();
            String oldest = save(first, one, 72);
            String stopped = save(new Machine(), other, 48);
            save(first, one, 0);
            assertThat(rows()).containsExactly("stale 1", "ok 2");

            bucket.remove(oldest);
            assertThat(rows()).containsExactly("stale 1", "ok 1");

            bucket.remove(stopped);
            assertThat(rows()).containsExactly("stale 0", "ok 1");
            bucket.remove(save(new Machine(), other, 47, "--node-name=n2", "--s3-folder=prod/sub")
                    .replaceFirst("^", "sub/"));
            save(first, one, 0, "--name=again", "--s3-folder=prod/sub");
        }
        assertThat(rows()).containsExactlyInAnyOrder("stale 0", "stale 0", "ok 1", "ok 1");
        watch().exited(1).said("of n2 in", "remove s3://", "/sub/.metadata/.cluster-");
    }

    private List<String> rows() {
        return watch("-o=json")
                .exited(1)
                .json()
                .path("stores")
                .valueStream()
                .map(row -> row.path("status").asText() + " " + row.path("count"))
                .toList();
    }

    private String save(Machine machine, EtcdServer etcd, int hoursAgo, String... flags) {
        machine.setClock(now.minusSeconds(3600L * hoursAgo));
        return machine.run("save", etcd.flags(), bucket.flags(), List.of(flags))
                .succeeded()
                .saved();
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
