package io.etcdsnapshot.etcd;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import io.etcd.jetcd.api.Compare;
import io.etcd.jetcd.api.DeleteRangeRequest;
import io.etcd.jetcd.api.KeyValue;
import io.etcd.jetcd.api.LeaseGrantRequest;
import io.etcd.jetcd.api.LeaseRevokeRequest;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.RequestOp;
import io.etcd.jetcd.api.TxnRequest;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Amendment;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.KeySpace;
import io.etcdsnapshot.database.Replay;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.WriteAheadLog;
import io.etcdsnapshot.format.Damaged;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Carries out what a stopped member has in its log and not yet in its database, as etcd would at its next start. */
public final class PendingWrites {
    private static final Comparator<ByteString> KEY_ORDER = ByteString.unsignedLexicographicalComparator();

    /** The fields of etcd's InternalRaftRequest. */
    private static final int OLD_API = 2;

    private static final int PUT = 4;
    private static final int DELETE = 5;
    private static final int TRANSACTION = 6;
    private static final int GRANT = 8;
    private static final int REVOKE = 9;
    private static final int LOGINS_ON = 1000;

    private static final int COMPARED_LEASE = 8;

    private sealed interface Request {}

    /** A single put or delete is a transaction with no conditions. */
    private record Transaction(TxnRequest body) implements Request {}

    private record Grant(long lease, long ttl) implements Request {}

    private record Revocation(long lease) implements Request {}

    private record LoginsOn() implements Request {}

    private final Replay replay;
    private final NavigableMap<ByteString, KeyValue> live = new TreeMap<>(KEY_ORDER);
    /** Their TTLs, or 0 for those that the file has. */
    private final Map<Long, Long> leases = new HashMap<>();

    private final List<Revision.Write> writes = new ArrayList<>();
    private long revision;

    private PendingWrites(Replay replay) {
        this.replay = replay;
        this.revision = replay.start().revision();
        replay.leases().forEach(lease -> leases.put(lease, 0L));
    }

    /** Adds them to a snapshot of that database, and notes there how far the log went. The file has no checksum afterwards. */
    public static void addTo(FileChannel snapshot, WriteAheadLog log) throws IOException {
        var requests = new ArrayList<Request>();
        for (byte[] entry : log.requests().values()) {
            parse(entry).ifPresent(requests::add);
        }
        if (!requests.isEmpty()) {
            new PendingWrites(new Replay(snapshot)).carryOut(requests, snapshot);
        }
        new Amendment().appliedUpTo(log.end()).applyTo(snapshot);
    }

    private void carryOut(List<Request> requests, FileChannel snapshot) throws IOException {
        boolean mayBeRefused = replay.hasLogins()
                || requests.contains(new LoginsOn())
                || !replay.start().alarms().isEmpty();
        if (mayBeRefused && !requests.stream().allMatch(Grant.class::isInstance)) {
            throw new Damaged("its log has requests that only etcd can judge, since it has logins or an alarm");
        }
        load(new Database(snapshot::read, snapshot.size(), false), requests);
        for (Request request : requests) {
            apply(request);
        }
        replay.finish(leases);
    }

    private static Optional<Request> parse(byte[] entry) throws IOException {
        try {
            UnknownFieldSet fields = UnknownFieldSet.parseFrom(entry);
            int kind = IntStream.of(OLD_API, PUT, DELETE, TRANSACTION, GRANT, REVOKE, LOGINS_ON)
                    .filter(fields::hasField)
                    .findFirst()
                    .orElse(OLD_API);
            ByteString body = fields.getField(kind).getLengthDelimitedList().stream()
                    .findFirst()
                    .orElse(ByteString.EMPTY);
            return Optional.ofNullable(
                    switch (kind) {
                        case PUT -> only(RequestOp.newBuilder().setRequestPut(PutRequest.parseFrom(body)));
                        case DELETE ->
                            only(RequestOp.newBuilder().setRequestDeleteRange(DeleteRangeRequest.parseFrom(body)));
                        case TRANSACTION -> new Transaction(TxnRequest.parseFrom(body));
                        case GRANT -> {
                            LeaseGrantRequest grant = LeaseGrantRequest.parseFrom(body);
                            yield new Grant(grant.getID(), grant.getTTL());
                        }
                        case REVOKE ->
                            new Revocation(LeaseRevokeRequest.parseFrom(body).getID());
                        case LOGINS_ON -> new LoginsOn();
                        default -> null;
                    });
        } catch (InvalidProtocolBufferException e) {
            throw new Damaged("its log holds a request that is garbled", e);
        }
    }

