package io.etcdsnapshot.etcd;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.etcd.jetcd.api.Compare;
import io.etcd.jetcd.api.DeleteRangeRequest;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.LeaseGrantRequest;
import io.etcd.jetcd.api.LeaseGrpc;
import io.etcd.jetcd.api.LeaseRevokeRequest;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.RequestOp;
import io.etcd.jetcd.api.TxnRequest;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.Amendment;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.database.WriteAheadLog;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A database of some time ago and the member's log must give what the member itself has come to. */
@Tag(EtcdServer.EVERY_VERSION)
class PendingWritesIT {
    private static final int LEASES = 4;

    @AutoClose
    private final EtcdServer etcd = EtcdServer.start("a").withKeys();

    private final Random random = new Random(25);
    private final Path wal = etcd.dataDir().resolve("member/wal");

    private Path snapshot() {
        Path file = Programs.newDirectory().resolve("db");
        etcd.ctl("snapshot", "save", file).succeeded();
        return file;
    }

    private void catchUp(Path snapshot) throws IOException {
        try (var file = FileChannel.open(snapshot, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            PendingWrites.addTo(file, WriteAheadLog.beyond(snapshot, wal));
            var _ = Amendment.seal(file);
        }
    }

    /** The hash is of every row of the history. */
    private static List<Object> stateIn(Path snapshot) throws IOException {
        byte[] bytes = Files.readAllBytes(snapshot);
        var sound = (PageReport.Sound)
                Database.inSnapshot(BoltFile.source(bytes), bytes.length).examine(Database.Depth.HASHES);
        return List.of(sound.read().state(), sound.hashes().orElseThrow().keyValues());
    }

    @Test
    void everyKindOfRequestHasTheEffectThatEtcdGaveIt() throws IOException {
        var earlier = new ArrayList<Path>();
        for (int round = 0; round < 4; round++) {
            earlier.add(snapshot());
            etcd.overGrpc(channel -> IntStream.range(0, 250).forEach(_ -> sendAnything(channel)));
        }
        List<Object> last = stateIn(snapshot());
        assertThat(etcd.revision()).isGreaterThan(300);
        etcd.close();

        for (Path snapshot : earlier) {
            catchUp(snapshot);
            assertThat(stateIn(snapshot)).isEqualTo(last);
        }
    }

    @Test
    void aLogOfSeveralFilesIsReadFromTheOneThatMatters() throws IOException {
        Path inFirst = snapshot();
        for (int i = 0; i < 7; i++) {
            etcd.filledWith("/bulk/", 1000, 10_000);
        }
        Path inSecond = snapshot();
        etcd.put("/registry/last", "x");
        List<Object> last = stateIn(snapshot());
        etcd.close();

        assertThat(TestNode.namesIn(wal))
                .filteredOn(name -> name.endsWith(".wal"))
                .hasSize(2);
        catchUp(inSecond);
        assertThat(stateIn(inSecond)).isEqualTo(last);
        Files.delete(wal.resolve(RaftStart.LOG_NAME));
        assertThatThrownBy(() -> catchUp(inFirst)).hasMessageContaining("does not go on from where the database ends");
    }

    @Test
    void aTornLastWriteIsLeftOutAndOtherDamageIsRefused() throws IOException {
        Path first = snapshot();
        etcd.put("/registry/kept", "k".repeat(2000));
        Path second = snapshot();
        List<Object> kept = stateIn(second);
        etcd.put("/registry/torn", "t".repeat(2000));
        etcd.close();
        try (var log =
                FileChannel.open(wal.resolve(RaftStart.LOG_NAME), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            var start = ByteBuffer.allocate(1 << 16);
            log.read(start, 0);
            String text = new String(start.array(), ISO_8859_1);

            log.write(ByteBuffer.allocate(4096), text.indexOf("ttttt") + 100);

            catchUp(first);
            assertThat(stateIn(first)).isEqualTo(kept);

            log.write(ByteBuffer.wrap(new byte[] {'x'}), text.indexOf("kkkkk"));
            assertThatThrownBy(() -> catchUp(second)).hasMessageContaining("is damaged at byte");
        }
    }

    @Test
    void whatOnlyEtcdCanJudgeIsNotGuessed() {
        etcd.raiseAlarm(Alarm.NOSPACE);
        Path snapshot = snapshot();
        etcd.ctl("del", "/registry/key-1").succeeded();
        etcd.close();

        assertThatThrownBy(() -> catchUp(snapshot)).hasMessageContaining("only etcd can judge");
    }

    private void sendAnything(ManagedChannel channel) {
        var kv = KVGrpc.newBlockingStub(channel);
        var leases = LeaseGrpc.newBlockingStub(channel);
        try {
            Object _ = switch (random.nextInt(12)) {
                case 0, 1 ->
                    leases.leaseGrant(LeaseGrantRequest.newBuilder()
                            .setID(lease())
                            .setTTL(9000)
                            .build());
                case 2 ->
                    leases.leaseRevoke(
                            LeaseRevokeRequest.newBuilder().setID(lease()).build());
                case 3 -> kv.deleteRange(deletion().build());
                case 4, 5, 6 -> kv.put(put().build());
                default -> kv.txn(transaction(1).build());
            };
        } catch (StatusRuntimeException refused) {
            assertThat(refused).hasMessageContaining("etcdserver:");
        }
    }

    private long lease() {
        return 1L + random.nextInt(LEASES);
    }

    private ByteString key() {
        return ByteString.copyFrom(new byte[] {(byte) (0x78 + random.nextInt(16))});
    }

    private ByteString end() {
        return switch (random.nextInt(12)) {
            case 0 -> EtcdConnection.ALL_KEYS;
            case 1, 2 -> key();
            default -> ByteString.EMPTY;
        };
    }

    private ByteString value() {
        return ByteString.copyFromUtf8("v".repeat(random.nextInt(3)));
    }

    private PutRequest.Builder put() {
        var put = PutRequest.newBuilder().setKey(key());
        return switch (random.nextInt(8)) {
            case 0 -> put.setIgnoreValue(true);
            case 1 -> put.setValue(value()).setIgnoreLease(true);
            case 2, 3, 4 -> put.setValue(value()).setLease(lease());
            default -> put.setValue(value());
        };
    }

    private DeleteRangeRequest.Builder deletion() {
        return DeleteRangeRequest.newBuilder().setKey(key()).setRangeEnd(end());
    }

    private TxnRequest.Builder transaction(int depth) {
        var body = TxnRequest.newBuilder();
        IntStream.range(0, random.nextInt(3)).forEach(_ -> body.addCompare(condition()));
        IntStream.range(0, 1 + random.nextInt(2))
                .forEach(_ -> body.addSuccess(operation(depth)).addFailure(operation(depth)));
        return body;
    }

    private Compare.Builder condition() {
        var condition = Compare.newBuilder()
                .setKey(key())
                .setRangeEnd(end())
                .setResultValue(random.nextInt(4))
                .setTargetValue(random.nextInt(5));
        return switch (condition.getTarget()) {
            case VERSION -> condition.setVersion(random.nextInt(3));
            case CREATE -> condition.setCreateRevision(random.nextInt(3) * 150L);
            case MOD -> condition.setModRevision(random.nextInt(3) * 150L);
            case UNRECOGNIZED ->
                condition.setUnknownFields(UnknownFieldSet.newBuilder()
                        .addField(
                                8,
                                UnknownFieldSet.Field.newBuilder()
                                        .addVarint(random.nextInt(LEASES))
                                        .build())
                        .build());
            default -> condition.setValue(value());
        };
    }

    private RequestOp.Builder operation(int depth) {
        return switch (random.nextInt(5 + depth)) {
            case 0 -> RequestOp.newBuilder().setRequestDeleteRange(deletion());
            case 5 -> RequestOp.newBuilder().setRequestTxn(transaction(depth - 1));
            default -> RequestOp.newBuilder().setRequestPut(put());
        };
    }
}
