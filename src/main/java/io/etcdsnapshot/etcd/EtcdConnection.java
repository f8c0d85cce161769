package io.etcdsnapshot.etcd;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.AlarmRequest;
import io.etcd.jetcd.api.AuthGrpc;
import io.etcd.jetcd.api.AuthenticateRequest;
import io.etcd.jetcd.api.ClusterGrpc;
import io.etcd.jetcd.api.HashKVRequest;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.LeaseGrpc;
import io.etcd.jetcd.api.LeaseTimeToLiveRequest;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.MemberListRequest;
import io.etcd.jetcd.api.MemberListResponse;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RangeResponse;
import io.etcd.jetcd.api.StatusRequest;
import io.etcd.jetcd.api.StatusResponse;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Symptom;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.ChangeSource;
import io.etcdsnapshot.database.ClusterStanding;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.Watch;
import io.etcdsnapshot.http.HttpProbe;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.tls.Pem;
import io.grpc.Channel;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.AbstractStub;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.net.SocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection to one voting member of etcd. Every call on it has a deadline. */
public final class EtcdConnection implements ChangeSource, AutoCloseable {
    /** As both ends of a range. */
    static final ByteString ALL_KEYS = ByteString.copyFrom(new byte[1]);

    private static final RangeRequest ANY_KEY = RangeRequest.newBuilder()
            .setKey(ByteString.copyFromUtf8("health"))
            .setCountOnly(true)
            .build();

    /** A watch's changes wait for these answers. */
    private static final Duration ASIDE_LIMIT = Duration.ofSeconds(2);

    private final GrpcChannels channels;
    private final Endpoint endpoint;
    private final EtcdAccess access;
    private final ManagedChannel connection;
    private final Channel channel;
    private final MemberStatus status;
    private final long clusterId;
    private volatile @Nullable SnapshotStream lastSnapshot;

    private EtcdConnection(GrpcChannels channels, Endpoint endpoint, EtcdAccess access, ManagedChannel connection) {
        this.channels = channels;
        this.endpoint = endpoint;
        this.access = access;
        this.connection = connection;
        this.channel = access.login().map(this::logIn).orElse(connection);
        StatusResponse reply = within(access.timeouts().dial(), MaintenanceGrpc.newBlockingStub(channel))
                .status(StatusRequest.getDefaultInstance());
        if (reply.getIsLearner()) {
            throw Failure.of(
                    "etcd at " + endpoint + " is a learner, whose copy may be incomplete",
                    "wait until it is promoted, or take the snapshot on another server");
        }
        this.clusterId = reply.getHeader().getClusterId();
        this.status = new MemberStatus(
                reply.getHeader().getMemberId(),
                reply.getVersion(),
                reply.getHeader().getRevision(),
                reply.getDbSize(),
                reply.getLeader() != 0);
    }

    static EtcdConnection open(GrpcChannels channels, Endpoint endpoint, EtcdAccess access) {
        var failures = new ArrayList<Failure>();
        for (SocketAddress address : endpoint.resolve()) {
            try {
                return open(channels, endpoint, address, access, TlsEngine.FAST);
            } catch (Failure e) {
                failures.add(e);
            }
        }
        throw failures.getFirst();
    }

    private static EtcdConnection open(
            GrpcChannels channels, Endpoint endpoint, SocketAddress address, EtcdAccess access, TlsEngine engine) {
        ManagedChannel connection = channels.open(endpoint, address, access.tls(), engine);
        try {
            return new EtcdConnection(channels, endpoint, access, connection);
        } catch (StatusRuntimeException e) {
            connection.shutdownNow();
            if (engine.mayBeToBlameFor(e)) {
                return open(channels, endpoint, address, access, TlsEngine.THOROUGH);
            }
            throw Diagnosis.ofConnecting(e, endpoint, access);
        } catch (Failure e) {
            connection.shutdownNow();
            throw e;
        }
    }

    private Channel logIn(EtcdAccess.Login login) {
        var request = AuthenticateRequest.newBuilder()
                .setName(login.user())
                .setPassword(login.password().reveal())
                .build();
        try {
            return ClientInterceptors.intercept(connection, header("token", token(request)));
        } catch (StatusRuntimeException e) {
            if (Symptom.ETCD_HAS_NO_LOGINS.shows(e)) {
                return connection;
            }
            throw e;
        }
    }