    private static Request only(RequestOp.Builder operation) {
        return new Transaction(TxnRequest.newBuilder().addSuccess(operation).build());
    }

    /** Reads only the keys that the requests may touch. */
    private void load(Database database, List<Request> requests) {
        var single = new HashSet<ByteString>();
        var ranges = new HashSet<Range>();
        var revoked = new HashSet<Long>();
        for (Request request : requests) {
            if (request instanceof Transaction(var body)) {
                rangesIn(body).forEach(range -> {
                    var _ = range.end().isEmpty() ? single.add(range.start()) : ranges.add(range);
                });
            } else if (request instanceof Revocation(long lease)) {
                revoked.add(lease);
            }
        }
        KeySpace.of(database, _ -> true).forEach(entry -> {
            ByteString key = ByteString.copyFrom(entry.key().bytes());
            if (single.contains(key)
                    || revoked.contains(entry.lease())
                    || ranges.stream().anyMatch(range -> range.has(key))) {
                try {
                    live.put(key, KeyValue.parseFrom(entry.row()));
                } catch (InvalidProtocolBufferException e) {
                    throw Failure.cannot("read", "the snapshot", e);
                }
            }
        });
    }

    /** In etcd's notation: no end means the one key, and an end of a zero byte means all from the start on. */
    private record Range(ByteString start, ByteString end) {
        boolean has(ByteString key) {
            return end.isEmpty()
                    ? key.equals(start)
                    : KEY_ORDER.compare(key, start) >= 0
                            && (end.equals(EtcdConnection.ALL_KEYS) || KEY_ORDER.compare(key, end) < 0);
        }
    }

    private static Stream<Range> rangesIn(TxnRequest body) {
        return Stream.concat(
                body.getCompareList().stream().map(PendingWrites::rangeOf),
                Stream.concat(body.getSuccessList().stream(), body.getFailureList().stream())
                        .flatMap(operation -> switch (operation.getRequestCase()) {
                            case REQUEST_PUT ->
                                Stream.of(new Range(operation.getRequestPut().getKey(), ByteString.EMPTY));
                            case REQUEST_DELETE_RANGE -> Stream.of(rangeOf(operation.getRequestDeleteRange()));
                            case REQUEST_TXN -> rangesIn(operation.getRequestTxn());
                            default -> Stream.empty();
                        }));
    }

    private static Range rangeOf(Compare condition) {
        return new Range(condition.getKey(), condition.getRangeEnd());
    }

    private static Range rangeOf(DeleteRangeRequest deletion) {
        return new Range(deletion.getKey(), deletion.getRangeEnd());
    }

    private List<KeyValue> in(Range range) {
        return live.tailMap(range.start()).values().stream()
                .takeWhile(row -> range.has(row.getKey()))
                .toList();
    }

    private void apply(Request request) throws IOException {
        switch (request) {
            case Transaction(var body) -> run(chosenIn(body).toList());
            case Grant(long lease, long ttl) -> leases.putIfAbsent(lease, ttl);
            case Revocation(long lease) -> {
                if (leases.remove(lease) != null) {
                    live.values().stream()
                            .filter(row -> row.getLease() == lease)
                            .toList()
                            .forEach(this::delete);
                }
            }
            case LoginsOn _ -> {}
        }
        if (!writes.isEmpty()) {
            replay.add(new Revision(++revision, List.copyOf(writes)));
            writes.clear();
        }
    }

