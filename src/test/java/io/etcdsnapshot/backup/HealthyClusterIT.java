package io.etcdsnapshot.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Workbench;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** An operator who has had one false alarm ignores the next. */
class HealthyClusterIT {
    private final Workbench bench = new Workbench();
    private final AtomicBoolean saving = new AtomicBoolean(true);
    private final AtomicInteger upheavals = new AtomicInteger();

    @Test
    void twoHundredSavesUnderWritesCompactionDefragmentationAndElectionsAreAllGood() {
        try (var cluster = new EtcdCluster()) {
            cluster.a.filledWith("/registry/", 1000, 200);
            try (var writes = Task.start(() -> repeat(round -> write(cluster, round)));
                    var upkeep = Task.start(() -> repeat(round -> disturb(cluster, round)))) {
                for (int i = 0; i < 200; i++) {
                    int due = i / 10;
                    Programs.await("some upheaval", () -> upheavals.get() >= due);
                    Outcome outcome = bench.saveAndKeep(
                            2, bench.etcdAt(cluster.members().get(i % 3).url()));
                    assertThat(outcome.failures()).map(Failure::sentence).isEmpty();
                }
                saving.set(false);
                assertThat(List.of(writes.join(), upkeep.join())).allMatch(rounds -> rounds > 0);
            }
            assertThat(bench.reports.warnings("")).isEmpty();
            assertThat(bench.verify(SnapshotFilter.ANY).failed()).isEmpty();
            assertThat(cluster.a.status().path("raftTerm").asInt()).isGreaterThan(5);
        }
    }

    private int repeat(IntConsumer work) {
        int round = 0;
        while (saving.get()) {
            work.accept(round++);
        }
        return round;
    }

    /** A write may be lost to a change of leader, and is then not tried again. */
    private static void write(EtcdCluster cluster, int round) {
        EtcdServer member = cluster.members().get(round % 3);
        var _ = member.ctl("put", "/churn/" + round, "x".repeat(round * 997 % 20_000));
        var _ = member.ctl("del", "/churn/" + (round - 5));
    }

    private void disturb(EtcdCluster cluster, int round) {
        EtcdServer member = cluster.members().get(round % 3);
        var _ = member.ctl("compact", member.revision());
        member.ctl("defrag", "--command-timeout=1m").succeeded();
        cluster.makeLeader(member);
        upheavals.incrementAndGet();
    }
}