    private String token(AuthenticateRequest request) {
        var auth = AuthGrpc.newBlockingStub(connection);
        try {
            return within(access.timeouts().dial(), auth).authenticate(request).getToken();
        } catch (StatusRuntimeException e) {
            boolean stalled = switch (e.getStatus().getCode()) {
                case UNAVAILABLE, DEADLINE_EXCEEDED, UNKNOWN -> connection.getState(false) == ConnectivityState.READY;
                default -> false;
            };
            if (!stalled) {
                throw e;
            }
            // A login waits for a leader. Only when told not to wait does etcd say that it has none.
            return within(access.timeouts().command(), auth)
                    .withInterceptors(onlyWithLeader())
                    .authenticate(request)
                    .getToken();
        }
    }

    /** Has a member with no leader fail the call at once. */
    private static ClientInterceptor onlyWithLeader() {
        return header("hasleader", "true");
    }

    private static ClientInterceptor header(String name, String value) {
        var headers = new Metadata();
        headers.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value);
        return MetadataUtils.newAttachHeadersInterceptor(headers);
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    public MemberStatus status() {
        return status;
    }

    /** Empty unless it serves its metrics to its clients. */
    public Optional<Long> quota() {
        EtcdAccess.Tls tls = access.tls();
        return HttpProbe.get(
                        endpoint + "/metrics",
                        tls.ca().map(Pem::certificates).orElse(List.of()),
                        tls.identity().map(EtcdAccess.Identity::read))
                .flatMap(answer -> Fullness.quotaIn(answer.body()));
    }

    public List<Member> members() {
        return memberList().getMembersList().stream()
                .map(member -> new Member(member.getID(), member.getName(), List.copyOf(member.getPeerURLsList())))
                .toList();
    }

    /** Asks each of the other members, at the addresses that it advertises to clients. They get no password. */
    public Attendance attendance() {
        Duration limit = access.timeouts().command();
        var briefly = new EtcdAccess(
                List.of(), false, access.tls(), Optional.empty(), new EtcdAccess.Timeouts(limit, limit, limit));
        return Attendance.of(memberList().getMembersList(), status.id(), way -> {
            try (EtcdConnection other = open(channels, way, briefly)) {
                return other.status();
            }
        });
    }

    private MemberListResponse memberList() {
        return ask(
                ClusterGrpc.newBlockingStub(channel), stub -> stub.memberList(MemberListRequest.getDefaultInstance()));
    }

    @Override
    public Sender sender() {
        return new Sender(
                DatastoreKind.ETCD,
                Long.toHexString(status.id()),
                status.version(),
                new EtcdIdentity(
                        Long.toHexString(clusterId),
                        Attempt.of(this::members).value().orElse(List.of(new Member(status.id(), "", List.of()))),
                        endpoint.clientPort(),
                        ""));
    }

    @Override
    public String toString() {
        return endpoint.toString();
    }

    @Override
    public List<Alarm> alarms() {
        var request = AlarmRequest.newBuilder()
                .setAction(AlarmRequest.AlarmAction.GET)
                .build();
        return ask(MaintenanceGrpc.newBlockingStub(channel), stub -> stub.alarm(request)).getAlarmsList().stream()
                .map(alarm -> Alarm.of(alarm.getAlarmValue()))
                .distinct()
                .toList();
    }

    /**
     * Whether the member has a leader, and has applied all that the cluster has committed. A member that was cut off a
     * moment ago still names a leader, so only a linearizable read is proof.
     */
    boolean isCurrent() {
        try {
            var _ = within(access.timeouts().command(), KVGrpc.newBlockingStub(channel))
                    .withInterceptors(onlyWithLeader())
                    .range(ANY_KEY);
            return true;
        } catch (StatusRuntimeException e) {
            Interrupted.check();
            return switch (e.getStatus().getCode()) {
                case UNAVAILABLE, DEADLINE_EXCEEDED, UNKNOWN -> false;
                // A refusal, such as for want of a right, says nothing against the member.
                default -> status.hasLeader();
            };
        }
    }

    /** How many keys were live at a revision. 0 means now. */
    public long keysAt(long revision) {
        var all = RangeRequest.newBuilder()
                .setKey(ALL_KEYS)
                .setRangeEnd(ALL_KEYS)
                .setRevision(revision)
                .setCountOnly(true)
                .build();
        return ask(KVGrpc.newBlockingStub(channel), stub -> stub.range(all)).getCount();
    }

    /** The revision that last wrote a key, or 0 if there is no such key. */
    public long revisionOf(Key key) {
        var request = RangeRequest.newBuilder()
                .setKey(ByteString.copyFrom(key.bytes()))
                .setKeysOnly(true)
                .build();
        return ask(KVGrpc.newBlockingStub(channel), stub -> stub.range(request)).getKvsList().stream()
                .mapToLong(row -> row.getModRevision())
                .findFirst()
                .orElse(0);
    }