    /** Every condition, however deep, is judged before the first write. */
    private Stream<RequestOp> chosenIn(TxnRequest body) {
        return (body.getCompareList().stream().allMatch(this::holds) ? body.getSuccessList() : body.getFailureList())
                .stream()
                        .flatMap(operation ->
                                operation.hasRequestTxn() ? chosenIn(operation.getRequestTxn()) : Stream.of(operation));
    }

    private boolean holds(Compare condition) {
        List<KeyValue> rows = in(rangeOf(condition));
        return rows.isEmpty()
                ? condition.getTarget() != Compare.CompareTarget.VALUE
                        && holds(condition, KeyValue.getDefaultInstance())
                : rows.stream().allMatch(row -> holds(condition, row));
    }

    private static boolean holds(Compare condition, KeyValue row) {
        int order = switch (condition.getTarget()) {
            case VERSION -> Long.compare(row.getVersion(), condition.getVersion());
            case CREATE -> Long.compare(row.getCreateRevision(), condition.getCreateRevision());
            case MOD -> Long.compare(row.getModRevision(), condition.getModRevision());

            case VALUE -> KEY_ORDER.compare(row.getValue(), condition.getValue());
            // jetcd does not know of the last target, the lease.
            case UNRECOGNIZED ->
                Long.compare(
                        row.getLease(),
                        condition.getUnknownFields().getField(COMPARED_LEASE).getVarintList().stream()
                                .findFirst()
                                .orElse(0L));
        };
        return switch (condition.getResult()) {
            case EQUAL -> order == 0;
            case NOT_EQUAL -> order != 0;
            case GREATER -> order > 0;
            case LESS -> order < 0;
            case UNRECOGNIZED -> true;
        };
    }

    private void run(List<RequestOp> operations) throws Damaged {
        if (operations.stream()
                        .anyMatch(operation -> operation.getRequestRange().getRevision() != 0)
                && !operations.stream().allMatch(RequestOp::hasRequestRange)) {
            throw new Damaged("its log has a transaction that only etcd can judge, since it reads another revision");
        } else if (operations.stream()
                .filter(RequestOp::hasRequestPut)
                .map(RequestOp::getRequestPut)
                .anyMatch(this::isRefused)) {
            return;
        }
        for (RequestOp operation : operations) {
            if (operation.hasRequestPut()) {
                put(operation.getRequestPut());
            } else if (operation.hasRequestDeleteRange()) {
                in(rangeOf(operation.getRequestDeleteRange())).forEach(this::delete);
            }
        }
    }

    private boolean isRefused(PutRequest put) {
        return (put.getLease() != 0 && !leases.containsKey(put.getLease()))
                || ((put.getIgnoreValue() || put.getIgnoreLease()) && !live.containsKey(put.getKey()));
    }

    private void put(PutRequest put) {
        KeyValue old = live.getOrDefault(
                put.getKey(),
                KeyValue.newBuilder().setCreateRevision(revision + 1).build());
        KeyValue row = old.toBuilder()
                .setKey(put.getKey())
                .setModRevision(revision + 1)
                .setVersion(old.getVersion() + 1)
                .setValue(put.getIgnoreValue() ? old.getValue() : put.getValue())
                .setLease(put.getIgnoreLease() ? old.getLease() : put.getLease())
                .build();
        live.put(row.getKey(), row);
        writes.add(new Revision.Write(false, row.toByteArray(), leases.getOrDefault(row.getLease(), 0L)));
    }

    private void delete(KeyValue row) {
        live.remove(row.getKey());
        writes.add(new Revision.Write(
                true, KeyValue.newBuilder().setKey(row.getKey()).build().toByteArray(), 0));
    }
}
