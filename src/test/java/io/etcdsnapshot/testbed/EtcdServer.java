package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.AlarmRequest;
import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.MaintenanceGrpc;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.TxnRequest;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.tls.Pem;
import io.grpc.ManagedChannel;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A real etcd on loopback, by default over mutual TLS. */
public final class EtcdServer implements AutoCloseable {
    public static final String MEMBER = "n1-15686fed";

    /** The tag of the tests that {@code scripts/test} repeats on the oldest etcd that we support. */
    public static final String EVERY_VERSION = "every-etcd";

    private static final Lazy<EtcdServer> SMALL = new Lazy<>(() -> start(MEMBER).withKeys());
    private static final Lazy<EtcdServer> LARGE =
            new Lazy<>(() -> start(MEMBER).withKeys().grownBy(40));

    private final String member;
    private final Path dataDir;
    private final int port = Programs.freePort();
    private final String peerUrl = "http://127.0.0.1:" + Programs.freePort();
    private final boolean tls;
    private final List<Object> command;
    private Programs.Running process;

    /** Starts one, and does not wait for it. Later flags override earlier ones. */
    public EtcdServer(String member, Path dataDir, boolean tls, Object... flags) {
        this.member = member;
        this.dataDir = dataDir;
        this.tls = tls;
        Pki.Identity serving = Pki.SHARED.identity("/CN=etcd-server");
        command = Programs.words(
                "etcd",
                "--name=" + member,
                "--data-dir",
                dataDir,
                "--heartbeat-interval=20",
                "--election-timeout=100",
                "--listen-client-urls",
                url(),
                "--advertise-client-urls",
                url(),
                "--listen-peer-urls",
                peerUrl,
                "--initial-advertise-peer-urls",
                peerUrl,
                "--initial-cluster=" + member + "=" + peerUrl,
                tls
                        ? List.of(
                                "--cert-file",
                                serving.certificate(),
                                "--key-file",
                                serving.key(),
                                "--trusted-ca-file",
                                Pki.SHARED.ca(),
                                "--client-cert-auth")
                        : List.of(),
                List.of(flags));
        process = launch();
    }

    private Programs.Running launch() {
        return Programs.start(Map.of("ETCD_UNSUPPORTED_ARCH", "arm64"), command);
    }

    /** Kills it if it runs, and starts it with the same flags and a new log. It does not wait. */
    public void restart() {
        process.close();
        process = launch();
    }

    /** Starts it again at the same addresses, with no data. */
    public EtcdServer wipe() {
        process.close();
        Programs.run("rm", "-r", dataDir.resolve("member")).succeeded();
        restart();
        return ready();
    }

    public static EtcdServer start(String member, Object... flags) {
        return new EtcdServer(member, Programs.newDirectory(), true, flags).ready();
    }

    /** Shared by the tests that only read it. */
    public static EtcdServer small() {
        return SMALL.get();
    }

    /** As {@link #small}, with enough that does not compress for an upload of several parts. */
    public static EtcdServer large() {
        return LARGE.get();
    }

    /** Restores a snapshot with etcdctl, starts an etcd on the result, and returns what that serves. */
    public static String keysRestoredFrom(Path snapshot) {
        Path data = Programs.newDirectory().resolve("restored");
        Programs.run("etcdctl", "snapshot", "restore", snapshot, "--data-dir", data)
                .succeeded();
        try (var restored = new EtcdServer("default", data, true).ready()) {
            return restored.keys();
        }
    }

    public EtcdServer ready() {
        Programs.awaitServer(
                process,
                () -> process.errors().contains("ready to serve client requests")
                        && ctl("endpoint", "status").exit() == 0);
        return this;
    }

    /** As {@link #ready}, for one whose addresses or certificates are not those of {@link #flags}. */
    public EtcdServer serving() {
        Programs.awaitServer(process, () -> process.errors().contains("ready to serve client requests"));
        return this;
    }

    /** A drill on k3s looks for this key, which the server writes. */
    public EtcdServer withBootstrapData() {
        put("/bootstrap/" + TestNode.TOKEN_HASH, Stored.bootstrap("secret", Map.of()));
        return this;
    }

    public EtcdServer withKeys() {
        IntStream.range(0, 5).forEach(i -> put("/registry/key-" + i, "value " + i + " of " + port));
        return this;
    }

    public EtcdServer grownBy(int mebibytes) {
        var random = new Random(mebibytes);
        byte[] value = new byte[1 << 20];
        overGrpc(channel -> {
            for (int i = 0; i < mebibytes; i++) {
                random.nextBytes(value);
                var _ = KVGrpc.newBlockingStub(channel)
                        .put(PutRequest.newBuilder()
                                .setKey(ByteString.copyFromUtf8("/bulk/" + i))
                                .setValue(ByteString.copyFrom(value))
                                .build());
            }
        });
        return this;
    }

