package io.etcdsnapshot.journal;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.CompactionRequest;
import io.etcd.jetcd.api.DeleteRangeRequest;
import io.etcd.jetcd.api.HashKVRequest;
import io.etcd.jetcd.api.HashKVResponse;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.KeyValue;
import io.etcd.jetcd.api.LeaseGrantRequest;
import io.etcd.jetcd.api.LeaseGrpc;
import io.etcd.jetcd.api.LeaseRevokeRequest;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RangeResponse;
import io.etcd.jetcd.api.TxnRequest;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Rows;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.JournalNode;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;

/** At any revision, the snapshot that is built is what the live cluster was. */
@Tag(EtcdServer.EVERY_VERSION)
class EveryRevisionIT {
    private static final int STEPS = 60;
    private static final ByteString ALL = ByteString.copyFrom(new byte[1]);

    private record Truth(long revision, List<KeyValue> keys, Map<Long, Long> leases, long hash, long compacted) {}

    /** Random writes, with what etcd itself said after each. */
    private static final class Workload {
        private final Random random;
        private final ManagedChannel channel;
        private final KVGrpc.KVBlockingStub kv;
        private final LeaseGrpc.LeaseBlockingStub leases;
        private final Map<Long, Long> ttls = new LinkedHashMap<>();
        private final SortedMap<Long, Truth> truths = new TreeMap<>();
        private long compacted;

        Workload(long seed, ManagedChannel channel) {
            this.random = new Random(seed);
            this.channel = channel;
            this.kv = KVGrpc.newBlockingStub(channel);
            this.leases = LeaseGrpc.newBlockingStub(channel);
        }

        /** @param awaitJournal run before anything is destroyed that the journal may yet have to ask for */
        void step(Runnable awaitJournal) {
            int kind = random.nextInt(20);
            if (kind < 8) {
                var _ = kv.put(put(random.nextInt(30)));
            } else if (kind < 12) {
                var _ = kv.txn(transaction());
            } else if (kind < 15) {
                int from = random.nextInt(30);
                var _ = kv.deleteRange(DeleteRangeRequest.newBuilder()
                        .setKey(key(from))
                        .setRangeEnd(key(from + random.nextInt(8)))
                        .build());
            } else if (kind < 18) {
                long ttl = random.nextInt(1000, 9000);
                ttls.put(
                        leases.leaseGrant(LeaseGrantRequest.newBuilder()
                                        .setID(random.nextLong(1, Long.MAX_VALUE))
                                        .setTTL(ttl)
                                        .build())
                                .getID(),
                        ttl);
            } else if (kind < 19 && !ttls.isEmpty()) {
                awaitJournal.run();
                long id = anyLease();
                var _ = leases.leaseRevoke(
                        LeaseRevokeRequest.newBuilder().setID(id).build());
                ttls.remove(id);
            } else if (!truths.isEmpty() && truths.lastKey() > compacted + 1) {
                awaitJournal.run();
                // Not up to the newest, at which some versions refuse to hash.
                compacted = random.nextLong(compacted + 1, truths.lastKey());
                var _ = kv.compact(CompactionRequest.newBuilder()
                        .setRevision(compacted)
                        .setPhysical(true)
                        .build());
            }
            observe();
        }

        private void observe() {
            RangeResponse all = kv.range(
                    RangeRequest.newBuilder().setKey(ALL).setRangeEnd(ALL).build());
            HashKVResponse hash = MaintenanceGrpc.newBlockingStub(channel).hashKV(HashKVRequest.getDefaultInstance());
            Map<Long, Long> inUse = all.getKvsList().stream()
                    .map(KeyValue::getLease)
                    .filter(id -> id != 0)
                    .distinct()
                    .collect(toMap(id -> id, ttls::get));
            long revision = all.getHeader().getRevision();
            truths.put(
                    revision,
                    new Truth(
                            revision,
                            all.getKvsList(),
                            inUse,
                            Integer.toUnsignedLong(hash.getHash()),
                            hash.getCompactRevision()));
        }

        private TxnRequest transaction() {
            var transaction = TxnRequest.newBuilder();
            for (int number :
                    random.ints(0, 30).distinct().limit(random.nextInt(2, 12)).toArray()) {
                if (random.nextInt(3) == 0) {
                    transaction
                            .addSuccessBuilder()
                            .getRequestDeleteRangeBuilder()
                            .setKey(key(number));
                } else {
                    transaction.addSuccessBuilder().setRequestPut(put(number));
                }
            }
            return transaction.build();
        }

        private PutRequest put(int number) {
            byte[] value = new byte[random.nextInt(4) == 0 ? random.nextInt(9000) : random.nextInt(3)];
            random.nextBytes(value);
            return PutRequest.newBuilder()
                    .setKey(key(number))
                    .setValue(ByteString.copyFrom(value))
                    .setLease(ttls.isEmpty() || random.nextBoolean() ? 0 : anyLease())
                    .build();
        }

        private long anyLease() {
            return List.copyOf(ttls.keySet()).get(random.nextInt(ttls.size()));
        }

        private static ByteString key(int number) {
            return ByteString.copyFrom(new byte[] {'/', (byte) (number * 6), 0});
        }
    }

    @Property(seed = "15", tries = 4, shrinking = ShrinkingMode.OFF)
    void itHasTheLiveKeysValuesRevisionsLeasesAndHash(@ForAll long seed) throws IOException {
        var truths = new ArrayList<Truth>();
        try (var etcd = EtcdServer.start("a");
                var node = new JournalNode(etcd)) {
            etcd.overGrpc(channel -> {
                var workload = new Workload(seed, channel);
                IntStream.range(0, STEPS / 4).forEach(_ -> workload.step(() -> {}));
                workload.truths.headMap(workload.truths.lastKey()).clear();
                for (int run = 0; run < 2; run++) {
                    node.start();
                    IntStream.range(0, STEPS / 2).forEach(_ -> workload.step(() -> node.awaitCaughtUp("local", etcd)));
                    node.awaitCaughtUp("local", etcd);
                    node.stop().succeededCleanly();
                    // The next run has these to catch up with.
                    IntStream.range(0, run == 0 ? 5 : 0).forEach(_ -> {
                        var _ = workload.kv.txn(workload.transaction());
                        workload.observe();
                    });
                }
                truths.addAll(workload.truths.values());
            });
            assertThat(truths).hasSizeGreaterThan(STEPS / 2);
            for (Truth truth : truths) {
                byte[] built = Files.readAllBytes(node.download("--at-revision", truth.revision()));
                Database database = Database.inSnapshot(BoltFile.source(built), built.length);

                assertThat(new Truth(
                                truth.revision(),
                                Rows.liveIn(database),
                                Rows.leasesOf(database),
                                Rows.hashKv(database, truth.compacted()),
                                truth.compacted()))
                        .isEqualTo(truth);
            }
        }
    }
}