    /** The member's HashKV at a revision. 0 means now. */
    public long hashAt(long revision) {
        var request = HashKVRequest.newBuilder().setRevision(revision).build();
        return Integer.toUnsignedLong(ask(MaintenanceGrpc.newBlockingStub(channel), stub -> stub.hashKV(request))
                .getHash());
    }

    @Override
    public SnapshotStream snapshot() {
        var stream = new SnapshotStream(channel, endpoint, access.timeouts().idle());
        lastSnapshot = stream;
        return stream;
    }

    boolean isSendingASnapshot() {
        return Optional.ofNullable(lastSnapshot)
                .filter(SnapshotStream::isUnderWay)
                .isPresent();
    }

    @Override
    public long databaseSize() {
        return status.databaseSize();
    }

    @Override
    public ClusterStanding standing() {
        Duration limit = access.timeouts().command();
        long revision = whileLed(limit, KVGrpc.newBlockingStub(channel), stub -> stub.range(ANY_KEY))
                .getHeader()
                .getRevision();
        StatusResponse reply = whileLed(
                limit,
                MaintenanceGrpc.newBlockingStub(channel),
                stub -> stub.status(StatusRequest.getDefaultInstance()));
        return new ClusterStanding(reply.getHeader().getClusterId(), revision, reply.getRaftIndex(), reply.getDbSize());
    }

    @Override
    public Watch watchBehind(long held, boolean again, long present, InstantSource clock) {
        return new EtcdWatch(
                this,
                ClientInterceptors.intercept(channel, onlyWithLeader()),
                again ? held : held + 1,
                held,
                present,
                clock);
    }

    @Override
    public boolean hasCompacted(long revision) {
        RangeRequest before = ANY_KEY.toBuilder()
                .setRevision(revision - 1)
                .setSerializable(true)
                .build();
        return whileLed(ASIDE_LIMIT, KVGrpc.newBlockingStub(channel), stub -> {
            try {
                var _ = stub.range(before);
                return false;
            } catch (StatusRuntimeException e) {
                if (Symptom.ETCD_HAS_COMPACTED.shows(e)) {
                    return true;
                }
                throw e;
            }
        });
    }

    /** The seconds for which a lease was granted, or 0 if it has ended. */
    long ttlOf(long lease) {
        var request = LeaseTimeToLiveRequest.newBuilder().setID(lease).build();
        return whileLed(ASIDE_LIMIT, LeaseGrpc.newBlockingStub(channel), stub -> stub.leaseTimeToLive(request))
                .getGrantedTTL();
    }

    /** It does not wait. The answer comes on the network's thread. */
    void askRevision(LongConsumer answer, Consumer<Status> failure) {
        within(access.timeouts().command(), KVGrpc.newStub(channel))
                .withInterceptors(onlyWithLeader())
                .range(ANY_KEY, new StreamObserver<>() {
                    @Override
                    public void onNext(RangeResponse reply) {
                        answer.accept(reply.getHeader().getRevision());
                    }

                    @Override
                    public void onError(Throwable error) {
                        failure.accept(Status.fromThrowable(error));
                    }

                    @Override
                    public void onCompleted() {}
                });
    }

    @Override
    public <T> T alone(Supplier<T> work) {
        try {
            return work.get();
        } catch (MemberFailed e) {
            throw e.failure();
        }
    }

    Duration idleLimit() {
        return access.timeouts().idle();
    }

    /** If this member fails it, the work moves on to the next. */
    private <S extends AbstractStub<S>, R> R whileLed(Duration limit, S stub, Function<S, R> call) {
        try {
            return call.apply(within(limit, stub).withInterceptors(onlyWithLeader()));
        } catch (StatusRuntimeException e) {
            throw new MemberFailed(Diagnosis.ofCall(e.getStatus(), endpoint));
        }
    }

    private <S extends AbstractStub<S>, R> R ask(S stub, Function<S, R> call) {
        try {
            return call.apply(within(access.timeouts().command(), stub));
        } catch (StatusRuntimeException e) {
            throw Diagnosis.ofCall(e.getStatus(), endpoint);
        }
    }

    private static <S extends AbstractStub<S>> S within(Duration limit, S stub) {
        return stub.withDeadlineAfter(limit);
    }

    @Override
    public void close() {
        connection.shutdownNow();
    }
}