    public void put(String key, String value) {
        ctl("put", key, value).succeeded();
    }

    /** Writes so many keys below the prefix, each with a value of this size, far faster than etcdctl could. */
    public EtcdServer filledWith(String prefix, int keys, int size) {
        overGrpc(channel -> {
            for (int first = 0; first < keys; first += 100) {
                var batch = TxnRequest.newBuilder();
                IntStream.range(first, Math.min(keys, first + 100))
                        .forEach(i -> batch.addSuccessBuilder()
                                .getRequestPutBuilder()
                                .setKey(ByteString.copyFromUtf8(prefix + i))
                                .setValue(ByteString.copyFromUtf8("v".repeat(size))));
                var _ = KVGrpc.newBlockingStub(channel).txn(batch.build());
            }
        });
        return this;
    }

    /** Raises the revision by so many writes to one key, which is outside Kubernetes' prefix. */
    public void advanceBy(int revisions) {
        var put = PutRequest.newBuilder()
                .setKey(ByteString.copyFromUtf8("/churn"))
                .build();
        overGrpc(channel -> {
            for (int i = 0; i < revisions; i++) {
                var _ = KVGrpc.newBlockingStub(channel).put(put);
            }
        });
    }

    /** etcdctl cannot raise an alarm, so this asks over gRPC, as a member that found the fault would. */
    public void raiseAlarm(Alarm alarm) {
        overGrpc(channel -> {
            var _ = MaintenanceGrpc.newBlockingStub(channel)
                    .alarm(AlarmRequest.newBuilder()
                            .setAction(AlarmRequest.AlarmAction.ACTIVATE)
                            .setMemberID(1)
                            .setAlarmValue(alarm == Alarm.NOSPACE ? 1 : 2)
                            .build());
        });
        assertThat(ctl("alarm", "list").out()).contains(alarm.name());
    }

    public void overGrpc(Consumer<ManagedChannel> calls) {
        Pki.Identity client = Pki.SHARED.identity("/CN=etcd-client");
        SslContext context = Programs.unchecked(() -> GrpcSslContexts.forClient()
                .trustManager(Pem.certificates(Pki.SHARED.ca()))
                .keyManager(Pem.privateKey(client.key()), Pem.certificates(client.certificate()))
                .build());
        ManagedChannel channel = NettyChannelBuilder.forAddress(
                        new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port))
                .sslContext(context)
                .build();
        try {
            calls.accept(channel);
        } finally {
            channel.shutdownNow();
        }
    }

    /** What the member says of itself. */
    public JsonNode status() {
        return ctl("endpoint", "status", "-w", "json").succeeded().json().at("/0/Status");
    }

    public long revision() {
        return status().at("/header/revision").asLong();
    }

    /** Zeroes the leaf that holds a key, behind the running member's back. Returns the page's number. */
    public long zeroThePageOf(String key) throws IOException {
        // This leaves one copy of each row, and no write pending.
        ctl("defrag").succeeded();
        long page = new String(Files.readAllBytes(database()), ISO_8859_1).indexOf(key) / 4096;
        try (FileChannel file = FileChannel.open(database(), StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.allocate(4096), page * 4096);
        }
        return page;
    }

    public Path dataDir() {
        return dataDir;
    }

    /** The member's own file. */
    public Path database() {
        return dataDir.resolve("member/snap/db");
    }

    public String keys() {
        String keys = ctl("get", "--prefix", "/registry/").succeeded().out();
        assertThat(keys).isNotEmpty();
        return keys;
    }

    public Result ctl(Object... arguments) {
        return Programs.run("etcdctl", flags(), List.of(arguments));
    }

    /** etcdctl's flags for it, which are ours as well. */
    public List<Object> flags() {
        Pki.Identity client = Pki.SHARED.identity("/CN=etcd-client");
        return Programs.words(
                "--endpoints",
                url(),
                tls
                        ? List.of("--cacert", Pki.SHARED.ca(), "--cert", client.certificate(), "--key", client.key())
                        : List.of());
    }

    public String url() {
        return (tls ? "https" : "http") + "://127.0.0.1:" + port;
    }

    public int port() {
        return port;
    }

    public String member() {
        return member;
    }

    public String peerUrl() {
        return peerUrl;
    }

    public Programs.Running process() {
        return process;
    }

    @Override
    public void close() {
        process.close();
    }
}
